package desktop

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// keepOpen asks the view to put the question when runs are under way. Closing again before it is answered goes
// ahead, so that a view that hangs cannot keep the window open.
func (a *API) keepOpen(ctx context.Context) bool {
	a.memory.notePlace(ctx)
	runs, _ := get(a, func(context.Context) (int, error) { return a.app.Conductor.RunsHere(), nil })
	if runs == 0 || a.quitAsked.Swap(true) {
		return false
	}
	raise(ctx)
	runtime.EventsEmit(ctx, "quit-request", runs)
	return true
}

// AnswerQuit gives the person's answer to the question about quitting.
func (a *API) AnswerQuit(quit bool) error {
	return a.do(func(ctx context.Context) error {
		if a.quitAsked.Store(quit); quit {
			runtime.Quit(ctx)
		}
		return nil
	})
}

// quitOnSignal does not ask: nobody is there to answer when the system logs out or shuts down.
func (a *API) quitOnSignal(ctx context.Context) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	<-signals
	// Wails closes on the same signal. If it has not asked yet, it now will not.
	if a.quitAsked.Swap(true) {
		runtime.Quit(ctx)
	}
}

func raise(ctx context.Context) {
	runtime.Show(ctx)
	runtime.WindowUnminimise(ctx)
}
