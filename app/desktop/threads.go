package desktop

import (
	"context"

	"downbeat/backend/conductor"
	"downbeat/backend/grants"
	"downbeat/backend/turn"
)

// Threads lists or searches a project's threads.
func (a *API) Threads(query conductor.ThreadQuery) ([]conductor.Thread, error) {
	return get(a, func(ctx context.Context) ([]conductor.Thread, error) { return a.app.Conductor.Threads(ctx, query) })
}

// CardThreads returns the threads whose state the board's cards show.
func (a *API) CardThreads(projectID int64) ([]conductor.Thread, error) {
	return get(a, func(ctx context.Context) ([]conductor.Thread, error) {
		return a.app.Conductor.CardThreads(ctx, projectID)
	})
}

// ActiveThreads returns those, in any project, that are running, parked or waiting for the person.
func (a *API) ActiveThreads() ([]conductor.Thread, error) {
	return get(a, func(ctx context.Context) ([]conductor.Thread, error) { return a.app.Conductor.ActiveThreads(ctx) })
}

// Snapshot reads a page of a thread, with all that is going on in it.
func (a *API) Snapshot(window conductor.Window) (conductor.Snapshot, error) {
	a.shown.Store(window.ThreadID)
	return get(a, func(ctx context.Context) (conductor.Snapshot, error) { return a.app.Conductor.Snapshot(ctx, window) })
}

// CreateThread makes a thread, which is listed once it has a message.
func (a *API) CreateThread(spec conductor.NewThread) (conductor.Thread, error) {
	spec.OrMenu = true
	return get(a, func(ctx context.Context) (conductor.Thread, error) { return a.app.Conductor.CreateThread(ctx, spec) })
}

// UpdateThread renames, archives or configures a thread.
func (a *API) UpdateThread(threadID string, patch conductor.ThreadPatch) (conductor.Thread, error) {
	return get(a, func(ctx context.Context) (conductor.Thread, error) {
		return a.app.Conductor.UpdateThread(ctx, threadID, patch)
	})
}

// Warm starts a thread's agent while the person types.
func (a *API) Warm(threadID string) error {
	return a.do(func(ctx context.Context) error { return a.app.Conductor.Warm(ctx, threadID) })
}

// Send starts a run, or steers the one that is going.
func (a *API) Send(message conductor.Message) (conductor.Sent, error) {
	return get(a, func(ctx context.Context) (conductor.Sent, error) { return a.app.Conductor.Send(ctx, message) })
}

// Answer replies to a question or a permission request.
func (a *API) Answer(answer conductor.Answer) (conductor.Sent, error) {
	return get(a, func(ctx context.Context) (conductor.Sent, error) { return a.app.Conductor.Answer(ctx, answer) })
}

// Stop returns once the run has ended.
func (a *API) Stop(threadID string) (conductor.Run, error) {
	return get(a, func(ctx context.Context) (conductor.Run, error) { return a.app.Conductor.Stop(ctx, threadID) })
}

// Continue picks up a stopped, interrupted or parked thread, on another engine if one is named.
func (a *API) Continue(threadID, engine string) (conductor.Sent, error) {
	return get(a, func(ctx context.Context) (conductor.Sent, error) {
		return a.app.Conductor.Continue(ctx, threadID, engine)
	})
}

// RetryWith sends the last message again on a ready engine other than except.
func (a *API) RetryWith(threadID, except string) (conductor.Sent, error) {
	return get(a, func(ctx context.Context) (conductor.Sent, error) {
		return a.app.Conductor.RetryWith(ctx, threadID, except)
	})
}

// EditQueued changes a queued message, or removes it when text is empty.
func (a *API) EditQueued(threadID, id, text string) error {
	return a.do(func(ctx context.Context) error { return a.app.Conductor.EditQueued(ctx, threadID, id, text) })
}

// EditCard stores the person's edit of the version that they saw.
func (a *API) EditCard(threadID string, card turn.Card) (turn.Card, error) {
	return get(a, func(ctx context.Context) (turn.Card, error) { return a.app.Conductor.EditCard(ctx, threadID, card) })
}

// Grants lists what agents may do in a project without asking.
func (a *API) Grants(projectID int64) ([]grants.Grant, error) {
	return get(a, func(ctx context.Context) ([]grants.Grant, error) { return grants.List(ctx, a.app.Store, projectID) })
}

// RevokeGrant makes the next such request ask again.
func (a *API) RevokeGrant(projectID, id int64) error {
	return a.do(func(ctx context.Context) error { return grants.Revoke(ctx, a.app.Store, projectID, id) })
}
