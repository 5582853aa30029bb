package workflow_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	. "downbeat/backend/workflow"
	"downbeat/backend/workflow/flowtest"
)

func TestControlFlow(t *testing.T) {
	cases(t, `
input: {type: object, properties: {n: {type: integer, default: 3}}}
steps:
  - name: arms
    branch:
      - {name: odd, if: input.n % 2 == 1, command: a}
      - {name: small, if: "${{ input.n < 5 }}", command: b}
      - {name: big, if: input.n > 5, command: c}
  - name: both
    parallel:
      - {name: left, workflow: {id: double, input: {n: "${{ input.n }}"}}}
      - {name: right, optional: true, steps: [{name: fine, command: d}, {name: broken, command: e}]}
  - name: fix
    loop:
      while: steps.check?.exitCode != 0
      max: 3
      steps: [{name: check, command: "test ${{ round }} ${{ steps.check?.output }}"}]
  - name: each
    foreach: {items: 1..input.n, as: k, concurrency: 2, steps: [{name: twice, workflow: {id: double, input: {n: "${{ k + index }}"}}}]}
output:
  arms: "${{ len(steps.arms) }} of 3, ${{ steps.big == null }}"
  both: ${{ steps.both }}
  lost: ["${{ steps.fine }}", "${{ errors.right }}"]
  each: ${{ steps.each }}`, `
- stubs: {odd: {}, small: {}, fine: {}}
  stubErrors: {broken: gone}
  stubsInTurn: {check: [{exitCode: 1, output: red}, {}]}
  agents: {left/note: [{raw: ok}], twice/note: [{raw: ok}, {raw: ok}, {raw: ok}]}
  expect:
    output: {arms: "2 of 3, true", both: {left: 6, right: null}, lost: [null, "the step broken failed: gone"], each: [2, 6, 10]}
    steps: {check: {runs: 2, given: [2, red]}, big: {runs: 0}}
- name: a loop that never ends fails
  stubs: {odd: {}, small: {}, both: 1, check: {exitCode: 1}}
  expect: {status: failed, error: "fix failed: the loop had not finished after 3 rounds", steps: {check: {runs: 3}}}
- name: bad input
  input: {n: many}
  expect: {status: failed, error: the input does not fit Test}`)

	cases(t, "steps: [{name: inner, workflow: {id: double}}]", `
- expect: {status: failed, error: "inner failed: the input does not fit Double"}`)
	cases(t, "steps: [{name: spin, loop: {until: false, steps: [{name: a, command: a}]}}]", `
- {stubs: {a: {}}, expect: {status: failed, steps: {a: {runs: 100}}}}`)
}

func TestQuestionsBlockAnywhereAndNameTheirPath(t *testing.T) {
	program := must(parse(`
steps:
  - name: each
    foreach:
      items: [x, y, z]
      concurrency: 2
      steps:
        - name: size
          ask:
            - {id: n, text: "How many ${{ item }}?", schema: {type: integer, minimum: 1}}
            - {id: tags, text: Tags, multiple: true, options: ["${{ [item, 1] }}", other]}`))
	world := flowtest.NewWorld(nil)
	run := func() (open []Open, shown string) {
		open = must(world.Run(t.Context(), program, nil)).Open
		for _, one := range open {
			shown += fmt.Sprintln(one.Path, one.Question.Text, one.Question.Options, one.Wrong)
		}
		return open, shown
	}
	open, _ := run()
	world.Answer(open[2], "2")
	world.Answer(open[3], "Y", "1")
	world.Answer(open[0], "1,5")
	world.Answer(open[1], "other")
	open, shown := run()
	same(t, strings.Split(shown, "\n"), `["each[0]/size How many x? [] \"1,5\" is not a number, such as 1500 or 2.5","each[2]/size How many z? [] ","each[2]/size Tags [z 1 other] ",""]`)
	for i, answer := range []string{"1", "3", "z"} {
		world.Answer(open[i], answer)
	}
	same(t, must(world.Run(t.Context(), program, nil)).Output, `[{"n":1,"tags":["other"]},{"n":2,"tags":["y","1"]},{"n":3,"tags":["z"]}]`)
}

func function(name string, run func(ctx context.Context) error) Step {
	return Step{Name: name, Func: &Func{Run: func(ctx context.Context, _ Host, _ any) (any, error) { return name, run(ctx) }}}
}

func TestNestedFanOutsShareOneLimit(t *testing.T) {
	var now, most, total atomic.Int32
	full := make(chan struct{})
	leaf := function("leaf", func(context.Context) error {
		if n := now.Add(1); n > most.Load() {
			most.Store(n)
		}
		if total.Add(1) == DefaultLimit {
			close(full)
		}
		<-full
		now.Add(-1)
		return nil
	})
	wide := func(name string, step Step) Step {
		return Step{Name: name, Foreach: &Foreach{Items: "1..8", Concurrency: 8, Steps: []Step{step}}}
	}
	must(flowtest.NewWorld(nil).Run(t.Context(), must(Compile(Workflow{Title: "T", Steps: []Step{wide("a", wide("b", leaf))}}, Library{})), nil))
	same(t, []any{total.Load(), most.Load() <= DefaultLimit}, "[64,true]")
}

