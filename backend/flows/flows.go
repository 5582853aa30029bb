// Package flows runs a project's workflows in its threads: it finds them, keeps their journals and offers them as tools.
package flows

import (
	"context"
	"sync"

	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/ledger"
	"downbeat/backend/proc"
	"downbeat/backend/store"
	"downbeat/backend/tools"
)

// FeedRun entries carry the id of a workflow's run.
const FeedRun = "workflow-run"

// Deps is what workflows work with.
type Deps struct {
	Store      *store.Store
	Ledger     *ledger.Ledger
	Backlog    *backlog.Backlog
	Conductor  *conductor.Conductor
	Tools      *tools.Registry
	Supervisor *proc.Supervisor
	// CommandEnv returns the environment for a project's commands.
	CommandEnv func(context.Context) []string
	// Trusts reports whether the person has trusted this content of a file in a board's repository.
	Trusts func(ctx context.Context, boardID int64, name string, content []byte) (bool, error)
	// Worker asks the worker model one question.
	Worker func(ctx context.Context, system, text string) (string, error)
}

// Flows serves all projects.
type Flows struct {
	Deps

	mu       sync.Mutex
	catalogs map[int64]*catalog
	// driving holds the workflow runs under way here, and steps the agent steps that are taking a turn, by thread.
	driving map[string]bool
	steps   map[string]*stepTurn
}

// New also hooks workflows into the conductor and the tool registry.
func New(deps Deps) *Flows {
	f := &Flows{Deps: deps, catalogs: map[int64]*catalog{}, driving: map[string]bool{}, steps: map[string]*stepTurn{}}
	deps.Conductor.Workflows = f
	hooks := &deps.Conductor.Hooks
	hooks.PrepareTurn = append(hooks.PrepareTurn, f.mentionWorkflows)
	hooks.FollowUp = append(hooks.FollowUp, f.followDependencies)
	f.registerTools()
	return f
}
