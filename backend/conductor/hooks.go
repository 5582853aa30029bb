package conductor

import (
	"context"
	"log/slog"
	"os"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
)

// Hooks are how the rest of the app takes part in runs. Each list is called in order, and a panic in one is contained.
type Hooks struct {
	// PrepareTurn runs before every turn, and when a thread is warmed. Its error fails the run.
	PrepareTurn []func(ctx context.Context, p *Preparation) error
	// PrepareBrief adds to the brief for an agent that the person runs in a terminal. It must change nothing.
	PrepareBrief []func(ctx context.Context, p *Preparation) error
	RunStarted   []func(ctx context.Context, e RunEvent) error
	// RunEnded sees the outcome just before it is stored, so what it changes is in place when the run reads as ended.
	// It is not called for a run whose process died.
	RunEnded []func(ctx context.Context, e RunEvent) error
	// FollowUp runs after an engine's turn, before its run closes.
	FollowUp    []func(ctx context.Context, f FollowUp) error
	Parked      []func(ctx context.Context, thread Thread) error
	LimitLifted []func(ctx context.Context, thread Thread) error
}

// Preparation collects what a turn is given.
type Preparation struct {
	Thread  Thread
	Project backlog.Project
	// Board and Ticket are nil when the thread has none.
	Board  *backlog.Board
	Ticket *backlog.Ticket
	// RunID is empty while warming up. A hook then returns an error rather than do anything the person would want to see.
	RunID string
	// Emit and Activity report to the run, if there is one.
	Emit     func(turn.Block)
	Activity func(string)
	// Lease goes to any process that the hook starts.
	Lease *os.File

	// Dir starts as the project's folder.
	Dir      string
	ReadDirs []string
	TrustDir bool
	Branch   string
	Remote   string
	// Env holds NAME=value pairs that reach the agent's process and nothing else.
	Env []string
	// Instructions are paragraphs for the system prompt. A change restarts a warm agent, so keep them stable.
	Instructions []string
	// Context are paragraphs for this turn alone.
	Context []string

	step *Thread
}

// ForStep reports whether the turn is for a step of one of Thread's workflows.
func (p *Preparation) ForStep() bool { return p.step != nil }

// RunEvent is a run beginning or ending.
type RunEvent struct {
	Thread Thread
	Run    Run
	// Dir is the working directory, once the turn has been prepared.
	Dir  string
	Emit func(turn.Block)
}

// FollowUp is the chance to add to a run.
type FollowUp struct {
	Call tools.Call
	Note func(text string)
	// Stage is for running a workflow. It is nil after a question, a failure or a stop, and on a ticket's thread,
	// where a question would keep the work from review.
	Stage *Stage
}

// notify calls every hook, and reports each failure without letting it stop the others.
func notify[T any](ctx context.Context, hooks []func(context.Context, T) error, event T, failed func(error)) {
	for _, hook := range hooks {
		if err := fault.Guard(func() error { return hook(ctx, event) }); err != nil {
			failed(err)
		}
	}
}

func logFailure(err error) {
	if err != nil {
		slog.Error("conductor", "error", err)
	}
}
