package desktop

import (
	"context"

	"downbeat/backend/delivery"
	"downbeat/backend/devserver"
)

// RunDev starts the board's dev commands in a ticket's worktree.
func (a *API) RunDev(target delivery.Target) error {
	return a.do(func(ctx context.Context) error { return a.app.DevServers.Run(ctx, target) })
}

// DevState returns their log and address.
func (a *API) DevState(attemptID int64) (devserver.State, error) {
	return get(a, func(context.Context) (devserver.State, error) { return a.app.DevServers.State(attemptID), nil })
}

// StopDev ends them.
func (a *API) StopDev(attemptID int64) error {
	return a.do(func(context.Context) error { a.app.DevServers.Stop(attemptID); return nil })
}

// OpenEditor opens a ticket's worktree in the person's editor.
func (a *API) OpenEditor(target delivery.Target) error {
	return a.do(func(ctx context.Context) error { return a.app.DevServers.OpenEditor(ctx, target) })
}

// OpenTerminal opens the person's terminal in a ticket's worktree.
func (a *API) OpenTerminal(target delivery.Target) error {
	return a.do(func(ctx context.Context) error { return a.app.DevServers.OpenTerminal(ctx, target) })
}
