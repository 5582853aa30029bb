package desktop

import (
	"context"
	"strings"
	"sync"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"downbeat/backend/backlog/exchange"
	"downbeat/backend/fault"
	"downbeat/backend/ledger"
)

// importing holds what was read for the preview, so that exactly that is imported, and gh is asked only once.
type importing struct {
	mu    sync.Mutex
	batch *exchange.Batch
	stop  context.CancelFunc
}

// begin ends any step that is under way, and returns the context of the next one.
func (i *importing) begin(ctx context.Context) context.Context {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.stop != nil {
		i.stop()
	}
	ctx, i.stop = context.WithCancel(ctx)
	return ctx
}

func (i *importing) hold(batch *exchange.Batch) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.batch = batch
}

func (i *importing) held() (*exchange.Batch, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.batch == nil {
		return nil, fault.New(fault.Stale, "choose what to import again")
	}
	return i.batch, nil
}

// ImportSources lists the trackers that are in a project's folder or on this machine.
func (a *API) ImportSources(folder string) ([]exchange.Found, error) {
	return get(a, func(context.Context) ([]exchange.Found, error) { return exchange.Find(folder), nil })
}

// ChooseImportFile shows the system's dialog. It returns "" when that is cancelled.
func (a *API) ChooseImportFile() (string, error) {
	return get(a, func(ctx context.Context) (string, error) {
		return runtime.OpenFileDialog(ctx, runtime.OpenDialogOptions{Title: "Choose a file to import"})
	})
}

// ImportSource is a Path, or else the GitHub repository: OWNER/NAME, or if empty the one checked out in Dir.
type ImportSource struct {
	Path       string `json:"path,omitempty"`
	Repository string `json:"repository,omitempty"`
	Dir        string `json:"dir,omitempty"`
}

// ReadImport reads a source, to preview and then import. It changes nothing.
func (a *API) ReadImport(source ImportSource) error {
	return a.do(func(ctx context.Context) (err error) {
		ctx = a.importing.begin(ctx)
		var batch *exchange.Batch
		if source.Path == "" {
			batch, err = a.app.Exchange.ReadGitHub(ctx, strings.TrimSpace(source.Repository), source.Dir)
		} else if source.Path, err = typedPath(source.Path); err == nil {
			batch, err = exchange.Read(ctx, source.Path)
		}
		if err == nil && ctx.Err() == nil {
			a.importing.hold(batch)
		}
		return err
	})
}

// PreviewImport says what importing the source that was last read would do.
func (a *API) PreviewImport(target exchange.Target) (exchange.Summary, error) {
	return get(a, func(ctx context.Context) (exchange.Summary, error) {
		batch, err := a.importing.held()
		if err != nil {
			return exchange.Summary{}, err
		}
		return a.app.Exchange.Preview(ctx, batch, target)
	})
}

// Import imports the source that was last read, sending "import-progress" with the number of tickets done.
func (a *API) Import(target exchange.Target) (exchange.Summary, error) {
	return get(a, func(ctx context.Context) (exchange.Summary, error) {
		batch, err := a.importing.held()
		if err != nil {
			return exchange.Summary{}, err
		}
		stoppable := a.importing.begin(ctx)
		summary, err := a.app.Exchange.Import(stoppable, ledger.Person(target.ProjectID), batch, target, func(done, _ int) {
			runtime.EventsEmit(ctx, "import-progress", done)
		})
		if err == nil {
			a.importing.hold(nil)
		} else if stoppable.Err() != nil {
			err = fault.New(fault.Refused, "the import was stopped, and nothing was imported")
		}
		return summary, err
	})
}

// StopImport ends the reading or importing that is under way, leaving nothing changed.
func (a *API) StopImport() error {
	return a.do(func(ctx context.Context) error {
		a.importing.begin(ctx)
		return nil
	})
}

// Exported is a file that was written. Path is empty when the person cancelled.
type Exported struct {
	Path    string `json:"path"`
	Tickets int    `json:"tickets"`
}

// Export asks where to save a project's tickets, as "json" or "csv", and writes them there.
func (a *API) Export(projectID int64, format string) (Exported, error) {
	return get(a, func(ctx context.Context) (saved Exported, _ error) {
		project, err := a.app.Backlog.Project(ctx, projectID)
		if err != nil {
			return saved, err
		}
		saved.Path, err = runtime.SaveFileDialog(ctx, runtime.SaveDialogOptions{
			Title: "Export tickets", DefaultFilename: strings.ToLower(project.Prefix) + "-tickets." + format, CanCreateDirectories: true,
		})
		if err == nil && saved.Path != "" {
			saved.Tickets, err = a.app.Exchange.ExportFile(ctx, projectID, format, saved.Path)
		}
		return saved, err
	})
}
