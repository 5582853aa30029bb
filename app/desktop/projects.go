package desktop

import (
	"context"

	"downbeat/backend/backlog"
	"downbeat/backend/ledger"
)

// Projects returns every project with its boards.
func (a *API) Projects() ([]backlog.Project, error) {
	return get(a, func(ctx context.Context) ([]backlog.Project, error) { return a.app.Backlog.Projects(ctx) })
}

// RenameProject keeps the key prefix.
func (a *API) RenameProject(projectID int64, name string) error {
	return a.do(func(ctx context.Context) error { return a.app.Backlog.RenameProject(ctx, projectID, name) })
}

// RenameBoard changes a board's name.
func (a *API) RenameBoard(projectID, boardID int64, name string) error {
	return a.edit(projectID, func(e *backlog.Editor) error { return e.RenameBoard(boardID, name) })
}

// RemoveBoard takes an empty board away.
func (a *API) RemoveBoard(projectID, boardID int64) error {
	return a.edit(projectID, func(e *backlog.Editor) error { return e.RemoveBoard(boardID) })
}

// Views returns a project's saved views.
func (a *API) Views(projectID int64) ([]backlog.View, error) {
	return get(a, func(ctx context.Context) ([]backlog.View, error) { return a.app.Backlog.Views(ctx, projectID) })
}

// SaveView creates a view, or replaces the one with its id.
func (a *API) SaveView(view backlog.View) (backlog.View, error) {
	return get(a, func(ctx context.Context) (backlog.View, error) { return a.app.Backlog.SaveView(ctx, view) })
}

// DeleteView leaves the view's tickets alone.
func (a *API) DeleteView(projectID, viewID int64) error {
	return a.do(func(ctx context.Context) error { return a.app.Backlog.DeleteView(ctx, projectID, viewID) })
}

func (a *API) edit(projectID int64, change func(*backlog.Editor) error) error {
	return a.do(func(ctx context.Context) error { return a.app.Backlog.Edit(ctx, ledger.Person(projectID), change) })
}
