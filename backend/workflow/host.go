package workflow

import (
	"context"
	"encoding/json"
	"time"

	"downbeat/backend/turn"
)

// Host is the world as a run sees it. It is called from several goroutines.
type Host interface {
	Agents
	// Command runs a POSIX shell script with further NAME=value pairs in its environment.
	Command(ctx context.Context, command Command) (CommandResult, error)
	CallTool(ctx context.Context, name string, args json.RawMessage) (json.RawMessage, error)
	// Complete asks the worker model.
	Complete(ctx context.Context, system, text string) (string, error)
	Emit(block turn.Block)
	Activity(what string)
	// Card returns a card of the thread as it now is, with the person's edits.
	Card(ctx context.Context, id string) (turn.Card, error)
	Sleep(ctx context.Context, wait time.Duration) error
	// Report says that an execution of a step changed state.
	Report(event Event)
}

// Agents opens the sessions of agent steps.
type Agents interface {
	// Turn sends a message in a session, opening it first if the host does not have it.
	// An error is a *Refusal, a *Limit, or else a fault of transport.
	Turn(ctx context.Context, request Request) (Reply, error)
	// Dispose says that a session will not be used again.
	Dispose(session string)
}

// Request is one turn of an agent step.
type Request struct {
	// Session is unique within the run, and the same after a restart.
	Session string
	// History seeds the session when the host has to open one that already had turns.
	History []Exchange
	Step    string
	Path    string
	// Engine and Model are empty for the thread's own.
	Engine, Model string
	ReadOnly      bool
	// Result is the schema of submit_result's arguments, if the step submits one. Asks offers submit_questions.
	Result  Schema
	Asks    bool
	Message string
	Meter   *Meter
}

// Exchange is a turn that has been taken.
type Exchange struct {
	Sent  string `json:"sent"`
	Reply string `json:"reply"`
}

// Reply is what an agent did in a turn.
type Reply struct {
	Text   string
	Calls  []Call
	Tokens int64
	// Engine is the one that took the turn, as people call it.
	Engine string
}

// Call is a call to a tool.
type Call struct {
	Tool string
	Args json.RawMessage
}

// The tools through which an agent step reports.
const (
	SubmitResult    = "submit_result"
	SubmitQuestions = "submit_questions"
)

// The kinds of Refusal.
const (
	ProviderError   = "provider-error"
	ContextExceeded = "context-window-exceeded"
)

// Refusal is a model's provider turning a request down.
type Refusal struct{ Kind, Message string }

func (r *Refusal) Error() string { return "the provider refused (" + r.Kind + "): " + r.Message }

// Limit is a usage limit, which parks the run. LiftsAt is zero when unknown.
type Limit struct {
	Message string
	LiftsAt time.Time
}

func (l *Limit) Error() string { return l.Message }

// Command is a script to run.
type Command struct {
	Step   string
	Script string
	Env    []string
	Meter  *Meter
}

// CommandResult is a command step's result. An exit code other than 0 is an answer, not a failure.
type CommandResult struct {
	ExitCode int    `json:"exitCode"`
	Output   string `json:"output"`
}

// State is where one execution of a step stands.
type State string

// The states that are reported.
const (
	Running State = "running"
	Waiting State = "waiting"
	Done    State = "done"
	Skipped State = "skipped"
	// Excused is an optional step that failed.
	Excused State = "excused"
	Failed  State = "failed"
	Stopped State = "stopped"
)

// Event is news of one execution of a step. Those that were already finished are reported again on each resume.
type Event struct {
	// Step is the step's ID, and Path that with the rounds and items it lies in, as in "review[2]/fix".
	Step, Path string
	State      State
	Cost
	Error string
}

// Cost is what an execution used, over all its attempts.
type Cost struct {
	Engine string        `json:"engine,omitempty"`
	Tokens int64         `json:"tokens,omitempty"`
	Time   time.Duration `json:"time,omitempty"`
}
