// Package delivery takes a ticket from Start to merged code: its worktree, the commands that the person trusts,
// its diff and its landing.
package delivery

import (
	"context"
	"sync"

	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/git"
	"downbeat/backend/proc"
	"downbeat/backend/store"
)

// Kinds of entry in the change feed.
const (
	FeedAttempt = "attempt" // a ticket's attempts or their changes; carries its key
	FeedSetup   = "setup"   // a board's commands or trust; carries its id
)

// Deps is what delivery works with.
type Deps struct {
	Store      *store.Store
	Backlog    *backlog.Backlog
	Conductor  *conductor.Conductor
	Git        *git.Git
	Supervisor *proc.Supervisor
	// CommandEnv returns the environment for a repository's commands.
	CommandEnv func(context.Context) []string
	// WorktreeEnv, if set, returns what one worktree adds to it.
	WorktreeEnv func(ctx context.Context, dir string) []string
	// AgentConfig lists the files and folders of a repository through which it can make an agent run commands.
	AgentConfig []string
	// Scripts, if set, lists further files in a board's checkout that hold commands, such as workflows.
	Scripts func(ctx context.Context, board backlog.Board) []string
}

// Delivery delivers the tickets of all projects.
type Delivery struct {
	Deps
	life       context.Context
	quit       context.CancelFunc
	background sync.WaitGroup

	mu       sync.Mutex
	readings map[int64]reading
	// distrusted holds, by attempt, the reason last given for switching its agent configuration off.
	distrusted map[int64]string
}

// New also hooks delivery into the conductor's runs.
func New(deps Deps) *Delivery {
	d := &Delivery{Deps: deps, readings: map[int64]reading{}, distrusted: map[int64]string{}}
	d.life, d.quit = context.WithCancel(context.Background())
	hooks := &deps.Conductor.Hooks
	hooks.PrepareTurn = append(hooks.PrepareTurn, d.prepareTurn)
	hooks.RunEnded = append(hooks.RunEnded, d.runEnded)
	return d
}

// Close ends background work. Close the conductor first.
func (d *Delivery) Close() {
	d.quit()
	d.background.Wait()
}

func (d *Delivery) repoBoard(ctx context.Context, boardID int64) (backlog.Board, error) {
	board, err := d.Backlog.Board(ctx, boardID)
	switch {
	case err != nil:
	case board.Repo == "":
		err = fault.New(fault.NotReady, "the board %s has no repository. Run `git init` in the project's folder and open it again, or make the ticket general work", board.Name)
	case !exists(board.Repo):
		err = fault.New(fault.NotFound, "the repository %s is gone. If it was moved, open it in its new place, or run `downbeat init` there", board.Repo)
	}
	return board, err
}
