package flowtest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"downbeat/backend/clock/clocktest"
	"downbeat/backend/turn"
	"downbeat/backend/workflow"
)

// World is a workflow.Host and a journal in memory. Run starts a workflow in it, and resumes it when called again.
type World struct {
	workflow.Agents
	Clock *clocktest.Fake
	// Stub is workflow.Options.Stub. A command or tool step that it leaves is a Mistake.
	Stub func(id, path string, given any) (result any, stubbed bool, err error)
	// Tools and Worker answer the calls that Go steps make.
	Tools  map[string]func(args json.RawMessage) (any, error)
	Worker func(system, text string) (string, error)

	// What the run has left behind. Read these between runs.
	Journal []workflow.Entry
	Events  []workflow.Event
	Blocks  []turn.Block
	Slept   []time.Duration

	mu    sync.Mutex
	abort context.CancelCauseFunc
}

// NewWorld returns a world in which agents serve the agent steps.
func NewWorld(agents workflow.Agents) *World {
	w := &World{Agents: agents, Clock: newClock()}
	if scripted, ok := agents.(*Agents); ok {
		w.Clock = scripted.Clock
	}
	return w
}

// Run goes as far as the workflow can. Its error is a Mistake.
func (w *World) Run(ctx context.Context, program *workflow.Program, input any) (workflow.Outcome, error) {
	ctx, w.abort = context.WithCancelCause(ctx)
	defer w.abort(nil)
	outcome := program.Run(ctx, workflow.Options{
		Input: input, Journal: slices.Clone(w.Journal), Host: w, Clock: w.Clock,
		Append: func(entry workflow.Entry) error {
			record(w, &w.Journal, entry)
			return nil
		},
		Stub: func(id, path string, given any) (result any, stubbed bool, err error) {
			if w.Stub != nil {
				result, stubbed, err = w.Stub(id, path, given)
			}
			return result, stubbed, w.noting(err)
		},
	})
	if wrong, ok := errors.AsType[Mistake](context.Cause(ctx)); ok {
		return outcome, wrong
	}
	return outcome, nil
}

// Answer answers a waiting question.
func (w *World) Answer(question workflow.Open, values ...string) {
	record(w, &w.Journal, workflow.AnswerEntry(question.Path, question.Question.ID, values))
}

func record[T any](w *World, list *[]T, item T) {
	w.mu.Lock()
	defer w.mu.Unlock()
	*list = append(*list, item)
}

func (w *World) noting(err error) error {
	if _, ok := errors.AsType[Mistake](err); ok {
		w.abort(err)
	}
	return err
}

// Turn implements workflow.Host, as do the methods below.
func (w *World) Turn(ctx context.Context, request workflow.Request) (workflow.Reply, error) {
	reply, err := w.Agents.Turn(ctx, request)
	return reply, w.noting(err)
}

// Command runs nothing.
func (w *World) Command(_ context.Context, command workflow.Command) (workflow.CommandResult, error) {
	return workflow.CommandResult{}, w.noting(mistake("the step %q runs a command, so it needs a stub", command.Step))
}

// CallTool answers from Tools.
func (w *World) CallTool(_ context.Context, name string, args json.RawMessage) (json.RawMessage, error) {
	if w.Tools[name] == nil {
		return nil, w.noting(mistake("the tool %s was called, and nothing stands in for it", name))
	}
	result, err := w.Tools[name](args)
	encoded, unfit := json.Marshal(result)
	return encoded, cmp.Or(err, unfit)
}

// Complete answers from Worker.
func (w *World) Complete(_ context.Context, system, text string) (string, error) {
	if w.Worker == nil {
		return "", errors.New("there is no worker model")
	}
	return w.Worker(system, text)
}

// Card returns the last card emitted with that id.
func (w *World) Card(_ context.Context, id string) (turn.Card, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, block := range slices.Backward(w.Blocks) {
		if block.Card != nil && block.Card.ID == id {
			return *block.Card, nil
		}
	}
	return turn.Card{}, errors.New("there is no card " + id)
}

// Sleep moves the clock.
func (w *World) Sleep(_ context.Context, wait time.Duration) error {
	record(w, &w.Slept, wait)
	w.Clock.Advance(wait)
	return nil
}

// Emit keeps the block.
func (w *World) Emit(block turn.Block) { record(w, &w.Blocks, block) }

// Activity keeps the line as a status block.
func (w *World) Activity(what string) { w.Emit(turn.Block{Kind: turn.KindStatus, Text: what}) }

// Report keeps the event.
func (w *World) Report(event workflow.Event) { record(w, &w.Events, event) }
