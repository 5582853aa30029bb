// Package flowtest runs workflows with no model, network or real command, on a fake clock.
// `downbeat flow test` is this package driven from YAML.
package flowtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"downbeat/backend/workflow"
)

// Turn scripts one turn of an agent. Set one of the fields from Reply to Limit.
type Turn struct {
	// Reply gives the step its result, in whichever way that step takes one.
	Reply any `yaml:"reply"`
	// Ask submits questions.
	Ask []workflow.Question `yaml:"ask"`
	// Raw is text with no submission.
	Raw *string `yaml:"raw"`
	// SubmitRaw calls any tool, with any arguments.
	SubmitRaw *RawCall `yaml:"submitRaw"`
	// Fails is the provider refusing, and Throws a fault of transport.
	Fails  *Failure `yaml:"fails"`
	Throws string   `yaml:"throws"`
	// Limit is a usage limit.
	Limit bool `yaml:"limit"`

	// Text follows a submission.
	Text string `yaml:"text"`
	// Usage is the turn's tokens, and Takes its time on the fake clock.
	Usage int64         `yaml:"usage"`
	Takes time.Duration `yaml:"takes"`
}

// RawCall is a call to a tool.
type RawCall struct {
	Tool string `yaml:"tool"`
	Args any    `yaml:"args"`
}

// Failure is a provider's refusal. Kind is workflow.ProviderError unless set.
type Failure struct {
	Kind    string `yaml:"kind"`
	Message string `yaml:"message"`
}

// Reply is a turn that gives a result.
func Reply(result any) Turn { return Turn{Reply: result} }

// Ask is a turn that submits questions.
func Ask(questions ...workflow.Question) Turn { return Turn{Ask: questions} }

// Raw is a turn that only talks.
func Raw(text string) Turn { return Turn{Raw: &text} }

// SubmitRaw is a turn that calls a tool.
func SubmitRaw(tool string, args any) Turn { return Turn{SubmitRaw: &RawCall{tool, args}} }

// Fails is a turn that the provider refuses.
func Fails(kind, message string) Turn { return Turn{Fails: &Failure{kind, message}} }

// Throws is a turn that does not get through.
func Throws(message string) Turn { return Turn{Throws: message} }

// Using adds a token count.
func (t Turn) Using(tokens int64) Turn {
	t.Usage = tokens
	return t
}

// Saying adds text after the submission.
func (t Turn) Saying(text string) Turn {
	t.Text = text
	return t
}

func (t Turn) check() error {
	forms := 0
	for _, set := range []bool{t.Reply != nil, t.Ask != nil, t.Raw != nil, t.SubmitRaw != nil, t.Fails != nil, t.Throws != "", t.Limit} {
		if set {
			forms++
		}
	}
	if forms != 1 {
		return errors.New("a turn needs exactly one of: reply, ask, raw, submitRaw, fails, throws, limit")
	}
	if t.Fails != nil && t.Fails.Kind != "" && t.Fails.Kind != workflow.ProviderError && t.Fails.Kind != workflow.ContextExceeded {
		return errors.New("a refusal's kind is " + workflow.ProviderError + " or " + workflow.ContextExceeded)
	}
	return nil
}

// play needs the step only for Reply.
func (t Turn) play(step *workflow.Node) (workflow.Reply, error) {
	reply := workflow.Reply{Text: t.Text, Tokens: t.Usage}
	call := func(tool string, args any) (workflow.Reply, error) {
		encoded, err := json.Marshal(args)
		reply.Calls = []workflow.Call{{Tool: tool, Args: encoded}}
		return reply, err
	}
	switch {
	case t.Throws != "":
		return reply, errors.New(t.Throws)
	case t.Fails != nil:
		return reply, &workflow.Refusal{Kind: cmp.Or(t.Fails.Kind, workflow.ProviderError), Message: t.Fails.Message}
	case t.Limit:
		return reply, &workflow.Limit{Message: "The usage limit is reached."}
	case t.Raw != nil:
		reply.Text = *t.Raw
	case t.Ask != nil:
		return call(workflow.SubmitQuestions, map[string]any{"questions": t.Ask})
	case t.SubmitRaw != nil:
		return call(t.SubmitRaw.Tool, t.SubmitRaw.Args)
	default:
		if submission, submitted := step.Submission(t.Reply); submitted {
			reply.Calls = []workflow.Call{submission}
		} else {
			reply.Text = strings.TrimSpace(show(t.Reply) + "\n" + t.Text)
		}
	}
	return reply, nil
}

// show writes text as it is, and anything else as JSON.
func show(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
