package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
)

// Machine is a conversation written in Go, as steps that name the next. Make one with NewMachine.
type Machine struct {
	// Input is a template; by default it is the workflow's input.
	Input any
	entry string
	enter func(ctx context.Context, host Host, input any, at *position, answers map[string]any) (Next, error)
}

// Scene is what a machine's step works with. Changes to State are kept when the step returns.
type Scene[In, State any] struct {
	Host
	Input In
	State *State
	// Answers is set when the step is entered again after asking.
	Answers map[string]any
}

// Next says what follows a machine's step.
type Next struct {
	step      string
	questions []Question
	result    any
}

// GoTo goes on with another step.
func GoTo(step string) Next { return Next{step: step} }

// Ask waits for the person, and then enters the same step again.
func Ask(questions ...Question) Next { return Next{questions: questions} }

// Finish ends the machine with a result.
func Finish(result any) Next { return Next{result: result} }

// Steps are a machine's steps, by name.
type Steps[In, State any] map[string]func(ctx context.Context, scene *Scene[In, State]) (Next, error)

// position is how far a machine has come.
type position struct {
	Step      string          `json:"step"`
	State     json.RawMessage `json:"state,omitempty"`
	Questions []Question      `json:"questions,omitempty"`
}

// NewMachine returns a machine that begins at entry with a zero State, which must survive being JSON.
func NewMachine[In, State any](entry string, steps Steps[In, State]) *Machine {
	return &Machine{entry: entry, enter: func(ctx context.Context, host Host, input any, at *position, answers map[string]any) (Next, error) {
		scene := &Scene[In, State]{Host: host, State: new(State), Answers: answers}
		if err := Convert(input, &scene.Input); err != nil {
			return Next{}, final{err}
		}
		if err := Convert(at.State, scene.State); err != nil {
			return Next{}, final{err}
		}
		step, ok := steps[at.Step]
		if !ok {
			return Next{}, final{fmt.Errorf("it has no step %q", at.Step)}
		}
		next, err := step(ctx, scene)
		if err == nil {
			at.State, err = encode(scene.State)
		}
		return next, err
	}}
}

func (f frame) converse(ctx context.Context, n *Node, input any) (any, error) {
	path, at := f.path+n.Name, position{Step: n.Machine.entry}
	if state := f.journal.recall(path).state; state != nil {
		if err := json.Unmarshal(state, &at); err != nil {
			return nil, err
		}
	}
	for ctx.Err() == nil && f.visits.Add(1) <= maxVisits {
		var answers map[string]any
		if at.Questions != nil {
			var err error
			if answers, err = f.await(n, at.Questions); err != nil {
				return nil, err
			}
		}
		next, err := n.Machine.enter(ctx, f.Host, input, &at, answers)
		if err != nil || next.step == "" && next.questions == nil {
			return next.result, err
		}
		at.Step, at.Questions = cmp.Or(next.step, at.Step), next.questions
		if err := f.journal.write(path, entryState, at); err != nil {
			return nil, err
		}
	}
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("the run has gone through over %d steps", maxVisits))
}
