// Package library holds what people write for agents to read: a project's rules, playbooks, and its Files.
//
// Every use reads the disk, so a turn never sees a stale copy. Watching only tells windows and hooks when to look.
package library

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/store"
	"downbeat/backend/tools"
)

// Kinds of entry in the change feed.
const (
	FeedLibrary = "library" // anything in a project's .downbeat folder, the person's own playbooks, or a pick
	FeedFiles   = "files"   // a project's documents
)

// Deps is what a library works with.
type Deps struct {
	Store     *store.Store
	Backlog   *backlog.Backlog
	Conductor *conductor.Conductor
	Tools     *tools.Registry
}

// Plugin supplies playbooks, laid out as <id>/SKILL.md.
type Plugin struct {
	Name      string
	Playbooks fs.FS
	// Installed may be nil for one that always is.
	Installed func(context.Context) bool
}

// Library serves all projects.
type Library struct {
	Deps
	// Plugins and RulesChanged are added to while the app is wired. RulesChanged hears of edits made elsewhere
	// only for projects that are followed.
	Plugins      []Plugin
	RulesChanged []func(ctx context.Context, project backlog.Project) error

	// saving makes checking a digest and writing one step.
	saving  sync.Mutex
	mu      sync.Mutex
	watcher *watcher
	// rulesHeard holds, by project, the digest that RulesChanged last knew of.
	rulesHeard map[int64]string
	// indexTold holds, by thread, the session and the index of Files that it was last given.
	indexTold map[string]string
}

// New also registers the library's tools, and hooks it into turns. It reads nothing.
func New(deps Deps) *Library {
	l := &Library{Deps: deps, Plugins: []Plugin{shipped()}, rulesHeard: map[int64]string{}, indexTold: map[string]string{}}
	l.registerTools()
	hooks := &deps.Conductor.Hooks
	hooks.PrepareTurn = append(hooks.PrepareTurn, l.prepareTurn)
	hooks.PrepareBrief = append(hooks.PrepareBrief, l.instruct)
	return l
}

func projectDir(project backlog.Project) string { return filepath.Join(project.Folder, ".downbeat") }

// ownDir is apart from the database so that it can be watched: on macOS a watch opens each file in its folder,
// and closing the database's would drop SQLite's locks.
func (l *Library) ownDir(elements ...string) string {
	return l.Store.Path(append([]string{"library"}, elements...)...)
}

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

func (l *Library) announce(ctx context.Context, kind string, projectID int64) error {
	return l.Store.Write(ctx, func(tx *store.Tx) error {
		tx.Touch(kind, projectID, "")
		return nil
	})
}
