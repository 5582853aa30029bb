package desktop

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"downbeat/app"
	"downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/store"
)

// API holds the methods that the view calls, one file for each feature. After changing them, run `make bindings`.
type API struct {
	memory    *memory
	quitAsked atomic.Bool
	dark      atomic.Bool
	importing importing
	// shown is the id of the thread that the view read last. No other's text is streamed to it.
	shown atomic.Value

	// opened closes once the fields below are set.
	opened  chan struct{}
	ctx     context.Context
	app     *app.App
	openErr error
}

// open keeps a failure for the view to show: every call then returns it.
func (a *API) open(ctx context.Context, home string) {
	defer close(a.opened)
	a.ctx = ctx
	a.openErr = fault.Guard(func() (err error) {
		if a.app, err = app.Open(ctx, app.Options{Home: home, Desktop: true}); err != nil {
			return err
		}
		news := newPump()
		go news.run(ctx, func(batch json.RawMessage) { runtime.EventsEmit(ctx, "batch", batch) })
		go followColourScheme(ctx, func(dark bool) {
			a.dark.Store(dark)
			news.changed([]store.Entry{{Kind: "colour-scheme"}})
		})
		a.app.Conductor.Listen(func(event conductor.Event) {
			if a.shown.Load() == event.ThreadID {
				news.happened(event)
			}
		})
		if _, err = a.app.Store.Subscribe(news.changed); err != nil {
			return err
		}
		return a.app.Conductor.Tend()
	})
}

// close returns when every process that the app started has ended.
func (a *API) close() error {
	if <-a.opened; a.app == nil {
		return nil
	}
	return a.app.Close()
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
