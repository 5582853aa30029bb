package workflow_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	. "downbeat/backend/workflow"
	"downbeat/backend/workflow/flowtest"
)

// The property test is seeded and quick; -rapid.seed and -rapid.checks search further.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "7")
	_ = flag.Set("rapid.checks", "60")
	os.Exit(m.Run())
}

type treeMaker struct {
	t     *rapid.T
	names int
}

// steps may read the steps in visible, and the variables that lead their templates.
func (m *treeMaker) steps(depth int, visible []string, variables string, sideBySide bool) (steps []Step) {
	for range rapid.IntRange(1, 3).Draw(m.t, "steps") {
		m.names++
		step := Step{Name: fmt.Sprint("s", m.names)}
		text := step.Name + variables
		if len(visible) > 0 {
			other := "steps." + rapid.SampledFrom(visible).Draw(m.t, "reads")
			if text += "${{ " + other + " }}"; rapid.IntRange(0, 3).Draw(m.t, "if") == 0 {
				step.If = "len(toJSON(" + other + ")) % 2 == 0"
			}
		}
		inner := slices.Clip(visible)
		switch kind := rapid.IntRange(0, 3+5*min(depth, 1)).Draw(m.t, "kind"); kind {
		case 0:
			step.Tool = &Tool{Name: "echo", Args: map[string]any{"text": text}}
		case 1:
			step.Agent = &Agent{Prompt: text, Output: Schema{"type": "integer"}, Asks: true, KeepSession: rapid.Bool().Draw(m.t, "keeps")}
		case 2:
			step.Ask = []Question{{ID: "q", Text: text}}
		case 3:
			step.Optional, step.Steps = true, []Step{{Name: step.Name + "x", Tool: &Tool{Name: "echo"}}, {Name: step.Name + "y", Tool: &Tool{Name: "fail"}}}
		case 4:
			step.Steps = m.steps(depth-1, inner, variables, false)
		case 5:
			step.Branch = m.steps(depth-1, inner, variables, true)
		case 6:
			step.Parallel = m.steps(depth-1, inner, variables, true)
		case 7:
			step.Loop = &Loop{Until: "round == 2", Steps: m.steps(depth-1, inner, variables+"${{ round }}", false)}
		default:
			step.Foreach = &Foreach{Items: "1..2", Concurrency: rapid.IntRange(1, 2).Draw(m.t, "width"), Steps: m.steps(depth-1, inner, variables+"${{ item }}", false)}
		}
		if steps = append(steps, step); !sideBySide {
			visible = append(inner, step.Name)
		}
	}
	return steps
}

func digest(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

// echoAgent asks once or fails to submit once, and then gives a result that depends on its step and place alone.
type echoAgent struct{ ran func(path string) }

func (echoAgent) Dispose(string) {}

func (a echoAgent) Turn(_ context.Context, request Request) (Reply, error) {
	a.ran(request.Path)
	if len(request.History)%2 == 1 {
		return Reply{Calls: []Call{{SubmitResult, fmt.Appendf(nil, `{"result":%d}`, digest(request.Path))}}}, nil
	}
	if digest(request.Path)%2 == 0 {
		return Reply{Text: "Hm."}, nil
	}
	return Reply{Calls: []Call{{SubmitQuestions, []byte(`{"questions":[{"id":"q","text":"?"}]}`)}}}, nil
}

// runToTheEnd answers every question, and returns the paths of the steps that did any work.
func runToTheEnd(t *rapid.T, program *Program, journal []Entry) (output string, worked map[string]bool, whole []Entry) {
	var mu sync.Mutex
	worked = map[string]bool{}
	ran := func(path string) {
		mu.Lock()
		defer mu.Unlock()
		worked[path] = true
	}
	world := flowtest.NewWorld(echoAgent{ran})
	world.Journal = slices.Clone(journal)
	tools := map[string]*Tool{}
	program.Walk(func(id string, n *Node) { tools[id] = n.Tool })
	world.Stub = func(id, path string, given any) (any, bool, error) {
		if tools[id] == nil {
			return nil, false, nil
		}
		if tools[id].Name == "fail" {
			return nil, true, errors.New("no")
		}
		ran(path)
		return digest(string(must(json.Marshal(given)))), true, nil
	}
	for {
		outcome := must(world.Run(context.Background(), program, nil))
		if outcome.Status == Completed {
			return string(must(json.Marshal(outcome.Output))), worked, world.Journal
		}
		if outcome.Status != Suspended {
			t.Fatal(outcome.Err)
		}
		world.Answer(outcome.Open[0], fmt.Sprint(digest(outcome.Open[0].Question.Text)))
	}
}

func TestResumingFromAnyPointGivesTheSameResultAndRepeatsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steps, results := (&treeMaker{t: t}).steps(2, nil, "", false), []any{}
		for _, step := range steps {
			results = append(results, "${{ steps."+step.Name+" }}")
		}
		program := must(Compile(Workflow{Title: "T", Steps: steps, Output: results}, Library{}))
		want, _, journal := runToTheEnd(t, program, nil)
		for range 8 {
			cut := journal[:rapid.IntRange(0, len(journal)).Draw(t, "cut")]
			got, worked, _ := runToTheEnd(t, program, cut)
			if got != want {
				t.Fatalf("resumed: %s\nunbroken: %s", got, want)
			}
			for _, entry := range cut {
				if entry.Kind == "done" && worked[entry.Path] {
					t.Fatalf("%s ran twice", entry.Path)
				}
			}
		}
	})
}
