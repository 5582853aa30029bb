// Package memo remembers answers that take a process to get.
package memo

import (
	"context"
	"sync"
	"time"
)

// Memo shares one computation per key among its callers. Its zero value is ready.
type Memo[T any] struct {
	mu      sync.Mutex
	entries map[string]*entry[T]
}

type entry[T any] struct {
	ready   chan struct{}
	value   T
	expires time.Time
}

// Get returns the remembered value, or computes one to keep for the time that compute states.
// A caller whose ctx ends leaves at once, while the work goes on for the others: compute must limit its own time.
func (m *Memo[T]) Get(ctx context.Context, key string, refresh bool, compute func(context.Context) (T, time.Duration)) (T, error) {
	m.mu.Lock()
	for other, e := range m.entries {
		if !e.expires.IsZero() && (!time.Now().Before(e.expires) || (refresh && other == key)) {
			delete(m.entries, other)
		}
	}
	e := m.entries[key]
	if e == nil {
		e = &entry[T]{ready: make(chan struct{})}
		if m.entries == nil {
			m.entries = map[string]*entry[T]{}
		}
		m.entries[key] = e
		go func() {
			value, keep := compute(context.WithoutCancel(ctx))
			m.mu.Lock()
			defer m.mu.Unlock()
			e.value, e.expires = value, time.Now().Add(keep)
			close(e.ready)
		}()
	}
	m.mu.Unlock()

	select {
	case <-e.ready:
		return e.value, nil
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

// Forget drops everything, including answers that are still being computed.
func (m *Memo[T]) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(m.entries)
}
