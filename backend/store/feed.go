package store

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"
)

const (
	feedLength = 10_000
	// Past this many ids of one kind in a transaction, one entry with no id stands for the rest.
	idsPerKind = 100
)

// Reset is the kind of entry that tells a subscriber it has missed some, and should read everything again.
const Reset = "reset"

// Entry says that something changed, not how: subscribers read the new state. An empty ID means many.
type Entry struct {
	Seq       int64  `json:"-"`
	Kind      string `json:"kind"`
	ProjectID int64  `json:"projectId"`
	ID        string `json:"id"`
}

type touched struct {
	entries []Entry
	perKind map[string]int
}

// Touch adds an entry to the change feed when the transaction commits.
func (tx *Tx) Touch(kind string, projectID int64, id string) {
	t := &tx.touched
	if t.perKind[kind] >= idsPerKind {
		id = ""
	}
	entry := Entry{Kind: kind, ProjectID: projectID, ID: id}
	if slices.Contains(t.entries, entry) {
		return
	}
	if t.perKind == nil {
		t.perKind = map[string]int{}
	}
	t.perKind[kind]++
	t.entries = append(t.entries, entry)
}

func (tx *Tx) appendFeed() error {
	for _, entry := range tx.touched.entries {
		if err := tx.Exec("INSERT INTO feed (kind, project_id, id) VALUES (?, ?, ?)", entry.Kind, entry.ProjectID, entry.ID).Error; err != nil {
			return err
		}
	}
	return tx.Exec("DELETE FROM feed WHERE seq <= last_insert_rowid() - ?", feedLength).Error
}

type feed struct {
	mu          sync.Mutex
	subscribers map[*func([]Entry)]struct{}
	watcher     *fsnotify.Watcher
	wake        chan struct{}
	stopped     chan struct{}
}

// Subscribe calls fn, in order and from one goroutine, with what any process commits from now on. fn must not block.
func (s *Store) Subscribe(fn func([]Entry)) (cancel func(), err error) {
	f := &s.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.watcher == nil {
		if err := s.startFeed(); err != nil {
			return nil, err
		}
	}
	f.subscribers[&fn] = struct{}{}
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.subscribers, &fn)
	}, nil
}

func (s *Store) startFeed() error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	var last int64
	if err = watcher.Add(s.Path("signal")); err == nil {
		err = s.reader.Raw("SELECT coalesce(max(seq), 0) FROM feed").Scan(&last).Error
	}
	if err != nil {
		_ = watcher.Close()
		return err
	}
	f := &s.feed
	f.watcher, f.subscribers = watcher, map[*func([]Entry)]struct{}{}
	f.wake, f.stopped = make(chan struct{}, 1), make(chan struct{})
	// A write that signalled just before the watch began may commit after the query above.
	go s.follow(last, true)
	return nil
}

func (s *Store) follow(last int64, signalled bool) {
	f := &s.feed
	defer close(f.stopped)
	writers := flock.New(s.writeLock.Path())
	for open := true; open; {
		// The signal comes before its commit; passing through the lock waits for that commit.
		if signalled && writers.RLock() == nil {
			_ = writers.Unlock()
		}
		last = s.deliver(last)
		select {
		case <-f.wake:
			signalled = false
		case _, open = <-f.watcher.Events:
			signalled = true
		case _, open = <-f.watcher.Errors:
			signalled = true
		}
	}
}

func (s *Store) deliver(after int64) (last int64) {
	var entries []Entry
	if err := s.Read(context.Background()).Raw("SELECT * FROM feed WHERE seq > ? ORDER BY seq", after).Scan(&entries).Error; err != nil {
		slog.Error("reading the change feed", "error", err)
	}
	if len(entries) == 0 {
		return after
	}
	last = entries[len(entries)-1].Seq
	if entries[0].Seq != after+1 {
		entries = []Entry{{Kind: Reset}}
	}
	s.feed.mu.Lock()
	subscribers := slices.Collect(maps.Keys(s.feed.subscribers))
	s.feed.mu.Unlock()
	for _, fn := range subscribers {
		(*fn)(entries)
	}
	return last
}

func (f *feed) wakeUp() {
	f.mu.Lock()
	defer f.mu.Unlock()
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func (f *feed) stop() {
	f.mu.Lock()
	watcher := f.watcher
	f.mu.Unlock()
	if watcher != nil {
		_ = watcher.Close()
		<-f.stopped
	}
}
