package desktop

import (
	"context"

	"downbeat/backend/backlog"
	"downbeat/backend/ledger"
	"downbeat/backend/turn"
)

// HistoryPage is newest first. Earlier asks for the next page, and is 0 when there is none.
type HistoryPage struct {
	Events  []backlog.Event `json:"events"`
	Earlier int64           `json:"earlier"`
}

// TicketHistory returns who changed what.
func (a *API) TicketHistory(key string, earlier int64) (HistoryPage, error) {
	return get(a, func(ctx context.Context) (page HistoryPage, err error) {
		if page.Events, err = a.app.Backlog.History(ctx, 0, key, earlier); len(page.Events) == backlog.DetailPage {
			page.Earlier = page.Events[len(page.Events)-1].ID
		}
		return page, err
	})
}

// UndoChange reverts one entry of a ticket's history.
func (a *API) UndoChange(changeID int64) (ledger.Undone, error) {
	return get(a, func(ctx context.Context) (ledger.Undone, error) { return a.app.Ledger.UndoChange(ctx, changeID) })
}

// UndoOwn reverts the person's latest edit.
func (a *API) UndoOwn(projectID int64) (ledger.Undone, error) {
	return get(a, func(ctx context.Context) (ledger.Undone, error) { return a.app.Ledger.UndoOwn(ctx, projectID) })
}

// RedoOwn brings back the edit that UndoOwn reverted.
func (a *API) RedoOwn(projectID int64) (ledger.Undone, error) {
	return get(a, func(ctx context.Context) (ledger.Undone, error) { return a.app.Ledger.RedoOwn(ctx, projectID) })
}

// LedgerRun says whether a run's changes stand, and what an undo of them kept.
func (a *API) LedgerRun(runID string) (ledger.Run, error) {
	return get(a, func(ctx context.Context) (ledger.Run, error) { return a.app.Ledger.Run(ctx, runID) })
}

// LedgerRuns returns a project's latest groups of changes, by anyone.
func (a *API) LedgerRuns(projectID int64) ([]ledger.Run, error) {
	return get(a, func(ctx context.Context) ([]ledger.Run, error) {
		return a.app.Ledger.Runs(ctx, projectID, backlog.DetailPage)
	})
}

// UndoRun reverts a run, keeping what others have changed since.
func (a *API) UndoRun(runID string) (ledger.Undone, error) {
	return get(a, func(ctx context.Context) (ledger.Undone, error) { return a.app.Conductor.Undo(ctx, runID) })
}

// RedoRun undoes UndoRun.
func (a *API) RedoRun(runID string) (ledger.Undone, error) {
	return get(a, func(ctx context.Context) (ledger.Undone, error) { return a.app.Ledger.Redo(ctx, runID) })
}

// RunChanges says what a run created, updated and deleted.
func (a *API) RunChanges(runID string) (turn.Changes, error) {
	return get(a, func(ctx context.Context) (turn.Changes, error) {
		return a.app.Ledger.Summary(a.app.Store.Read(ctx), runID)
	})
}
