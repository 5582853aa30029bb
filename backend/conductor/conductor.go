// Package conductor owns threads, runs and everything a run leaves behind. An engine only takes one turn at a time.
//
// Whatever the person does to a thread (send, answer, stop) is a write to the database. The one process that drives
// the thread acts on it when the change feed wakes it, so the same code serves the window and any other process.
package conductor

import (
	"context"
	"errors"
	"sync"

	"downbeat/backend/backlog"
	"downbeat/backend/clock"
	"downbeat/backend/ledger"
	"downbeat/backend/media"
	"downbeat/backend/store"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
)

// Kinds of entry in the change feed. Each carries a thread's id.
const (
	FeedThread   = "thread"          // its title, settings, archive or park
	FeedRun      = "run"             // a run began, or was asked to stop
	FeedMessage  = "message"         // its transcript grew
	FeedProgress = "progress"        // what a run is doing, at most once a second
	FeedDraft    = "draft"           // its streamed text was saved, as often
	FeedCard     = "card"            // a card was shown or changed
	FeedPending  = "pending"         // its questions
	FeedQueue    = "queue"           // its unread messages
	FeedMode     = "permission-mode" // its permission mode
	FeedDone     = "done"            // a run ended
	feedWanted   = "wanted"          // another process wants to drive it
)

// SessionVariable holds the thread's id in every process started for an agent.
const SessionVariable = "DOWNBEAT_SESSION"

// ToolServer lets agent programs reach the tool registry.
type ToolServer interface {
	// Admit returns an endpoint whose calls are made as whoever caller names at that moment.
	Admit(caller func() (tools.Call, error)) (endpoint turn.Endpoint, revoke func(), err error)
}

// Deps is what a conductor works with.
type Deps struct {
	Store      *store.Store
	Ledger     *ledger.Ledger
	Backlog    *backlog.Backlog
	Tools      *tools.Registry
	ToolServer ToolServer
	Media      *media.Store
	// Engines lists them in order of preference.
	Engines func() []turn.Engine
	// Worker, if set, asks the worker model one question.
	Worker func(ctx context.Context, system, text string) (string, error)
}

// Conductor runs turns on threads.
type Conductor struct {
	// Hooks are added while the app is wired, before any run.
	Hooks Hooks
	// Workflows is set with them.
	Workflows Workflows

	deps  Deps
	store *store.Store
	clock clock.Clock
	// life ends when the conductor closes; workers counts the goroutines that must finish then.
	life    context.Context
	quit    context.CancelCauseFunc
	workers sync.WaitGroup

	mu          sync.Mutex
	seats       map[string]*seat
	unsubscribe func()

	listeners listeners
}

var errQuit = errors.New("Downbeat is closing")

// New also registers the tools that work on threads.
func New(deps Deps) *Conductor {
	c := &Conductor{deps: deps, store: deps.Store, clock: deps.Store.Clock, seats: map[string]*seat{}}
	c.life, c.quit = context.WithCancelCause(context.Background())
	c.registerTools(deps.Tools)
	return c
}

// Close interrupts this process's runs, and returns when their agents have ended.
func (c *Conductor) Close() {
	c.mu.Lock()
	c.quit(errQuit)
	c.mu.Unlock()
	c.workers.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unsubscribe != nil {
		c.unsubscribe()
	}
}

// RunsHere counts the runs that closing would interrupt.
func (c *Conductor) RunsHere() (count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, seat := range c.seats {
		if seat.active.Load() != nil {
			count++
		}
	}
	return count
}
