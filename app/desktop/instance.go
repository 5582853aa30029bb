package desktop

import (
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"
)

// instance keeps one window per data folder. Wails' own lock is per user, and absent without a session bus.
type instance struct {
	lock    *flock.Flock
	knocks  string
	watcher *fsnotify.Watcher
}

// claim returns nil after asking the window that already has dir to come forward.
func claim(dir string) (*instance, error) {
	own := &instance{lock: flock.New(filepath.Join(dir, "lock")), knocks: filepath.Join(dir, "raise")}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	first, err := own.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(own.knocks, []byte{1}, 0o600); err != nil || !first {
		return nil, err
	}
	if own.watcher, err = fsnotify.NewWatcher(); err != nil {
		return own, nil // Out of watches, the window still works; it only cannot be raised.
	}
	_ = own.watcher.Add(own.knocks)
	return own, nil
}

// onSecondLaunch blocks until release.
func (i *instance) onSecondLaunch(raise func()) {
	if i.watcher == nil {
		return
	}
	for range i.watcher.Events {
		raise()
	}
}

func (i *instance) release() {
	if i.watcher != nil {
		i.watcher.Close()
	}
	i.lock.Close()
}
