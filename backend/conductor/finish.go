package conductor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"downbeat/backend/store"
	"downbeat/backend/turn"
)

// What a run's Text keeps; the transcript has the rest.
const (
	maxRunText    = 256 << 10
	maxRunReplies = 100
)

// finish stores how the run ended. It returns the next run if input for one arrived meanwhile.
func (r *activeRun) finish(result turn.Result) (next *activeRun) {
	c, ctx := r.seat.c, context.WithoutCancel(r.ctx)
	failure := r.settle(ctx, result)
	r.announce(ctx, c.Hooks.RunEnded)

	r.mu.Lock()
	var parked *Thread
	err := c.change(ctx, r.thread.ID, func(tx *store.Tx, thread *Thread) (err error) {
		if err := r.commitDraft(tx); err != nil {
			return err
		}
		thread.LastSeq = max(thread.LastSeq, r.thread.LastSeq)
		stored, err := findRun(tx.DB, r.run.ID)
		if err != nil {
			return err
		}
		if stored.StopRequested && !r.run.Interrupted {
			r.run.Status, r.run.Stop, r.run.Error, failure = StatusCancelled, turn.StopCancelled, "", nil
		}
		r.run.EndedAt = &tx.Now
		if err := r.leaveThread(tx, thread, failure); err != nil {
			return err
		}
		if err := c.closeRun(tx, thread, &r.run, r.closingWords(thread, failure)); err != nil {
			return err
		}
		if thread.ParkedUntil != nil {
			parked = thread
		}
		if r.run.Status == StatusDone || r.run.Status == StatusAsked {
			next, err = r.seat.beginIfDue(tx, thread, nil)
		}
		// What was approved in advance holds for the same work going on, not for a message sent from elsewhere.
		if next != nil && next.run.WorkflowRun != "" && next.run.WorkflowRun == r.posed {
			next.approver = r.approver
		}
		if r.run.Status == StatusCancelled && !r.run.Interrupted {
			err = errors.Join(err, tx.Exec("DELETE FROM pending WHERE thread_id = ? AND run_id = ?", thread.ID, r.run.ID).Error)
		}
		return err
	})
	r.ended = true
	r.stopStall()
	r.mu.Unlock()
	if err != nil {
		// Without an agent the seat is given up, after which the run reads as interrupted.
		logFailure(err)
		r.seat.closeAgent()
		return nil
	}
	if parked != nil && parked.Surface != SurfaceStep {
		notify(ctx, c.Hooks.Parked, *parked, logFailure)
	}
	return next
}

// settle works out the run's outcome. A stopped turn is never done, whatever its engine says.
func (r *activeRun) settle(ctx context.Context, result turn.Result) (failure *turn.Failure) {
	asked, err := readPending(r.seat.c.store.Read(ctx), "run_id = ? AND thread_id = ? AND kind <> 'permission'", r.run.ID, r.thread.ID)
	logFailure(err)
	r.mu.Lock()
	defer r.mu.Unlock()
	run := &r.run
	switch cause := context.Cause(r.ctx); {
	case errors.Is(cause, errStopped), errors.Is(cause, errQuit):
		result, run.Interrupted = turn.Result{Stop: turn.StopCancelled}, errors.Is(cause, errQuit)
	case cause != nil:
		result = turn.Failed(cause)
	case result.Stop == turn.StopEnd && len(asked) > 0:
		result.Stop = turn.StopAsked
	}
	switch run.Stop = result.Stop; result.Stop {
	case turn.StopEnd:
		run.Status = StatusDone
	case turn.StopAsked:
		run.Status = StatusAsked
	case turn.StopCancelled:
		run.Status = StatusCancelled
	case turn.StopBudget:
		failure = &turn.Failure{Message: "The turn reached its limit of steps or tokens before it finished."}
	default:
		err := cmp.Or(result.Err, errors.New("the agent ended its turn without saying why"))
		if run.Stop = turn.StopError; !errors.As(err, &failure) {
			line, rest, _ := strings.Cut(err.Error(), "\n")
			failure = &turn.Failure{Message: sentence(line), Details: rest}
		}
	}
	if failure != nil {
		run.Status, run.Error, run.Refusal = StatusError, clip(failure.Message, maxSummary), failure.Refusal
	}
	if run.Status == StatusCancelled || run.Status == StatusError {
		run.TokensPartial = run.TokensPartial || run.Tokens != nil && run.CostUSD == nil
	}
	return failure
}

// leaveThread notes what the next run needs to know.
func (r *activeRun) leaveThread(tx *store.Tx, thread *Thread, failure *turn.Failure) error {
	if failure != nil && failure.Limited {
		thread.park(tx.Now, failure.LiftsAt)
		r.run.ParkedUntil = thread.ParkedUntil
	} else {
		thread.LimitedRuns = 0
	}
	if thread.SessionEngine != thread.Engine {
		// The earlier engine's session has missed this turn.
		thread.SessionID = ""
	}
	if r.run.Status == StatusDone && r.run.WorkflowRun == "" && !r.call.Literal && thread.Surface != SurfaceProbe && !r.call.Step {
		if last, _ := store.Setting[string](tx.DB, settingLastEngine); last != thread.Engine {
			if err := tx.SetSetting(settingLastEngine, thread.Engine); err != nil {
				return err
			}
		}
	}
	return thread.save(tx, "parked_until", "park_guessed", "limited_runs", "session_id")
}

