package conductor

import (
	"context"
	"sync"
	"time"

	"downbeat/backend/store"
	"downbeat/backend/turn"
)

// Kinds of transient event.
const (
	EventDelta    = "delta"
	EventProgress = "progress"
)

// Event is news from a run in this process. It is not stored: a Snapshot catches up on any that were missed.
type Event struct {
	Kind     string `json:"kind" ts_type:"'delta'|'progress'"`
	ThreadID string `json:"threadId"`
	RunID    string `json:"runId"`
	// A delta's Text extends Live.Text when Rev is Live.Rev+1. After a gap in Rev, take a Snapshot.
	Rev      int64     `json:"rev"`
	Text     string    `json:"text,omitempty"`
	Progress *Progress `json:"progress,omitempty"`
}

// Progress is what a run is doing now.
type Progress struct {
	Activity string       `json:"activity"`
	Tokens   *turn.Tokens `json:"tokens,omitempty"`
	Retry    *turn.Retry  `json:"retry,omitempty"`
	// Stalled is set while the agent has been silent for StallAfter.
	Stalled bool `json:"stalled"`
}

type listeners struct {
	mu  sync.RWMutex
	fns map[*func(Event)]struct{}
}

// Listen calls fn with each event, in order for each run. fn must not block or call the conductor.
func (c *Conductor) Listen(fn func(Event)) (cancel func()) {
	l := &c.listeners
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fns == nil {
		l.fns = map[*func(Event)]struct{}{}
	}
	l.fns[&fn] = struct{}{}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.fns, &fn)
	}
}

func (l *listeners) send(event Event) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for fn := range l.fns {
		(*fn)(event)
	}
}

// abandonedCheck is how often a waiter looks whether another process died mid-run, which writes nothing to wake it.
const abandonedCheck = time.Second

// Follow calls step now, and again whenever the thread may have changed, until it returns true.
func (c *Conductor) Follow(ctx context.Context, threadID string, step func() (done bool, err error)) error {
	changed := make(chan struct{}, 1)
	unsubscribe, err := c.store.Subscribe(func(entries []store.Entry) {
		for _, entry := range entries {
			if entry.ID == threadID || entry.ID == "" {
				signal(changed)
			}
		}
	})
	if err != nil {
		return err
	}
	defer unsubscribe()
	defer c.Listen(func(event Event) {
		if event.ThreadID == threadID {
			signal(changed)
		}
	})()
	for {
		if done, err := step(); done || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-time.After(abandonedCheck):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Wait returns a thread's latest run once no run is going on it.
func (c *Conductor) Wait(ctx context.Context, threadID string) (Run, error) {
	var thread Thread
	err := c.Follow(ctx, threadID, func() (_ bool, err error) {
		thread, err = c.Thread(ctx, threadID)
		return !thread.Running, err
	})
	if err != nil || thread.LastRunID == "" {
		return Run{}, err
	}
	return c.Run(ctx, thread.LastRunID)
}

// signal leaves a wake-up in a channel of capacity 1, without blocking.
func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}
