package conductor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"downbeat/backend/store"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
)

const (
	// StallAfter is how long an agent may be silent before its run shows as stalled.
	StallAfter = 2 * time.Minute
	// saveEvery bounds what a crash can lose.
	saveEvery = time.Second
	// maxDraft is where a reply that never ends is cut into another message.
	maxDraft   = 256 << 10
	maxHistory = 400
)

// activeRun is a run that this process drives. It is the turn.Host of its engine.
type activeRun struct {
	seat     *seat
	thread   Thread
	call     tools.Call
	approver Approver
	// said and notes are the turn's input; with neither, the agent began the turn itself.
	said          []turn.Block
	notes         []string
	previousRunID string
	dir           string
	env           []string
	ctx           context.Context
	cancel        context.CancelCauseFunc

	mu    sync.Mutex
	run   Run
	draft strings.Builder
	rev   int64
	heard time.Time
	// waiters counts permission requests; waited is the time during which there were any.
	waiters      int
	waitingSince time.Time
	waited       time.Duration
	// own is what the engine has used, and ofSteps what workflow steps have.
	own, ofSteps *turn.Usage
	// posed is the workflow that last went on in this run.
	posed       string
	saveDue     bool
	progressDue bool
	stopStall   func()
	ended       bool
}

// write stops the run if it fails: an agent must not work on while nothing is recorded.
func (r *activeRun) write(fn func(tx *store.Tx) error) {
	if err := r.seat.c.store.Write(r.ctx, fn); err != nil {
		r.cancel(fmt.Errorf("the run was stopped because it could not be saved: %w", err))
	}
}

// append moves the streamed text into the transcript and then runs fn, in one transaction.
func (r *activeRun) append(fn func(tx *store.Tx) error) {
	r.update(func() {
		r.write(func(tx *store.Tx) (err error) {
			text := r.draft.String()
			if err = r.commitDraft(tx); err == nil {
				err = fn(tx)
			}
			if err != nil {
				// The transaction takes the text back with it.
				r.draft.WriteString(text)
			}
			return err
		})
	})
}

func (r *activeRun) commitDraft(tx *store.Tx) error {
	text := r.draft.String()
	if text == "" {
		return nil
	}
	r.draft.Reset()
	r.rev++
	if err := tx.Exec("UPDATE runs SET draft = '' WHERE id = ?", r.run.ID).Error; err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	return r.thread.appendMessage(tx, turn.RoleAgent, r.run.ID, turn.Block{Kind: turn.KindText, Text: text})
}

// update runs fn under the lock, as a sign of life from the agent.
func (r *activeRun) update(fn func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return
	}
	if r.heard = r.seat.c.clock.Now(); r.run.Progress.Stalled {
		r.run.Progress.Stalled = false
		r.progressed()
	}
	fn()
}

func (r *activeRun) progressed() {
	r.seat.c.listeners.send(Event{Kind: EventProgress, ThreadID: r.thread.ID, RunID: r.run.ID, Rev: r.rev, Progress: new(r.run.Progress)})
	r.progressDue = true
	r.saveSoon()
}

func (r *activeRun) saveSoon() {
	if !r.saveDue {
		r.saveDue = true
		r.seat.c.clock.After(saveEvery, r.save)
	}
}

func (r *activeRun) save() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.saveDue = false; r.ended {
		return
	}
	r.run.Draft = r.draft.String()
	r.write(func(tx *store.Tx) error {
		if r.thread.touch(tx, FeedDraft); r.progressDue {
			r.progressDue = false
			r.thread.touch(tx, FeedProgress)
		}
		return tx.Select("draft", "progress", "tokens", "cost_usd", "metrics", "reached").UpdateColumns(&r.run).Error
	})
}

func (r *activeRun) watchForStall() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return
	}
	wait := StallAfter - r.seat.c.clock.Now().Sub(r.heard)
	if wait <= 0 {
		if wait = StallAfter; r.waiters == 0 && !r.run.Progress.Stalled {
			r.run.Progress.Stalled = true
			r.progressed()
		}
	}
	r.stopStall = r.seat.c.clock.After(wait, r.watchForStall)
}

func (r *activeRun) waitForPerson() (done func()) {
	r.update(func() {
		if r.waiters++; r.waiters == 1 {
			r.waitingSince = r.heard
		}
	})
	return func() {
		r.update(func() {
			if r.waiters--; r.waiters == 0 {
				r.waited += r.heard.Sub(r.waitingSince)
			}
		})
	}
}

func (r *activeRun) Text(delta string) {
	full := false
	r.update(func() {
		if r.run.Metrics.FirstTextMS == nil {
			r.run.Metrics.FirstTextMS = new(r.heard.Sub(r.run.StartedAt).Milliseconds())
		}
		r.draft.WriteString(delta)
		r.sendDelta(delta)
		full = r.draft.Len() > maxDraft
	})
	if full {
		r.EndText()
	}
}