func (r *activeRun) closingWords(thread *Thread, failure *turn.Failure) turn.Block {
	switch {
	case r.run.Interrupted:
		return interruptedNote()
	case r.run.Status == StatusCancelled:
		return turn.Block{Kind: turn.KindStatus, Text: "Stopped."}
	case failure == nil:
		return turn.Block{}
	case r.run.WorkflowRun != "" && !failure.Limited:
		return turn.Block{Kind: turn.KindError, Text: failure.Message, Details: failure.Details}
	case failure.Limited:
		return turn.Block{Kind: turn.KindStatus, Text: failure.Message, Details: failure.Details}
	}
	return turn.Block{Kind: turn.KindError, Text: failure.Message, Details: failure.Details, Buttons: r.seat.c.remedies(thread, failure.Need)}
}

func interruptedNote() turn.Block {
	return turn.Block{Kind: turn.KindStatus, Text: "Interrupted: Downbeat closed during this run. What it had done is kept, and it can be continued."}
}

func (c *Conductor) remedies(thread *Thread, need turn.Need) (buttons []turn.Button) {
	title, usesProfiles := thread.Engine, false
	if engine, err := c.Engine(thread.Engine); err == nil {
		title, usesProfiles = engine.Describe().Title, engine.Describe().UsesProfiles
	}
	switch {
	case need == "":
	case usesProfiles:
		buttons = append(buttons, turn.Button{Label: "Model settings", Action: "settings", Pane: "models"})
	case need == turn.NeedInstall:
		buttons = append(buttons, turn.Button{Label: "Install " + title, Action: "install", Engine: thread.Engine})
	case need == turn.NeedSignIn:
		buttons = append(buttons, turn.Button{Label: "Sign in to " + title, Action: "sign-in", Engine: thread.Engine})
	default:
		buttons = append(buttons, turn.Button{Label: title + " settings", Action: "settings", Pane: "agents", Engine: thread.Engine})
	}
	buttons = append(buttons, turn.Button{Label: "Try again", Action: "say", Message: ContinueText})
	if len(c.deps.Engines()) > 1 {
		buttons = append(buttons, turn.Button{Label: "Try another agent", Action: "retry-with", Engine: thread.Engine})
	}
	return buttons
}

// closeRun is the one way that a run ends, whether its driver finishes it or another process finds it abandoned.
func (c *Conductor) closeRun(tx *store.Tx, thread *Thread, run *Run, closing turn.Block) error {
	changes, err := c.deps.Ledger.Summary(tx.DB, run.ID)
	if err != nil {
		return err
	}
	if run.Changes = changes.Created + changes.Updated + changes.Deleted; run.Changes > 0 {
		if err := thread.appendMessage(tx, turn.RoleSystem, run.ID, turn.Block{Kind: turn.KindChanges, Changes: &changes}); err != nil {
			return err
		}
	}
	if closing.Kind != "" {
		if err := thread.appendMessage(tx, turn.RoleSystem, run.ID, closing); err != nil {
			return err
		}
	}
	var said []string
	err = tx.Raw(`SELECT block ->> 'text' FROM messages WHERE thread_id = ? AND seq > ? AND role = 'agent'
		AND json_valid(block) AND block ->> 'kind' = 'text' ORDER BY seq DESC LIMIT ?`, thread.ID, run.AfterSeq, maxRunReplies).Scan(&said).Error
	if err != nil {
		return err
	}
	slices.Reverse(said)
	run.Text, run.Draft, run.Progress, thread.Running = clip(strings.Join(said, "\n\n"), maxRunText), "", Progress{}, false
	for _, kind := range []string{FeedDone, FeedPending, FeedQueue} {
		thread.touch(tx, kind)
	}
	return errors.Join(
		tx.Select("*").Omit("playbooks").UpdateColumns(run).Error,
		tx.Exec("DELETE FROM pending WHERE thread_id = ? AND kind = 'permission'", thread.ID).Error,
		tx.Exec("UPDATE queue SET offered = false WHERE thread_id = ?", thread.ID).Error)
}

// recoverIfAbandoned marks a thread's run interrupted if no process drives it any more, and reports whether it did.
func (c *Conductor) recoverIfAbandoned(ctx context.Context, threadID string) bool {
	lease, err := c.tryLease(threadID, "driver")
	if logFailure(err); lease == nil {
		return false
	}
	defer lease.Release()
	recovered, err := c.markInterrupted(ctx, threadID)
	logFailure(err)
	return recovered
}

// markInterrupted needs the thread's driver lease, whose being free shows that any run on record has no driver.
func (c *Conductor) markInterrupted(ctx context.Context, threadID string) (bool, error) {
	runs, err := findRuns(c.store.Read(ctx), "r.thread_id = ? AND r.status = 'running'", threadID)
	if len(runs) == 0 {
		return false, err
	}
	run := runs[0]
	run.Status, run.Stop, run.Error, run.Interrupted = StatusError, turn.StopError, "Downbeat closed during this run.", true
	run.TokensPartial = run.Tokens != nil
	err = c.change(ctx, threadID, func(tx *store.Tx, thread *Thread) error {
		if run.Draft != "" {
			if err := thread.appendMessage(tx, turn.RoleAgent, run.ID, turn.Block{Kind: turn.KindText, Text: run.Draft}); err != nil {
				return err
			}
		}
		return c.closeRun(tx, thread, &run, interruptedNote())
	})
	return err == nil, err
}

// sentence makes an error's text fit to stand alone.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return text
	}
	if last, _ := utf8.DecodeLastRuneInString(text); !unicode.IsPunct(last) {
		text += "."
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
