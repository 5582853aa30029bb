package workflow_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"downbeat/backend/workflow"
	"downbeat/backend/workflow/flowtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// parse takes the steps of a workflow, which may run "double".
func parse(steps string) (*workflow.Program, error) {
	double := must(workflow.Parse("double.yaml", `{title: Double, input: {type: object, required: [n]}, output: "${{ input.n * 2 }}", steps: [{name: note, agent: {prompt: "${{ input.n }}"}}]}`, workflow.Library{}))
	return workflow.Parse("w.yaml", "title: Test\n"+strings.TrimPrefix(steps, "\n"), workflow.Library{
		HasTool: func(name string) bool { return name != "nope" },
		Workflow: func(id string) (*workflow.Program, error) {
			if id != "double" {
				return nil, fmt.Errorf("there is no workflow %s", id)
			}
			return double, nil
		},
	})
}

// cases runs YAML cases, each of which must pass.
func cases(t *testing.T, steps, text string) {
	t.Helper()
	program := must(parse(steps))
	for _, one := range must(flowtest.ParseCases("w.test.yaml", "cases:"+text)) {
		for _, difference := range one.Check(t.Context(), program) {
			t.Errorf("%s: %s", one.Name, difference)
		}
	}
}

// same compares as JSON.
func same(t testing.TB, got any, want string) {
	t.Helper()
	if text := string(must(json.Marshal(got))); text != want {
		t.Fatalf("got  %s\nwant %s", text, want)
	}
}
