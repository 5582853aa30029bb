// Package fault gives errors a code that callers branch on and a message that a person or a model can act on.
package fault

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Code names a kind of failure.
type Code string

// The kinds of failure that the window, the command line and tools tell apart.
const (
	Invalid   Code = "invalid"   // the input is wrong
	NotFound  Code = "not-found" // the thing named does not exist
	Stale     Code = "stale"     // the caller acted on something that has since changed
	Refused   Code = "refused"   // the caller may not do this
	Busy      Code = "busy"      // someone else holds it; try later
	Conflict  Code = "conflict"  // two pieces of work collide
	Confirm   Code = "confirm"   // possible once the person agrees
	Untrusted Code = "untrusted" // the repository's commands need the person's trust
	NotReady  Code = "not-ready" // an engine or program needs setting up
	Internal  Code = "internal"  // anything without a code
)

// Error is a failure whose message names the cause and, where there is one, the next step.
type Error struct {
	Code Code
	err  error
}

// New formats like fmt.Errorf, so %w keeps the cause.
func New(code Code, format string, args ...any) error {
	return &Error{Code: code, err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.err.Error() }
func (e *Error) Unwrap() error { return e.err }

// CodeOf returns the outermost code in err's chain, or "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return Internal
}

// Guard runs fn and turns a panic into an error, so that one broken part cannot stop the app.
func Guard(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
			err = New(Internal, "internal error: %v", cause)
		}
	}()
	return fn()
}
