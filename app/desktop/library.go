package desktop

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"strconv"

	"github.com/pkg/browser"

	"downbeat/backend/fault"
	"downbeat/backend/library"
)

// followed is get for a read that a change on disk must refresh. Watching starts here, to keep it out of start-up.
func followed[T any](a *API, projectID int64, read func(context.Context, int64) (T, error)) (T, error) {
	return get(a, func(ctx context.Context) (T, error) {
		if err := a.app.Library.Follow(ctx, projectID); err != nil {
			slog.Warn("changes on disk will show only when the window regains focus", "error", err)
		}
		return read(ctx, projectID)
	})
}

// Rules returns a project's rules file.
func (a *API) Rules(projectID int64) (library.Text, error) {
	return followed(a, projectID, func(ctx context.Context, id int64) (library.Text, error) { return a.app.Library.Rules(ctx, id) })
}

// SaveRules replaces the version with this digest.
func (a *API) SaveRules(projectID int64, text, replaces string) error {
	return a.do(func(ctx context.Context) error { return a.app.Library.SaveRules(ctx, projectID, text, replaces) })
}

// Playbooks returns a project's playbooks, with what they shadow and those that are broken.
func (a *API) Playbooks(projectID int64) (library.Shelf, error) {
	return followed(a, projectID, func(ctx context.Context, id int64) (library.Shelf, error) { return a.app.Library.Playbooks(ctx, id) })
}

// PickPlaybook chooses which source's version of a playbook a project uses.
func (a *API) PickPlaybook(projectID int64, id, source string) error {
	return a.do(func(ctx context.Context) error { return a.app.Library.Pick(ctx, projectID, id, source) })
}

// PlaybookText returns a playbook's file as it is written.
func (a *API) PlaybookText(projectID int64, origin library.Origin) (library.Text, error) {
	return get(a, func(ctx context.Context) (library.Text, error) {
		return a.app.Library.PlaybookText(ctx, projectID, origin)
	})
}

// SavePlaybook replaces the version with this digest or, with no folder, makes a new playbook.
func (a *API) SavePlaybook(projectID int64, origin library.Origin, text, replaces string) error {
	return a.do(func(ctx context.Context) error {
		return a.app.Library.SavePlaybook(ctx, projectID, origin, text, replaces)
	})
}

// Documents lists a project's Files.
func (a *API) Documents(projectID int64) (library.Index, error) {
	return followed(a, projectID, func(ctx context.Context, id int64) (library.Index, error) { return a.app.Library.Files(ctx, id) })
}

// ReadDocument returns a document that is text.
func (a *API) ReadDocument(projectID int64, path string) (library.Text, error) {
	return get(a, func(ctx context.Context) (library.Text, error) {
		return a.app.Library.ReadDocument(ctx, projectID, path)
	})
}

// SaveDocument replaces the version with this digest or, with none, makes a new document.
func (a *API) SaveDocument(projectID int64, path, text, replaces string) error {
	return a.do(func(ctx context.Context) error {
		_, err := a.app.Library.WriteDocument(ctx, projectID, path, []byte(text), replaces)
		return err
	})
}

// AddDocument copies a file into Files, unless its name is taken.
func (a *API) AddDocument(projectID int64, upload Upload) error {
	return a.SaveDocument(projectID, upload.Name, string(upload.Data), "")
}

// RemoveDocument returns where the document is kept instead.
func (a *API) RemoveDocument(projectID int64, path string) (string, error) {
	return get(a, func(ctx context.Context) (string, error) { return a.app.Library.RemoveDocument(ctx, projectID, path) })
}

// OpenFilesFolder shows a project's Files in the system's file manager.
func (a *API) OpenFilesFolder(projectID int64) error {
	return a.do(func(ctx context.Context) error {
		index, err := a.app.Library.Files(ctx, projectID)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(index.Dir, 0o700); err != nil {
			return err
		}
		if err := browser.OpenFile(index.Dir); err != nil {
			return fault.New(fault.NotReady, "no file manager could be started (%w). The folder is %s", err, index.Dir)
		}
		return nil
	})
}

// serveDocument answers /files/PROJECT/PATH with a picture from Files.
func (a *API) serveDocument(w http.ResponseWriter, r *http.Request) {
	projectID, _ := strconv.ParseInt(r.PathValue("project"), 10, 64)
	err := a.do(func(ctx context.Context) error {
		picture, mediaType, err := a.app.Library.ReadImage(ctx, projectID, r.PathValue("path"))
		if err == nil {
			writePicture(w, picture, mediaType)
		}
		return err
	})
	if err != nil {
		http.NotFound(w, r)
	}
}