func (r *activeRun) sendDelta(text string) {
	r.rev++
	r.seat.c.listeners.send(Event{Kind: EventDelta, ThreadID: r.thread.ID, RunID: r.run.ID, Rev: r.rev, Text: text})
	r.saveSoon()
}

func (r *activeRun) EndText() { r.append(func(*store.Tx) error { return nil }) }

func (r *activeRun) DropText() {
	r.update(func() {
		r.draft.Reset()
		// The gap in revisions has readers take a snapshot.
		r.rev++
		r.sendDelta("")
	})
}

func (r *activeRun) Emit(block turn.Block) {
	r.append(func(tx *store.Tx) error {
		switch {
		case block.Trace != nil:
			r.run.Metrics.Steps++
			r.run.Metrics.ToolMS += block.Trace.DurationMS
		case block.Retry != nil:
			r.run.Progress.Retry = nil
			r.progressed()
		case block.Card != nil:
			_, err := r.thread.putCard(tx, r.run.ID, *block.Card, r.call.Actor.Author.Name)
			return err
		}
		return r.thread.appendMessage(tx, turn.RoleAgent, r.run.ID, block)
	})
}

func (r *activeRun) emitSystem(block turn.Block) {
	r.append(func(tx *store.Tx) error { return r.thread.appendMessage(tx, turn.RoleSystem, r.run.ID, block) })
}

func (r *activeRun) Publish(name string, data []byte, caption string) error {
	item, err := r.seat.c.deps.Media.Put(name, data)
	if err == nil {
		r.Emit(turn.Block{Kind: turn.KindMedia, Media: &item, Text: caption})
	}
	return err
}

func (r *activeRun) Activity(what string) {
	r.update(func() {
		if what = oneLine(what, maxTitle); what != r.run.Progress.Activity {
			r.run.Progress.Activity = what
			r.progressed()
		}
	})
}

func (r *activeRun) Usage(total turn.Usage) {
	r.update(func() {
		r.own = &total
		r.totalUsage()
	})
}

func (r *activeRun) totalUsage() {
	total := sumUsage(r.own, r.ofSteps)
	r.run.Tokens, r.run.TokensPartial, r.run.CostUSD, r.run.Progress.Tokens = &total.Tokens, total.Partial, total.CostUSD, &total.Tokens
	r.progressed()
}

// sumUsage leaves the cost unknown if either is.
func sumUsage(a, b *turn.Usage) turn.Usage {
	if a == nil || b == nil {
		return *cmp.Or(a, b)
	}
	sum := turn.Usage{Tokens: a.Tokens.Plus(b.Tokens), Partial: a.Partial || b.Partial}
	if a.CostUSD != nil && b.CostUSD != nil {
		sum.CostUSD = new(*a.CostUSD + *b.CostUSD)
	}
	return sum
}

func (r *activeRun) Retrying(retry turn.Retry) {
	r.update(func() {
		r.run.Progress.Retry = &retry
		r.progressed()
	})
}

func (r *activeRun) SessionStarted(id string) {
	r.update(func() {
		if r.thread.session() != id {
			r.thread.SessionID, r.thread.SessionEngine = id, r.thread.Engine
			r.write(func(tx *store.Tx) error {
				return tx.Select("session_id", "session_engine").UpdateColumns(&r.thread).Error
			})
		}
	})
}

func (r *activeRun) ModeChanged(mode turn.Mode) {
	r.update(func() {
		switch mode {
		case r.thread.Mode:
		case turn.ModeBypass:
			r.cancel(fmt.Errorf("the run was stopped because %s switched its permission checks off, which only you may do", r.call.Actor.Author.Name))
		default:
			r.thread.Mode = mode
			r.write(func(tx *store.Tx) error {
				r.thread.touch(tx, FeedMode)
				return r.thread.save(tx, "mode")
			})
		}
	})
}

func (r *activeRun) Ask(question turn.Question) {
	r.append(func(tx *store.Tx) error { return r.thread.ask(tx, r.run.ID, question) })
}

func (r *activeRun) History(ctx context.Context) ([]turn.Message, error) {
	return readMessages(r.seat.c.store.Read(ctx), r.thread.ID, 0, r.run.AfterSeq+1, maxHistory, true)
}

func (r *activeRun) Tools() (list []turn.Tool) {
	for _, tool := range r.seat.c.deps.Tools.List(r.ctx, r.call) {
		schema, _ := json.Marshal(tool.Schema())
		list = append(list, turn.Tool{Name: tool.Name, Description: tool.Description, Schema: schema})
	}
	return list
}

func (r *activeRun) CallTool(ctx context.Context, name string, args json.RawMessage) (json.RawMessage, error) {
	return r.seat.c.deps.Tools.Call(ctx, r.call, name, args)
}
