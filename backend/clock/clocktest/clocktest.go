// Package clocktest is a clock that moves only when told to.
package clocktest

import (
	"sync"
	"time"
)

// Fake implements clock.Clock.
type Fake struct {
	mu     sync.Mutex
	now    time.Time
	timers map[*timer]struct{}
}

type timer struct {
	due time.Time
	fn  func()
}

// New returns a clock stopped at start.
func New(start time.Time) *Fake { return &Fake{now: start.UTC(), timers: map[*timer]struct{}{}} }

// Now returns the time that the clock was last moved to.
func (f *Fake) Now() time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.now
}

// After runs fn when the clock has been advanced by wait.
func (f *Fake) After(wait time.Duration, fn func()) func() {
	f.mu.Lock()
	entry := &timer{f.now.Add(wait), fn}
	f.timers[entry] = struct{}{}
	f.mu.Unlock()
	f.Advance(0)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.timers, entry)
	}
}

// Advance moves the clock and starts every function that falls due.
func (f *Fake) Advance(by time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.now = f.now.Add(by)
	for entry := range f.timers {
		if !entry.due.After(f.now) {
			delete(f.timers, entry)
			go entry.fn()
		}
	}
}
