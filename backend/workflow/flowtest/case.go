package flowtest

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"

	"downbeat/backend/workflow"
)

// Case is one test of a workflow.
type Case struct {
	Name   string            `yaml:"name"`
	Input  any               `yaml:"input"`
	Agents map[string][]Turn `yaml:"agents"`
	// Answers has, for each step, one set of answers for each time that it asks.
	Answers map[string][]map[string]any `yaml:"answers"`
	// Stubs give a step the same result each time. StubsInTurn give it one after another, and StubErrors fail it.
	Stubs       map[string]any    `yaml:"stubs"`
	StubsInTurn map[string][]any  `yaml:"stubsInTurn"`
	StubErrors  map[string]string `yaml:"stubErrors"`
	Expect      Expect            `yaml:"expect"`

	// CheckTool, if set, vets the arguments that a stubbed tool step would have called its tool with.
	CheckTool func(name string, args json.RawMessage) error `yaml:"-"`
}

// Result is what came of a case.
type Result struct {
	workflow.Outcome
	Agents *Agents
	// Given holds, for each stubbed step, what each execution was given: a tool's arguments, or a command's values.
	Given map[string][]any
	// Runs counts each step's finished executions.
	Runs map[string]int
}

// Run runs the workflow, answering its questions while the case has answers. Its error is a Mistake.
func (c Case) Run(ctx context.Context, program *workflow.Program) (result Result, err error) {
	if result.Agents, err = NewAgents(program, c.Agents); err != nil {
		return result, err
	}
	stubs := &stubs{Case: c, steps: stepsOf(program), given: map[string][]any{}, byPath: map[string]any{}}
	if err := stubs.check(); err != nil {
		return result, err
	}
	world := NewWorld(result.Agents)
	world.Stub, result.Given = stubs.answer, stubs.given
	answers := maps.Clone(c.Answers)
	for again := true; again && err == nil; again = answerOne(world, result.Open, answers) {
		world.Events = nil
		result.Outcome, err = world.Run(ctx, program, c.Input)
	}
	result.Runs = map[string]int{}
	for _, event := range world.Events {
		if event.State == workflow.Done {
			result.Runs[event.Step]++
		}
	}
	return result, err
}

// answerOne answers the first waiting execution that the case has answers for.
func answerOne(world *World, open []workflow.Open, answers map[string][]map[string]any) bool {
	at := slices.IndexFunc(open, func(question workflow.Open) bool { return len(answers[question.Step]) > 0 })
	if at < 0 {
		return false
	}
	step := open[at].Step
	for _, question := range open {
		given, answered := answers[step][0][question.Question.ID]
		if !answered || question.Path != open[at].Path {
			continue
		}
		list, isList := given.([]any)
		if !isList {
			list = []any{given}
		}
		values := make([]string, len(list))
		for i, value := range list {
			values[i] = show(value)
		}
		world.Answer(question, values...)
	}
	answers[step] = answers[step][1:]
	return true
}

type stubs struct {
	Case
	steps map[string]*workflow.Node

	mu    sync.Mutex
	given map[string][]any
	// byPath keeps a stubbed group, which is not journalled, from using up a result on each resume.
	byPath map[string]any
}

func (s *stubs) check() error {
	for id := range s.Answers {
		if step := s.steps[id]; step == nil || step.Kind != workflow.KindAsk && step.Kind != workflow.KindMachine && (step.Agent == nil || !step.Agent.Asks) {
			return mistake("there are answers for %q, but no such step that can ask", id)
		}
	}
	results := map[string][]any{}
	maps.Copy(results, s.StubsInTurn)
	for id, result := range s.Stubs {
		results[id] = append(slices.Clone(results[id]), result)
	}
	for id := range s.StubErrors {
		results[id] = slices.Clone(results[id])
	}
	for _, id := range slices.Sorted(maps.Keys(results)) {
		switch step := s.steps[id]; {
		case step == nil:
			return mistake("there is a stub for %q, but no such step", id)
		case step.Kind == workflow.KindAgent:
			return mistake("there is a stub for %q, which is an agent step. Script it under agents instead", id)
		}
		for _, result := range results[id] {
			if err := s.steps[id].CheckResult(s.complete(id, result)); err != nil {
				return mistake("the stub for %q does not fit that step's result: %w", id, err)
			}
		}
	}
	return nil
}

// complete lets a command's stub leave out an exit code of 0, or an empty output.
func (s *stubs) complete(id string, result any) any {
	fields, ok := result.(map[string]any)
	if !ok || s.steps[id].Kind != workflow.KindCommand {
		return result
	}
	whole := map[string]any{"exitCode": 0, "output": ""}
	maps.Copy(whole, fields)
	return whole
}

func (s *stubs) answer(id, path string, given any) (any, bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if result, seen := s.byPath[path]; seen {
		return result, true, nil
	}
	step, used := s.steps[id], len(s.given[id])
	result, stubbed := s.Stubs[id]
	failure, fails := s.StubErrors[id]
	inTurn, listed := s.StubsInTurn[id]
	if !stubbed && !fails && !listed && step.Kind != workflow.KindTool {
		return nil, false, nil
	}
	s.given[id] = append(s.given[id], given)
	if step.Kind == workflow.KindTool && s.CheckTool != nil {
		args, _ := json.Marshal(given)
		if err := s.CheckTool(step.Tool.Name, args); err != nil {
			return nil, true, err
		}
	}
	switch {
	case used < len(inTurn):
		result = inTurn[used]
	case fails:
		return nil, true, errors.New(failure)
	case listed && !stubbed:
		return nil, true, mistake("the step %q ran %d times, but its stubs have run out", id, used+1)
	case !stubbed:
		return nil, true, mistake("the step %q calls the tool %s, so it needs a stub", id, step.Tool.Name)
	}
	s.byPath[path] = s.complete(id, result)
	return s.byPath[path], true, nil
}
