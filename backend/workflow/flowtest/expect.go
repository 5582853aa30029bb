package flowtest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"downbeat/backend/fault"
	"downbeat/backend/workflow"
)

// Expect says what must be true of a case. Only Status is checked when unset, as completed.
type Expect struct {
	Status workflow.Status `yaml:"status"`
	Output any             `yaml:"output"`
	// Error is part of the run's error.
	Error  string                 `yaml:"error"`
	Agents map[string]ExpectAgent `yaml:"agents"`
	Steps  map[string]ExpectStep  `yaml:"steps"`
}

// ExpectAgent is held against a step's Record.
type ExpectAgent struct {
	Sessions  *int     `yaml:"sessions"`
	Remaining *int     `yaml:"remaining"`
	Models    []string `yaml:"models"`
	// Messages has a part of each message that was sent, in order.
	Messages []string `yaml:"messages"`
}

// ExpectStep is for any step.
type ExpectStep struct {
	Runs *int `yaml:"runs"`
	// Given is what a stubbed step was given the last time.
	Given any `yaml:"given"`
}

// Check runs a case and returns what differed, each with the step and what was sent to it.
func (c Case) Check(ctx context.Context, program *workflow.Program) (differences []string) {
	result, err := c.Run(ctx, program)
	if err != nil {
		return []string{err.Error() + result.sentTo(err.Error())}
	}
	differ := func(what string, got, want any, step string) {
		if !reflect.ValueOf(want).IsValid() || reflect.ValueOf(want).Kind() == reflect.Pointer && reflect.ValueOf(want).IsNil() {
			return
		}
		var a, b any
		if cmp.Or(workflow.Convert(got, &a), workflow.Convert(want, &b)) != nil || !reflect.DeepEqual(a, b) {
			differences = append(differences, fmt.Sprintf("%s is %s, not %s%s", what, show(a), show(b), result.sent(step)))
		}
	}
	if want := cmp.Or(c.Expect.Status, workflow.Completed); result.Status != want {
		differences = append(differences, fmt.Sprintf("the status is %s, not %s%s", result.Status, want, result.why()))
	} else if c.Expect.Error != "" && !strings.Contains(fmt.Sprint(result.Err), c.Expect.Error) {
		differences = append(differences, fmt.Sprintf("the error lacks %q%s", c.Expect.Error, result.why()))
	}
	differ("the output", result.Output, c.Expect.Output, "")
	for _, id := range slices.Concat(slices.Sorted(maps.Keys(c.Expect.Agents)), slices.Sorted(maps.Keys(c.Expect.Steps))) {
		if result.Agents.steps[id] == nil {
			return []string{fmt.Sprintf("something is expected of %q, but there is no such step", id)}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.Expect.Agents)) {
		want, got := c.Expect.Agents[id], result.Agents.Of(id)
		differ(id+": sessions", got.Sessions, want.Sessions, id)
		differ(id+": remaining", got.Remaining, want.Remaining, id)
		if want.Models != nil {
			differ(id+": models", append([]string{}, got.Models...), want.Models, id)
		}
		if want.Messages != nil && !slices.EqualFunc(got.Messages, want.Messages, strings.Contains) {
			differences = append(differences, fmt.Sprintf("%s: the messages do not match %q%s", id, want.Messages, result.sent(id)))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.Expect.Steps)) {
		given := append([]any{nil}, result.Given[id]...)
		differ(id+": runs", result.Runs[id], c.Expect.Steps[id].Runs, id)
		differ(id+": what it was given", given[len(given)-1], c.Expect.Steps[id].Given, "")
	}
	return differences
}

func (r Result) why() string {
	if len(r.Open) > 0 {
		open := r.Open[0]
		return fmt.Sprintf(": the step %s waits for an answer to %q (id %s). %s%s", open.Path, open.Question.Text, open.Question.ID, open.Wrong, r.sent(open.Step))
	}
	if r.Err == nil {
		return ""
	}
	return ": " + r.Err.Error() + r.sentTo(r.Err.Error())
}

// sentTo is sent for the step that an error names.
func (r Result) sentTo(text string) string {
	if r.Agents == nil {
		return ""
	}
	for _, id := range slices.Sorted(maps.Keys(r.Agents.steps)) {
		if strings.Contains(text, fmt.Sprintf("step %q", id)) || strings.Contains(text, " "+id+" failed") || strings.Contains(text, "/"+r.Agents.steps[id].Name+" failed") {
			return r.sent(id)
		}
	}
	return ""
}

func (r Result) sent(step string) (text string) {
	sent := r.Agents.Of(step).Messages
	for _, given := range r.Given[step] {
		sent = append(slices.Clip(sent), show(given))
	}
	for i, message := range sent {
		text += fmt.Sprintf("\n  sent to %s (%d): %s", step, i+1, strings.ReplaceAll(message, "\n", "\n      "))
	}
	return text
}

// ParseCases reads the text of a *.test.yaml file.
func ParseCases(name, text string) ([]Case, error) {
	var file struct {
		Cases []Case `yaml:"cases"`
	}
	if err := workflow.DecodeYAML(name, text, &file); err != nil {
		return nil, err
	}
	if len(file.Cases) == 0 {
		return nil, fault.New(fault.Invalid, "%s, line 1: it has no cases", name)
	}
	for i := range file.Cases {
		file.Cases[i].Name = cmp.Or(file.Cases[i].Name, fmt.Sprint("case ", i+1))
	}
	return file.Cases, nil
}
