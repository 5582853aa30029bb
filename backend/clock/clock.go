// Package clock lets tests move time instead of waiting for it.
package clock

import "time"

// Clock tells the time, in UTC, and runs functions later.
type Clock interface {
	Now() time.Time
	// After runs fn on its own goroutine once wait has passed, unless cancelled first.
	After(wait time.Duration, fn func()) (cancel func())
}

// System is the machine's clock.
type System struct{}

// Now returns the current time in UTC.
func (System) Now() time.Time { return time.Now().UTC() }

// After is time.AfterFunc.
func (System) After(wait time.Duration, fn func()) func() {
	timer := time.AfterFunc(wait, fn)
	return func() { timer.Stop() }
}
