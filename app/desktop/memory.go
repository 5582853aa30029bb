package desktop

import (
	"encoding/json"
	"log/slog"
	"maps"
	"os"
	"sync"
	"time"
)

// memory is what the window remembers between launches. It is a file of its own because the size is needed before
// the database is open.
type memory struct {
	path string

	mu     sync.Mutex
	state  remembered
	saving *time.Timer
}

type remembered struct {
	Place *place `json:"place,omitempty"`
	// Preferences belong to the view: theme, layout, unsent drafts.
	Preferences map[string]string `json:"preferences"`
}

// recall starts afresh when the file is missing or unreadable.
func recall(path string) *memory {
	m := &memory{path: path}
	if data, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(data, &m.state)
	}
	if m.state.Preferences == nil {
		m.state.Preferences = map[string]string{}
	}
	return m
}

func (m *memory) read() remembered {
	m.mu.Lock()
	defer m.mu.Unlock()
	return remembered{m.state.Place, maps.Clone(m.state.Preferences)}
}

// change saves a moment later, so that typing a draft does not write at every key.
func (m *memory) change(edit func(*remembered)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit(&m.state)
	if m.saving == nil {
		m.saving = time.AfterFunc(time.Second, m.flush)
	}
}

func (m *memory) flush() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.saving == nil {
		return
	}
	m.saving.Stop()
	m.saving = nil
	data, _ := json.Marshal(m.state)
	err := os.WriteFile(m.path+".new", data, 0o600)
	if err == nil {
		err = os.Rename(m.path+".new", m.path)
	}
	if err != nil {
		slog.Warn("the window's preferences were not saved", "error", err)
	}
}

// Preferences returns all that Remember was given.
func (a *API) Preferences() map[string]string { return a.memory.read().Preferences }

// Remember keeps the view's preferences. An empty value forgets its key.
func (a *API) Remember(preferences map[string]string) {
	a.memory.change(func(state *remembered) {
		maps.Copy(state.Preferences, preferences)
		maps.DeleteFunc(state.Preferences, func(_, value string) bool { return value == "" })
	})
}

// DesktopIsDark reports a dark style that the web view cannot see for itself.
func (a *API) DesktopIsDark() bool { return a.dark.Load() }
