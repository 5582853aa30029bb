package turn

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// Input starts a turn or steers one.
type Input struct {
	// RunID names the run, for hooks.
	RunID string
	// Context is Downbeat's note for this turn: the ticket, focus, cards, a recap. It goes before Text, apart from it.
	Context string
	// Text is the person's words. It reaches the agent byte for byte, and never through argv.
	Text        string
	Attachments []Attachment
	// Unprompted marks the turn that answers Setup.Wake; nothing is sent to the agent.
	Unprompted bool
}

// Attachment is a stored file that goes with an input.
type Attachment struct {
	Media
	Path string
}

// Host is what an engine can do during a turn. It is safe for concurrent use.
type Host interface {
	// SessionStarted reports the id to resume with, as soon as the agent has history worth resuming.
	SessionStarted(id string)
	// Text streams part of a reply.
	Text(delta string)
	// EndText closes the reply being streamed, so that the next Text starts another. Emit does so too.
	EndText()
	// DropText discards the reply being streamed, because the model will start it again.
	DropText()
	// Emit adds a finished block. A tool call is emitted once, when it ends.
	Emit(block Block)
	// Publish stores a file that the agent made and adds it to the transcript.
	Publish(name string, data []byte, caption string) error
	// Activity says in a few words what the agent is doing. Any call on Host also shows that it has not stalled.
	Activity(what string)
	// Usage reports the totals of this turn so far.
	Usage(total Usage)
	// Retrying reports a retry in progress. A series ends by emitting a KindRetry block.
	Retrying(retry Retry)
	// ModeChanged reports that the agent left the mode it was opened in, as it does when a plan is approved.
	ModeChanged(mode Mode)
	// Steered reports that the agent has read a message given to Steer.
	Steered(id string)
	// Permit blocks until the request is decided. Cancelling ctx withdraws it, which is a denial.
	Permit(ctx context.Context, request Permission) Decision
	// Ask puts a question to the person and returns at once. The engine then has the agent end its turn
	// (see AskedReply); the answer is the input of the next one, so it can wait through a restart.
	Ask(question Question)
	// History returns the thread before this turn, oldest first, cut to its latest part when long.
	History(ctx context.Context) ([]Message, error)
	// Tools and CallTool serve engines that run in this process. Others use Setup.Tools.
	Tools() []Tool
	CallTool(ctx context.Context, name string, args json.RawMessage) (json.RawMessage, error)
}

// AskedReply is what a model is told once its question has been put to the person.
const AskedReply = "The question is now in front of the person. End your turn; their answer will be the next message."

// Tool describes one of Downbeat's tools.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// Stop says why a turn ended.
type Stop string

// The ways a turn ends.
const (
	StopEnd       Stop = "end"
	StopAsked     Stop = "asked"
	StopBudget    Stop = "budget"
	StopCancelled Stop = "cancelled"
	StopError     Stop = "error"
)

// Result ends a turn. Err is set exactly when Stop is StopError.
type Result struct {
	Stop Stop
	Err  error
}

// Failed is the result of a turn that ended with err.
func Failed(err error) Result { return Result{Stop: StopError, Err: err} }

// ErrSessionLost means that the agent does not have the session to resume, and that nothing ran.
var ErrSessionLost = errors.New("the agent no longer has this session")

// Failure is an error that an engine can explain.
type Failure struct {
	// Message is one line, naming the cause and the next step.
	Message string
	Details string
	// Need is set when setting the engine up would cure it.
	Need Need
	// Refusal is set when the model's provider turned the request down: "context-window-exceeded", or else "provider-error".
	Refusal string
	// Limited marks a usage or rate limit. LiftsAt is zero unless the agent stated a time.
	Limited bool
	LiftsAt time.Time
}

func (f *Failure) Error() string { return f.Message }

// Usage is what a turn consumed. Input excludes cached tokens.
type Usage struct {
	Tokens Tokens
	// Partial is set when the agent reports only some of the turn's requests.
	Partial bool
	// CostUSD is nil when unknown.
	CostUSD *float64
}

// Tokens are counted by kind because each has its own price.
type Tokens struct {
	Input      int64 `json:"input"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
	Output     int64 `json:"output"`
}

// Plus returns the sum of two counts.
func (t Tokens) Plus(other Tokens) Tokens {
	return Tokens{t.Input + other.Input, t.CacheRead + other.CacheRead, t.CacheWrite + other.CacheWrite, t.Output + other.Output}
}

// Permission is something that the agent wants to do.
type Permission struct {
	Action Action `json:"action" ts_type:"'command'|'edit'|'read'|'search'|'fetch'|'plan'|'app'|'other'"`
	// Tool is the agent's own name for the tool.
	Tool    string `json:"tool"`
	Command string `json:"command,omitempty"`
	// Paths are absolute.
	Paths []string `json:"paths,omitempty"`
	// Diff is a unified diff of an edit.
	Diff string `json:"diff,omitempty"`
	URL  string `json:"url,omitempty"`
	// Detail is the plan, in Markdown, or the arguments of any other tool.
	Detail string `json:"detail,omitempty"`
}

// Declined is the Reason of a denial for which the person gave none.
const Declined = "The person declined this."

// Decision answers a Permission. Its zero value denies.
type Decision struct {
	Allow bool
	// Reason tells the agent why not.
	Reason string
}

// Action classes a tool call, so that rules and views need not know any agent's tool names.
type Action string

// The classes of tool call.
const (
	ActionCommand Action = "command"
	ActionEdit    Action = "edit"
	ActionRead    Action = "read"
	ActionSearch  Action = "search"
	ActionFetch   Action = "fetch"
	ActionPlan    Action = "plan"
	ActionApp     Action = "app" // one of Downbeat's own tools
	ActionOther   Action = "other"
)
