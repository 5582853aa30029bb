package desktop

import (
	"context"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"downbeat/backend/conductor"
	"downbeat/backend/store"
	"downbeat/backend/terminal"
	"downbeat/backend/turn"
)

// SetEngineOptions replaces an engine's settings, and checks it with them.
func (a *API) SetEngineOptions(id string, options map[string]string) (turn.Availability, error) {
	return get(a, func(ctx context.Context) (turn.Availability, error) {
		if err := a.app.Conductor.SetEngineOptions(ctx, id, options); err != nil {
			return turn.Availability{}, err
		}
		return a.app.Conductor.CheckEngine(ctx, id, true)
	})
}

// ChooseProgram returns "" if the person cancels.
func (a *API) ChooseProgram() (string, error) {
	return get(a, func(ctx context.Context) (string, error) {
		return runtime.OpenFileDialog(ctx, runtime.OpenDialogOptions{Title: "Choose the program", ShowHiddenFiles: true})
	})
}

// TryEngine takes one real turn.
func (a *API) TryEngine(id string) (conductor.Trial, error) {
	return get(a, func(ctx context.Context) (conductor.Trial, error) { return a.app.Conductor.Try(ctx, id) })
}

// LastTrial is null until the engine has been tried with its present settings.
func (a *API) LastTrial(id string) (*conductor.Trial, error) {
	return get(a, func(ctx context.Context) (*conductor.Trial, error) { return a.app.Conductor.LastTrial(ctx, id) })
}

// AddedAgents lists the commands that the person added.
func (a *API) AddedAgents() ([]turn.AgentCommand, error) {
	return get(a, func(ctx context.Context) ([]turn.AgentCommand, error) { return a.app.Agents.List(ctx) })
}

// AddAgent adds a command that speaks the Agent Client Protocol.
func (a *API) AddAgent(title, commandLine string) (turn.AgentCommand, error) {
	return get(a, func(ctx context.Context) (turn.AgentCommand, error) { return a.app.Agents.Add(ctx, title, commandLine) })
}

// RemoveAgent forgets an added command.
func (a *API) RemoveAgent(id string) error {
	return a.do(func(ctx context.Context) error { return a.app.Agents.Remove(ctx, id) })
}

// ParksWait is true when a thread should ask before going on after a usage limit.
func (a *API) ParksWait() (bool, error) {
	return get(a, func(ctx context.Context) (bool, error) {
		return store.Setting[bool](a.app.Store.Read(ctx), conductor.SettingParksWait)
	})
}

// SetParksWait changes ParksWait.
func (a *API) SetParksWait(wait bool) error {
	return a.do(func(ctx context.Context) error {
		return a.app.Store.Write(ctx, func(tx *store.Tx) error { return tx.SetSetting(conductor.SettingParksWait, wait) })
	})
}

// SetupSteps shows what Install and Sign in would run.
func (a *API) SetupSteps(id string) (turn.SetupSteps, error) {
	return get(a, func(ctx context.Context) (turn.SetupSteps, error) { return a.app.Conductor.SetupSteps(ctx, id) })
}

// StartTerminal runs one of an engine's own set-up commands.
func (a *API) StartTerminal(request terminal.Request) (terminal.Started, error) {
	return get(a, func(ctx context.Context) (terminal.Started, error) { return a.app.Terminals.Start(ctx, request) })
}

// ReadTerminal waits for output past an offset, or for the end. The data is in base64.
func (a *API) ReadTerminal(id string, offset int64) (terminal.Output, error) {
	return get(a, func(ctx context.Context) (terminal.Output, error) { return a.app.Terminals.Read(ctx, id, offset) })
}

// WriteTerminal types into a terminal. Calls run concurrently, so await one before making the next.
func (a *API) WriteTerminal(id, keys string) error {
	return a.do(func(context.Context) error { return a.app.Terminals.Write(id, keys) })
}

// ResizeTerminal tells the command how large its terminal is.
func (a *API) ResizeTerminal(id string, columns, rows int) error {
	return a.do(func(context.Context) error { return a.app.Terminals.Resize(id, columns, rows) })
}

// StopTerminal ends a terminal's command, if it still runs, and forgets the terminal.
func (a *API) StopTerminal(id string) error {
	return a.do(func(context.Context) error { a.app.Terminals.Stop(id); return nil })
}
