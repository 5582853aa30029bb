package conductor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"gorm.io/gorm/clause"

	"downbeat/backend/fault"
	"downbeat/backend/store"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
)

// Stage is a run in this process, as a workflow sees it.
type Stage struct {
	Thread Thread
	Call   tools.Call
	// Dir is the ticket's working directory, or empty on a thread that has no ticket. Env goes with it.
	Dir string
	Env []string
	run *activeRun
}

func (r *activeRun) stage() *Stage {
	stage := &Stage{Thread: r.event().Thread, Call: r.call, run: r}
	if stage.Thread.TicketKey != "" {
		stage.Dir, stage.Env = r.dir, r.env
	}
	return stage
}

// StageOf returns the run that a tool was called in, or nil if this process does not drive it.
func (c *Conductor) StageOf(call tools.Call) *Stage {
	if run := c.activeRun(call.ThreadID); run != nil && run.call.Actor.RunID == call.Actor.RunID {
		return run.stage()
	}
	return nil
}

// Within returns a context that also ends with the run.
func (s *Stage) Within(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	detach := context.AfterFunc(s.run.ctx, cancel)
	return ctx, func() {
		detach()
		cancel()
	}
}

// Lease goes to any process that the workflow starts.
func (s *Stage) Lease() *os.File { return s.run.seat.processes.File() }

// Emit adds a block to the transcript.
func (s *Stage) Emit(block turn.Block) { s.run.Emit(block) }

// Activity sets the live line.
func (s *Stage) Activity(what string) { s.run.Activity(what) }

// Card returns one of the thread's cards.
func (s *Stage) Card(ctx context.Context, id string) (turn.Card, error) {
	cards, err := readCards(s.run.seat.c.store.Read(ctx), s.Thread.ID)
	if at := slices.IndexFunc(cards, func(card turn.Card) bool { return card.ID == id }); at >= 0 {
		return cards[at], err
	}
	return turn.Card{}, cmp.Or(err, fault.New(fault.NotFound, "the thread has no card %q", id))
}

// ShowCard shows or updates a card in by's name.
func (s *Stage) ShowCard(card turn.Card, by string) (refused error) {
	s.run.append(func(tx *store.Tx) error {
		if _, refused = s.run.thread.putCard(tx, s.run.run.ID, card, by); fault.CodeOf(refused) == fault.Internal {
			return refused
		}
		return nil
	})
	return refused
}

// AskToRun asks for a command that the workflow itself would run, which a planning thread does not rule out.
func (s *Stage) AskToRun(ctx context.Context, script, dir, who string) turn.Decision {
	if s.Thread.Mode == turn.ModeBypass {
		return turn.Decision{Allow: true}
	}
	return s.run.consult(ctx, turn.Permission{Action: turn.ActionCommand, Tool: "workflow", Command: script}, dir, who)
}

// Pose makes these a workflow's waiting questions, along with whatever record writes. Those already waiting keep their
// place. With later, the workflow is cued to go on after this run.
func (s *Stage) Pose(workflowRun string, questions []Pending, later bool, record func(tx *store.Tx) error) {
	r := s.run
	r.append(func(tx *store.Tx) error {
		r.posed = workflowRun
		before, err := visiblePending(tx.DB, r.thread.ID)
		if err != nil {
			return err
		}
		ids := []string{""}
		for _, question := range questions {
			question.ThreadID, question.RunID, question.Kind, question.WorkflowRun = r.thread.ID, r.run.ID, PendingWorkflow, workflowRun
			ids = append(ids, question.ID)
			if err := tx.Clauses(clause.OnConflict{Columns: []clause.Column{{Name: "id"}}, DoUpdates: clause.AssignmentColumns([]string{"run_id"})}).Create(&question).Error; err != nil {
				return err
			}
		}
		r.thread.touch(tx, FeedPending)
		if err := errors.Join(record(tx), tx.Exec("DELETE FROM pending WHERE thread_id = ? AND workflow_run = ? AND id NOT IN ?", r.thread.ID, workflowRun, ids).Error); err != nil {
			return err
		}
		if later {
			return r.thread.cue(tx, workflowRun)
		}
		now, err := visiblePending(tx.DB, r.thread.ID)
		if now == nil || now.WorkflowRun != workflowRun || before != nil && before.ID == now.ID && r.run.WorkflowRun == "" {
			return err
		}
		return r.thread.showWorkflowQuestion(tx, r.run.ID, *now)
	})
}

// Waiting returns the workflow question that the thread is showing.
func (s *Stage) Waiting(ctx context.Context) (Pending, error) {
	pending, err := visiblePending(s.run.seat.c.store.Read(ctx), s.Thread.ID)
	if pending == nil || pending.Kind != PendingWorkflow {
		return Pending{}, cmp.Or(err, fault.New(fault.Stale, "no workflow is waiting for an answer in this thread"))
	}
	return *pending, nil
}

// AnswerFor gives the waiting question the answer that the agent took from the person's words. The caller resumes it.
func (s *Stage) AnswerFor(ctx context.Context, pending Pending, text string) error {
	values, err := answerValues(pending.Question, pending.Typed(text))
	if err != nil {
		return err
	}
	c := s.run.seat.c
	return c.change(ctx, s.Thread.ID, func(tx *store.Tx, thread *Thread) error {
		if current, err := visiblePending(tx.DB, thread.ID); current == nil || current.ID != pending.ID {
			return cmp.Or(err, fault.New(fault.Stale, "the person has just answered that question themselves"))
		}
		var last turn.Role
		err := tx.Raw(`SELECT role FROM messages WHERE thread_id = ? AND (role = 'user' OR json_valid(block) AND block ->> 'kind' = 'question')
			ORDER BY seq DESC LIMIT 1`, thread.ID).Scan(&last).Error
		if last != turn.RoleUser {
			return cmp.Or(err, fault.New(fault.Refused, "that question is for the person, who has said nothing since it was asked. End your turn"))
		}
		return errors.Join(
			thread.note(tx, s.Call.Actor.RunID, fmt.Sprintf("%s answered for you: %s", s.Call.Actor.Author.Name, strings.Join(values, ", "))),
			c.answerWorkflow(tx, thread, pending, values, false))
	})
}
