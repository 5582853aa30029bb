package flowtest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"downbeat/backend/clock/clocktest"
	"downbeat/backend/workflow"
)

// Mistake is a fault in the test rather than in the workflow. It ends the run at once, so no retry can hide it.
type Mistake struct{ error }

func mistake(format string, args ...any) error { return Mistake{fmt.Errorf(format, args...)} }

// Record is what one agent step was sent. It is all zero for a step that never ran.
type Record struct {
	// Messages are its prompts, repairs and answers.
	Messages []string
	// Models has the model of each session that it opened.
	Models   []string
	Sessions int
	// Remaining counts the scripted turns that it did not use.
	Remaining int
}

// Agents stands in for the agents. Each turn of a step takes that step's next script, whichever session asks.
type Agents struct {
	Clock *clocktest.Fake
	steps map[string]*workflow.Node

	mu       sync.Mutex
	scripts  map[string][]Turn
	records  map[string]Record
	sessions map[string]bool
}

func newClock() *clocktest.Fake { return clocktest.New(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)) }

func stepsOf(program *workflow.Program) map[string]*workflow.Node {
	steps := map[string]*workflow.Node{}
	program.Walk(func(id string, n *workflow.Node) { steps[id] = n })
	return steps
}

// NewAgents refuses a script that the workflow could never use. A step in a nested workflow is named "outer/inner".
func NewAgents(program *workflow.Program, scripts map[string][]Turn) (*Agents, error) {
	a := &Agents{Clock: newClock(), steps: stepsOf(program), scripts: maps.Clone(scripts), records: map[string]Record{}, sessions: map[string]bool{}}
	for _, id := range slices.Sorted(maps.Keys(scripts)) {
		step := a.steps[id]
		if step == nil {
			return nil, mistake("there is a script for %q, but no such step", id)
		}
		if step.Kind != workflow.KindAgent {
			return nil, mistake("there is a script for %q, which is a %s step and not an agent step. Stub it instead", id, step.Kind)
		}
		for i, turn := range scripts[id] {
			if err := turn.check(); err != nil {
				return nil, mistake("turn %d of %q: %w", i+1, id, err)
			}
			if turn.Ask != nil && !step.Agent.Asks {
				return nil, mistake("turn %d of %q asks, but that step cannot ask. Give it asks: true", i+1, id)
			}
		}
	}
	return a, nil
}

// Turn implements workflow.Agents.
func (a *Agents) Turn(_ context.Context, request workflow.Request) (workflow.Reply, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	record, script := a.records[request.Step], a.scripts[request.Step]
	if record.Messages = append(record.Messages, request.Message); !a.sessions[request.Session] {
		a.sessions[request.Session] = true
		record.Sessions, record.Models = record.Sessions+1, append(record.Models, request.Model)
	}
	if a.records[request.Step] = record; len(script) == 0 {
		return workflow.Reply{}, mistake("the step %q needed turn %d, but its script has run out", request.Step, len(record.Messages))
	}
	a.scripts[request.Step] = script[1:]
	a.Clock.Advance(script[0].Takes)
	return script[0].play(a.steps[request.Step])
}

// Dispose implements workflow.Agents.
func (a *Agents) Dispose(string) {}

// Of returns a step's record.
func (a *Agents) Of(step string) Record {
	a.mu.Lock()
	defer a.mu.Unlock()
	record, ran := a.records[step]
	if ran {
		record.Remaining = len(a.scripts[step])
	}
	return record
}
