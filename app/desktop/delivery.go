package desktop

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"downbeat/backend/backlog"
	"downbeat/backend/delivery"
	"downbeat/backend/fault"
	"downbeat/backend/git"
	"downbeat/backend/ledger"
)

// ChooseFolder shows the system's dialog. It returns "" when that is cancelled.
func (a *API) ChooseFolder() (string, error) {
	return get(a, func(ctx context.Context) (string, error) {
		// GTK would begin in "Recent", where nothing can be chosen on a first run.
		home, _ := os.UserHomeDir()
		return runtime.OpenDirectoryDialog(ctx, runtime.OpenDialogOptions{Title: "Choose a folder", DefaultDirectory: home})
	})
}

// typedPath reads a path as people type or paste it. A window has no current folder for a relative one to start from.
func typedPath(typed string) (string, error) {
	path := strings.Trim(strings.TrimSpace(typed), `"'`)
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
		path = home + path[1:]
	}
	if !filepath.IsAbs(path) {
		return "", fault.New(fault.Invalid, "%q is not a whole path. Type it from the top, or from ~/", typed)
	}
	// GTK's dialog completes a repository's path with this when it is the only folder there.
	if filepath.Base(path) == ".git" {
		path = filepath.Dir(filepath.Clean(path))
	}
	return path, nil
}

// OpenFolder returns a folder's project, creating it if need be.
func (a *API) OpenFolder(request delivery.OpenRequest) (delivery.Opened, error) {
	return get(a, func(ctx context.Context) (_ delivery.Opened, err error) {
		if request.Folder, err = typedPath(request.Folder); err != nil {
			return delivery.Opened{}, err
		}
		return a.app.Delivery.Open(ctx, request)
	})
}

// CreateBoard adds a board that stands for the repository in folder or, when that is empty, for none.
func (a *API) CreateBoard(projectID int64, name, folder string) error {
	return a.do(func(ctx context.Context) (err error) {
		if folder != "" {
			if folder, err = typedPath(folder); err != nil {
				return err
			}
			if folder, err = a.app.Delivery.Repository(ctx, folder); err != nil {
				return err
			}
		}
		return a.app.Backlog.Edit(ctx, ledger.Person(projectID), func(e *backlog.Editor) error {
			_, err := e.CreateBoard(name, folder)
			return err
		})
	})
}

// Setup returns what a board's repository would have run, and whether that is trusted.
func (a *API) Setup(boardID int64) (delivery.Setup, error) {
	return get(a, func(ctx context.Context) (delivery.Setup, error) { return a.app.Delivery.Setup(ctx, boardID) })
}

// Trust agrees to the version of a Setup that the person was shown.
func (a *API) Trust(boardID int64, digest string) error {
	return a.do(func(ctx context.Context) error { return a.app.Delivery.Trust(ctx, boardID, digest) })
}

// SaveCommands keeps a board's commands on this machine or in its repository.
func (a *API) SaveCommands(boardID int64, commands delivery.Commands, inRepository bool) error {
	return a.do(func(ctx context.Context) error {
		return a.app.Delivery.SaveCommands(ctx, boardID, commands, inRepository)
	})
}

// Attempts returns a ticket's attempts, the current one first.
func (a *API) Attempts(key string) ([]delivery.Attempt, error) {
	return get(a, func(ctx context.Context) ([]delivery.Attempt, error) { return a.app.Delivery.Attempts(ctx, 0, key) })
}

// Diff returns what an attempt has changed.
func (a *API) Diff(target delivery.Target) (delivery.Diff, error) {
	return get(a, func(ctx context.Context) (delivery.Diff, error) { return a.app.Delivery.Diff(ctx, target) })
}

// DiffFiles returns a further page of a Diff's files.
func (a *API) DiffFiles(boardID int64, span git.Range, offset int) ([]delivery.File, error) {
	return get(a, func(ctx context.Context) ([]delivery.File, error) {
		return a.app.Delivery.Files(ctx, boardID, span, offset)
	})
}

// DiffLines returns a page of one file's diff.
func (a *API) DiffLines(request delivery.LinesRequest) (delivery.Lines, error) {
	return get(a, func(ctx context.Context) (delivery.Lines, error) { return a.app.Delivery.Lines(ctx, request) })
}

// Start returns as soon as the ticket's run has begun.
func (a *API) Start(request delivery.StartRequest) (delivery.Started, error) {
	return get(a, func(ctx context.Context) (delivery.Started, error) { return a.app.Delivery.Start(ctx, request) })
}

// Merge lands an attempt and makes its ticket done.
func (a *API) Merge(request delivery.MergeRequest) (delivery.Merged, error) {
	return get(a, func(ctx context.Context) (delivery.Merged, error) { return a.app.Delivery.Merge(ctx, request) })
}

// Resolve asks the agent to settle the conflicts that stopped a merge.
func (a *API) Resolve(request delivery.MergeRequest) (delivery.Started, error) {
	return get(a, func(ctx context.Context) (delivery.Started, error) { return a.app.Delivery.Resolve(ctx, request, nil) })
}
