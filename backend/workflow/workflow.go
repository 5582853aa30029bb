// Package workflow is the one durable runner of workflows. Code decides what happens next; a model only fills in a step.
//
// A run keeps nothing in memory between calls to Run. Each call walks the definition from its start and takes finished
// steps from the journal, so resuming after a question, a stop or a crash is the same thing as starting.
package workflow

import (
	"context"
	"time"

	"downbeat/backend/turn"
)

// Defaults and limits.
const (
	DefaultLimit   = 4
	DefaultRounds  = 100
	DefaultRepairs = 2
	DefaultBackoff = time.Second

	MaxFile   = 256 << 10 // bytes
	MaxDepth  = 16
	MaxSteps  = 500
	MaxItems  = 100_000
	MaxOutput = 4 << 20 // bytes of JSON, from one step
	// maxVisits ends loops within loops that would never finish.
	maxVisits  = 2_000_000
	maxLimit   = 64
	maxRetries = 20
)

// Schema is a JSON Schema.
type Schema = map[string]any

// Workflow is a definition, whether written in Go or read from YAML. Compile it before running it.
type Workflow struct {
	Title       string `yaml:"title"`
	Description string `yaml:"description"`
	Input       Schema `yaml:"input"`
	// Engine and Model serve the agent steps that name none.
	Engine string `yaml:"engine"`
	Model  string `yaml:"model"`
	// Limit is how many steps may execute at once.
	Limit int    `yaml:"limit"`
	Steps []Step `yaml:"steps"`
	// Output is a template; without it the result is the last step's.
	Output any `yaml:"output"`
}

// Step is one node. Exactly one of the fields from Agent on is set.
type Step struct {
	Name string `yaml:"name"`
	// If is an expression; the step is skipped, with a null result, unless it is true.
	If string `yaml:"if"`
	// An Optional step's failure gives a null result instead of ending the run.
	Optional bool `yaml:"optional"`
	Retries  int  `yaml:"retries"`
	// Backoff is the wait before the first retry, and doubles for each one after it.
	Backoff time.Duration `yaml:"backoff"`
	// Timeout is for one attempt. Time spent waiting for the person does not count.
	Timeout time.Duration `yaml:"timeout"`

	Agent    *Agent     `yaml:"agent"`
	Command  string     `yaml:"command"`
	Tool     *Tool      `yaml:"tool"`
	Ask      []Question `yaml:"ask"`
	Workflow *Nested    `yaml:"workflow"`
	Func     *Func      `yaml:"-"`
	Machine  *Machine   `yaml:"-"`

	// Steps run in order. Branch runs, in order, each of its steps whose If was true when the branch began.
	Steps    []Step   `yaml:"steps"`
	Branch   []Step   `yaml:"branch"`
	Parallel []Step   `yaml:"parallel"`
	Loop     *Loop    `yaml:"loop"`
	Foreach  *Foreach `yaml:"foreach"`
}

// Agent has a model fill in a step. Without Output its result is its reply.
type Agent struct {
	Prompt string `yaml:"prompt"`
	Output Schema `yaml:"output"`
	// Asks lets it put questions to the person.
	Asks   bool   `yaml:"asks"`
	Engine string `yaml:"engine"`
	Model  string `yaml:"model"`
	// ReadOnly denies it edits and commands, even in a ticket's worktree.
	ReadOnly bool `yaml:"readOnly"`
	// KeepSession carries one conversation through the rounds of a loop.
	KeepSession bool `yaml:"keepSession"`
	Repairs     *int `yaml:"repairs"`
	// MaxTokens is for one attempt, over all its turns.
	MaxTokens int64 `yaml:"maxTokens"`
}

// Tool calls one of Downbeat's tools.
type Tool struct {
	Name string         `yaml:"name"`
	Args map[string]any `yaml:"args"`
}

// Question is one part of a questionnaire, whose result holds each answer under its ID.
type Question struct {
	ID      string   `yaml:"id" json:"id"`
	Text    string   `yaml:"text" json:"text"`
	Options []string `yaml:"options" json:"options,omitempty"`
	// Multiple makes the answer a list.
	Multiple bool `yaml:"multiple" json:"multiple,omitempty"`
	// FreeText accepts other words beside the options.
	FreeText bool `yaml:"freeText" json:"freeText,omitempty"`
	// Schema checks the answer, and can make it a number or a boolean.
	Schema Schema `yaml:"schema" json:"schema,omitempty"`
}

// Nested runs another workflow as a step.
type Nested struct {
	ID    string `yaml:"id"`
	Input any    `yaml:"input"`
}

// Loop repeats its steps. While is tested before each round and Until after it.
type Loop struct {
	Until string `yaml:"until"`
	While string `yaml:"while"`
	Max   int    `yaml:"max"`
	Steps []Step `yaml:"steps"`
}

// Foreach runs its steps for each item, and gives their results in the items' order.
type Foreach struct {
	// Items is an expression, or a list of templates.
	Items any `yaml:"items"`
	// As names the item in expressions, where it is otherwise "item".
	As          string `yaml:"as"`
	Concurrency int    `yaml:"concurrency"`
	Steps       []Step `yaml:"steps"`
}

// Func is a step written in Go.
type Func struct {
	// Args is a template for what Run is given.
	Args   any
	Output Schema
	Run    func(ctx context.Context, host Host, args any) (any, error)
}

// Kind names what a step does.
type Kind string

// The kinds of step.
const (
	KindAgent    Kind = "agent"
	KindCommand  Kind = "command"
	KindTool     Kind = "tool"
	KindAsk      Kind = "ask"
	KindWorkflow Kind = "workflow"
	KindFunc     Kind = "function"
	KindMachine  Kind = "conversation"
	KindSteps    Kind = "steps"
	KindBranch   Kind = "branch"
	KindParallel Kind = "parallel"
	KindLoop     Kind = "loop"
	KindForeach  Kind = "foreach"
)

// Leaf reports whether a step does work itself, rather than holding steps that do.
func (k Kind) Leaf() bool {
	return k == KindAgent || k == KindCommand || k == KindTool || k == KindAsk || k == KindFunc || k == KindMachine
}

func (s *Step) kinds() (kinds []Kind) {
	for _, one := range []struct {
		kind Kind
		set  bool
	}{
		{KindAgent, s.Agent != nil}, {KindCommand, s.Command != ""}, {KindTool, s.Tool != nil}, {KindAsk, len(s.Ask) > 0},
		{KindWorkflow, s.Workflow != nil}, {KindFunc, s.Func != nil}, {KindMachine, s.Machine != nil}, {KindSteps, len(s.Steps) > 0},
		{KindBranch, len(s.Branch) > 0}, {KindParallel, len(s.Parallel) > 0}, {KindLoop, s.Loop != nil}, {KindForeach, s.Foreach != nil},
	} {
		if one.set {
			kinds = append(kinds, one.kind)
		}
	}
	return kinds
}

// Shown is the question as a thread shows it.
func (q Question) Shown() turn.Question {
	return turn.Question{Text: q.Text, Options: q.Options, Multiple: q.Multiple, FreeText: q.FreeText || len(q.Options) == 0}
}
