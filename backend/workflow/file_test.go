package workflow_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"downbeat/backend/fault"
	. "downbeat/backend/workflow"
	"downbeat/backend/workflow/flowtest"
)

func badFiles() map[string]string {
	bomb := "output:\n  a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	deep := "{name: z, command: a}"
	for i := range MaxDepth {
		deep = fmt.Sprintf("{name: n%d, steps: [%s]}", i, deep)
	}
	const a = "steps:\n- {name: a, command: x}\n"
	return map[string]string{
		a + "- name: b\n  comand: x":                                                                      `line 5: unknown field "comand"`,
		a + "- name: a\n  command: x":                                                                     `line 4: two steps are named "a"`,
		a + "- name: b":                                                                                   "line 4: the step \"b\" needs one of",
		a + "- {name: b, command: x, agent: {prompt: y}}":                                                 "line 4: the step \"b\" is [agent command] at once",
		a + "- name: b\n  command: x\n  if: steps.a ==":                                                   "line 6: the expression",
		a + "- name: b\n  agent:\n    prompt: ${{ steps.c }}":                                             `line 6: there is no step named "c"`,
		a + "- {name: b, command: '${{ steps.c }}'}\n- {name: c, command: x}":                             "line 4: steps.c cannot be read here, because it has not run yet",
		a + "- {name: b, command: x, if: 'steps.a.x == high'}":                                            `"high" means nothing here`,
		a + "- {name: b, command: x, if: 'steps[input.x]'}":                                               "must name the step",
		a + "- {name: b, command: x, if: 'now() > 1'}":                                                    "now() is not available",
		a + "- {name: b, command: '${{ input'}":                                                           "not closed",
		a + "- {name: b, command: 'echo $(( ${{ input.n }} ))'}":                                          "a value cannot go there",
		a + "- {name: b, command: 'if then'}":                                                             "not valid shell",
		a + "- name: b\n  agent:\n    prompt: x\n    output: {type: text}":                                `line 7: the schema has the type "text"`,
		a + "- {name: b, agent: {prompt: x, output: {mark: {type: string}}}}":                             `unknown keyword "mark"`,
		a + "- {name: b, agent: {prompt: x, output: {$ref: '#'}}}":                                        "$ref",
		a + "- {name: b, tool: {name: nope}}":                                                             `no tool "nope"`,
		a + "- {name: b, workflow: {id: other}}":                                                          `"other" cannot be used`,
		a + "- {name: b, command: x, timeout: 30}":                                                        "line 4",
		a + "- {name: b, loop: {steps: [{name: c, command: x}]}}":                                         "either until or while",
		a + "- {name: b, retries: 1, steps: [{name: c, command: x}]}":                                     "belong on",
		a + "- {name: b, steps: [{name: c, command: '${{ steps.b }}'}]}":                                  "it is still running",
		a + "- name: p\n  parallel:\n  - {name: b, command: x}\n  - {name: c, command: '${{ steps.b }}'}": "line 7: steps.b cannot be read here, because it may still be running",
		a + "- {name: e, foreach: {items: [1], steps: [{name: b, command: x}]}}\noutput: ${{ steps.b }}":  "line 5: steps.b cannot be read here, because it runs once for each item",
		a + "- {name: e, branch: [{name: b, command: x}, {name: c, if: 'steps.b == nil', command: x}]}":   "has not run yet",
		"steps: []": "at least one step", "steps: [" + deep + "]": "nested 16 deep", a + bomb: "unfolds",
		a + "output: " + strings.Repeat("[", 100_000): "line 4: this is nested over", a + "\tx: [": "w.yaml, line",
	}
}

func TestABadFileNamesItsLineAndCause(t *testing.T) {
	for text, want := range badFiles() {
		for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
			if _, err := parse(text); fault.CodeOf(err) != fault.Invalid || !strings.Contains(err.Error(), want) {
				t.Errorf("%.200s\ngave %v\nwant %s", text, err, want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range badFiles() {
		if len(text) < 1000 {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parse(text); err != nil && fault.CodeOf(err) != fault.Invalid {
			t.Fatal(err)
		}
	})
}

type realShell struct{ *flowtest.World }

func (realShell) Command(ctx context.Context, command Command) (CommandResult, error) {
	shell := exec.CommandContext(ctx, "sh", "-c", command.Script)
	shell.Env = append(command.Env, "PATH=/usr/bin:/bin")
	out, err := shell.CombinedOutput()
	return CommandResult{Output: string(out)}, err
}

func TestValuesReachACommandAsDataWhereverTheyStand(t *testing.T) {
	const value = "a  b'; echo \"$(echo no)\" `echo no` * \\\nE\n${{ 1 }}"
	for _, script := range []string{
		`printf '[%s]' ${{ input.v }}`, `printf %s "[${{ input.v }}]"`, `printf %s '[${{ input.v }}]'`, `x=${{input.v}}; printf '[%s]' "$x"`,
		`printf %s "$(printf '[%s]' ${{ input.v }})"`, "cat <<E\n[${{ input.v }}]\nE",
	} {
		world := flowtest.NewWorld(nil)
		outcome := must(Compile(Workflow{Title: "T", Steps: []Step{{Name: "c", Command: script}}}, Library{})).Run(t.Context(),
			Options{Input: map[string]any{"v": value}, Host: realShell{world}, Clock: world.Clock, Append: func(Entry) error { return nil }})
		if result, _ := outcome.Output.(map[string]any); strings.TrimSpace(fmt.Sprint(result["output"])) != "["+value+"]" {
			t.Errorf("%s: %+v", script, outcome)
		}
	}
}

func TestThePublishedSchemaHasExactlyTheFieldsThatFilesDo(t *testing.T) {
	var schema jsonschema.Schema
	same(t, json.Unmarshal([]byte(FileSchema), &schema), "null")
	schema.Defs["Workflow"] = &jsonschema.Schema{Properties: schema.Properties}
	for _, value := range []any{Workflow{}, Step{}, Agent{}, Tool{}, Question{}, Nested{}, Loop{}, Foreach{}} {
		var names []string
		for field := range reflect.TypeOf(value).Fields() {
			if name := field.Tag.Get("yaml"); name != "-" {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		same(t, slices.Sorted(maps.Keys(schema.Defs[reflect.TypeOf(value).Name()].Properties)), string(must(json.Marshal(names))))
	}
	delete(schema.Defs, "Workflow")
	var file any
	same(t, DecodeYAML("w", "title: T"+graded, &file), "null")
	same(t, must(schema.Resolve(nil)).Validate(file), "null")
}
