package library

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"downbeat/backend/backlog"
)

const (
	// settle gathers the several events of one save, or of a git checkout, into one announcement.
	settle = 50 * time.Millisecond
	// Bounds on the folders watched below one root. Depth also ends a loop of links.
	maxWatched, maxDepth = 500, 6
)

// tree is a folder that may or may not exist, and what to announce when something in it changes.
type tree struct {
	dir     string
	kind    string
	project backlog.Project
}

type watcher struct {
	*fsnotify.Watcher
	stopped chan struct{}
	mu      sync.Mutex
	trees   []tree
}

// Follow has changes on disk to a project's library announced in the change feed, from now until Close.
func (l *Library) Follow(ctx context.Context, projectID int64) error {
	project, err := l.Backlog.Project(ctx, projectID)
	if err != nil {
		return err
	}
	w, err := l.startWatching()
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range []tree{
		{projectDir(project), FeedLibrary, project}, {l.filesDir(project), FeedFiles, project}, {l.ownDir("playbooks"), FeedLibrary, backlog.Project{}},
	} {
		if slices.ContainsFunc(w.trees, func(other tree) bool { return other.dir == t.dir }) {
			continue
		}
		if w.trees = append(w.trees, t); t.dir == projectDir(project) {
			l.hearRules(project)
		}
		w.watch(t)
	}
	return nil
}

func (l *Library) startWatching() (*watcher, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.watcher != nil {
		return l.watcher, nil
	}
	if err := os.MkdirAll(l.ownDir("files"), 0o700); err != nil {
		return nil, err
	}
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	l.watcher = &watcher{Watcher: events, stopped: make(chan struct{})}
	go l.relay(l.watcher)
	return l.watcher, nil
}

// Close stops watching.
func (l *Library) Close() {
	l.mu.Lock()
	w := l.watcher
	l.mu.Unlock()
	if w != nil {
		_ = w.Close()
		<-w.stopped
	}
}

// watch covers folders, never files, so that a save by rename is seen. The parent shows the tree itself come and go.
func (w *watcher) watch(t tree) {
	_ = w.Add(filepath.Dir(t.dir))
	level, room := []string{t.dir}, maxWatched
	for range maxDepth {
		var below []string
		for _, dir := range level {
			if room--; room < 0 || w.Add(dir) != nil {
				continue
			}
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				path := filepath.Join(dir, entry.Name())
				// A link is watched whatever it leads to, since its target changes without an event here.
				if (entry.IsDir() || entry.Type()&os.ModeSymlink != 0) && !strings.HasPrefix(entry.Name(), ".") {
					below = append(below, path)
				}
			}
		}
		level = below
	}
}

func (l *Library) relay(w *watcher) {
	defer close(w.stopped)
	changed := map[string]tree{}
	var settled <-chan time.Time
	for {
		var path string
		select {
		case event, open := <-w.Events:
			if path = event.Name; !open {
				return
			}
			if event.Op == fsnotify.Chmod {
				continue
			}
		case _, open := <-w.Errors:
			// Events were dropped, so anything may have changed.
			if !open {
				return
			}
		case <-settled:
			l.flush(w, changed)
			changed, settled = map[string]tree{}, nil
			continue
		}
		w.mu.Lock()
		for _, t := range w.trees {
			if path == "" || strings.HasPrefix(path+string(filepath.Separator), t.dir+string(filepath.Separator)) {
				changed[t.dir] = t
			}
		}
		w.mu.Unlock()
		if settled == nil && len(changed) > 0 {
			settled = time.After(settle)
		}
	}
}

// flush watches new folders before it announces, so that whatever it missed in them is there for readers to find.
func (l *Library) flush(w *watcher, changed map[string]tree) {
	ctx := context.Background()
	for _, t := range changed {
		if w.watch(t); t.dir == projectDir(t.project) {
			l.noticeRules(ctx, t.project)
		}
		if err := l.announce(ctx, t.kind, t.project.ID); err != nil {
			slog.Error("announcing a change on disk", "error", err)
		}
	}
}
