package conductor

import (
	"context"
	"errors"

	"downbeat/backend/store"
	"downbeat/backend/turn"
)

// Workflows runs workflows in threads. A workflow either takes a run by itself, with no engine, or is called as a tool
// within an engine's run.
type Workflows interface {
	// Drive starts or resumes a workflow that has been cued.
	Drive(ctx context.Context, stage *Stage, workflowRun string) turn.Result
	// Answered records the answer to one of its questions.
	Answered(tx *store.Tx, question Pending, values []string) error
}

// Cue has a workflow take the thread's next run, which begins at once if none is going. record stores it in the same
// transaction. said, if any, goes in the transcript as the person's.
func (c *Conductor) Cue(ctx context.Context, threadID, workflowRun, said string, approver Approver, record func(tx *store.Tx) error) (Sent, error) {
	return c.advance(ctx, threadID, approver, func(tx *store.Tx, thread *Thread) error {
		if said != "" {
			if err := thread.appendMessage(tx, turn.RoleUser, "", turn.Block{Kind: turn.KindText, Text: said}); err != nil {
				return err
			}
		}
		if thread.Title == "" {
			thread.Title = oneLine(said, titleLength)
		}
		return errors.Join(record(tx), thread.save(tx, "title"), thread.cue(tx, workflowRun))
	})
}

func (t *Thread) cue(tx *store.Tx, workflowRun string) error {
	return tx.Exec("INSERT OR IGNORE INTO queue (id, thread_id, workflow_run, offered, block) VALUES (?, ?, ?, false, '{}')", workflowRun, t.ID, workflowRun).Error
}

// unfinishedWorkflow names the workflow that took the thread's last run, if that was stopped or failed.
func (t *Thread) unfinishedWorkflow(tx *store.Tx) (workflowRun string, err error) {
	err = tx.Raw("SELECT workflow_run FROM runs WHERE id = ? AND status IN ('cancelled', 'error')", t.LastRunID).Scan(&workflowRun).Error
	return workflowRun, err
}

func (r *activeRun) driveWorkflow(result *turn.Result) error {
	r.Usage(turn.Usage{CostUSD: new(0.0)})
	// Outside a ticket its steps need no worktree until one of them opens an agent.
	if r.thread.TicketKey == "" {
		if err := r.seat.awaitProcesses(r.ctx); err != nil {
			return err
		}
	} else {
		p, err := r.seat.prepare(r.ctx, r)
		if err != nil {
			return err
		}
		r.dir, r.env = p.Dir, p.Env
	}
	*result = r.seat.c.Workflows.Drive(r.ctx, r.stage(), r.run.WorkflowRun)
	return nil
}

func (r *activeRun) followUp(result turn.Result) {
	c := r.seat.c
	if r.call.Step || r.run.WorkflowRun != "" || r.thread.Surface == SurfaceProbe {
		return
	}
	event := FollowUp{Call: r.call, Note: func(text string) { r.emitSystem(turn.Block{Kind: turn.KindNote, Text: text}) }}
	waiting, err := visiblePending(c.store.Read(r.ctx), r.thread.ID)
	if result.Stop == turn.StopEnd && r.ctx.Err() == nil && waiting == nil && err == nil && r.thread.TicketKey == "" {
		event.Stage = r.stage()
	}
	notify(r.ctx, c.Hooks.FollowUp, event, r.reportHook)
}

// routeToWorkflow takes a message as the answer to a waiting workflow when it is one on offer, so that no model is
// called. An engine with no model could do nothing else with it, so there any message is.
func (c *Conductor) routeToWorkflow(tx *store.Tx, thread *Thread, block turn.Block) (taken bool, err error) {
	pending, err := visiblePending(tx.DB, thread.ID)
	if pending == nil || pending.Kind != PendingWorkflow || len(block.Attachments) > 0 {
		return false, err
	}
	reply := pending.Typed(block.Text)
	if thread.Running && len(reply.Choices) == 0 {
		// Anything but an option is meant for the run that is going.
		return false, nil
	}
	values, offScript := answerValues(pending.Question, reply)
	if offScript != nil {
		if values = []string{block.Text}; !c.isLiteral(thread.Engine) {
			return false, nil
		}
	}
	return true, errors.Join(thread.appendMessage(tx, turn.RoleUser, pending.RunID, block), c.answerWorkflow(tx, thread, *pending, values, true))
}

// answerWorkflow cues the workflow once the step has no other question waiting.
func (c *Conductor) answerWorkflow(tx *store.Tx, thread *Thread, pending Pending, values []string, cue bool) error {
	thread.touch(tx, FeedPending)
	if err := errors.Join(c.Workflows.Answered(tx, pending, values), tx.Exec("DELETE FROM pending WHERE id = ?", pending.ID).Error); err != nil {
		return err
	}
	rest, err := readPending(tx.DB, "thread_id = ? AND workflow_run = ? AND step = ?", thread.ID, pending.WorkflowRun, pending.Step)
	if err != nil || !cue {
		return err
	}
	if len(rest) > 0 {
		return thread.showWorkflowQuestion(tx, pending.RunID, rest[0])
	}
	return thread.cue(tx, pending.WorkflowRun)
}

func (t *Thread) showWorkflowQuestion(tx *store.Tx, runID string, pending Pending) error {
	return t.appendMessage(tx, turn.RoleAgent, runID, turn.Block{Kind: turn.KindQuestion, Question: &pending.Question})
}

// DropWorkflow withdraws a workflow's questions and its cue, in the transaction in which record ends it.
func (c *Conductor) DropWorkflow(ctx context.Context, threadID, workflowRun string, record func(tx *store.Tx) error) error {
	return c.change(ctx, threadID, func(tx *store.Tx, thread *Thread) error {
		thread.touch(tx, FeedPending)
		return errors.Join(record(tx),
			tx.Exec("DELETE FROM pending WHERE thread_id = ? AND workflow_run = ?", threadID, workflowRun).Error,
			tx.Exec("DELETE FROM queue WHERE id = ?", workflowRun).Error)
	})
}
