package desktop

import (
	"context"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
)

// API holds the methods that the view calls, one file for each feature. After changing them, run `make bindings`.
type API struct {
	memory *memory

	// opened closes once the fields below are set.
	opened  chan struct{}
	ctx     context.Context
	openErr error
}

// do is the body of every bound method. It waits for the services, and recovers a panic, after which Wails would
// leave the caller waiting for ever.
func (a *API) do(work func(ctx context.Context) error) error {
	<-a.opened
	if a.openErr != nil {
		return a.openErr
	}
	return fault.Guard(func() error { return work(a.ctx) })
}

// get is do for a method with a result.
func get[T any](a *API, work func(ctx context.Context) (T, error)) (result T, err error) {
	err = a.do(func(ctx context.Context) error {
		value, err := work(ctx)
		result = withLists(value)
		return err
	})
	return result, err
}

// formatError puts the code first, because only a string survives the bridge.
func formatError(err error) any { return string(fault.CodeOf(err)) + ": " + err.Error() }

// EventTypes exists so that Wails generates the types of what is sent as events.
func (a *API) EventTypes() (turn.Message, error) {
	return get(a, func(context.Context) (turn.Message, error) { return turn.Message{}, nil })
}