// onFailure calls fn when a step is reported as failed.
type onFailure struct {
	*flowtest.World
	fn func()
}

func (o onFailure) Report(event Event) {
	if event.State == Failed && event.Step == "bad" {
		o.fn()
	}
}

func TestAFailureLetsRunningSiblingsFinishAndStartsNoMore(t *testing.T) {
	began, failed, ran, broken := make(chan struct{}), make(chan struct{}), map[string]int{}, true
	program := must(Compile(Workflow{Title: "T", Steps: []Step{{Name: "both", Parallel: []Step{
		function("bad", func(context.Context) error {
			if <-began; broken {
				panic("oops")
			}
			return nil
		}),
		{Name: "rest", Steps: []Step{
			function("slow", func(context.Context) error { close(began); <-failed; ran["slow"]++; return nil }),
			function("next", func(context.Context) error { ran["next"]++; return nil }),
		}},
	}}}}, Library{}))
	world := flowtest.NewWorld(nil)
	outcome := program.Run(t.Context(), Options{Host: onFailure{world, func() { close(failed) }}, Clock: world.Clock, Append: func(entry Entry) error {
		world.Journal = append(world.Journal, entry)
		return nil
	}})
	same(t, []any{outcome.Err.Error(), ran}, `["the step bad failed: internal error: oops",{"slow":1}]`)
	broken = false
	same(t, []any{must(world.Run(t.Context(), program, nil)).Output, ran}, `[{"bad":"bad","rest":"next"},{"next":1,"slow":1}]`)
}

func TestAJournalThatCannotBeWrittenEndsEvenAnOptionalStep(t *testing.T) {
	step := function("a", func(context.Context) error { return nil })
	world := flowtest.NewWorld(nil)
	program := must(Compile(Workflow{Title: "T", Steps: []Step{{Name: "group", Optional: true, Steps: []Step{step}}}}, Library{}))
	outcome := program.Run(t.Context(), Options{Host: world, Clock: world.Clock, Append: func(Entry) error { return errors.New("disk full") }})
	same(t, outcome.Err.Error(), `"the step a failed: the step a could not be recorded: disk full"`)
}

func TestResumingChecksStoredResultsAgainstTheDefinition(t *testing.T) {
	const wait = ", {name: wait, ask: [{id: a, text: b}]}]"
	first := must(parse("steps: [{name: one, agent: {prompt: p, output: {type: integer}}}" + wait))
	world := flowtest.NewWorld(must(flowtest.NewAgents(first, map[string][]flowtest.Turn{"one": {flowtest.Reply(1)}})))
	must(world.Run(t.Context(), first, nil))
	for step, want := range map[string]string{
		"{name: one, agent: {prompt: p, output: {type: string}}}":                           "step one does not fit the workflow as it now is: type",
		"{name: one, command: a}":                                                           "is now a command step",
		"{name: two, agent: {prompt: p}}":                                                   "removed, renamed or moved",
		"{name: each, foreach: {items: [1], steps: [{name: one, agent: {prompt: p}}]}}":     "removed, renamed or moved",
		"{name: group, steps: [{name: one, agent: {prompt: new, output: {type: number}}}]}": "<nil>",
	} {
		if got := fmt.Sprint(must(world.Run(t.Context(), must(parse("steps: ["+step+wait)), nil)).Err); !strings.Contains(got, want) {
			t.Errorf("%s: %s", step, got)
		}
	}
}

func TestAMachineKeepsItsStateAcrossAQuestion(t *testing.T) {
	type state struct{ Sum, Greeted int }
	type input struct{ Goal int }
	machine := NewMachine("greet", Steps[input, state]{
		"greet": func(ctx context.Context, s *Scene[input, state]) (Next, error) {
			s.State.Greeted++
			text, err := s.Complete(ctx, "", "hello")
			s.Activity(text)
			return GoTo("add"), err
		},
		"add": func(_ context.Context, s *Scene[input, state]) (Next, error) {
			if n, ok := s.Answers["n"].(int); ok {
				s.State.Sum += n
			}
			if s.State.Sum >= s.Input.Goal {
				return Finish(s.State), nil
			}
			return Ask(Question{ID: "n", Text: "More?", Schema: Schema{"type": "integer"}}), nil
		},
	})
	program, world := must(Compile(Workflow{Title: "T", Steps: []Step{{Name: "sum", Machine: machine}}}, Library{})), flowtest.NewWorld(nil)
	world.Worker = func(_, text string) (string, error) { return strings.ToUpper(text), nil }
	for _, answer := range []string{"2", "3"} {
		world.Answer(must(world.Run(t.Context(), program, input{5})).Open[0], answer)
	}
	same(t, []any{must(world.Run(t.Context(), program, input{5})).Output, world.Blocks}, `[{"Greeted":1,"Sum":5},[{"kind":"status","text":"HELLO"}]]`)
}
