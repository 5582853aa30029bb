package desktop

import (
	"context"

	"downbeat/backend/conductor"
	"downbeat/backend/turn"
)

// Engines describes them without looking for their programs.
func (a *API) Engines() ([]conductor.EngineInfo, error) {
	return get(a, func(ctx context.Context) ([]conductor.EngineInfo, error) { return a.app.Conductor.Engines(ctx) })
}

// CheckEngine says whether one is ready, which can take seconds.
func (a *API) CheckEngine(id string, refresh bool) (turn.Availability, error) {
	return get(a, func(ctx context.Context) (turn.Availability, error) {
		return a.app.Conductor.CheckEngine(ctx, id, refresh)
	})
}

// ReadyEngine returns the engine that a new thread would get, or "" when none is ready.
func (a *API) ReadyEngine(purpose string) (string, error) {
	return get(a, func(ctx context.Context) (string, error) {
		return a.app.Conductor.ReadyEngine(ctx, turn.Purpose(purpose), ""), nil
	})
}

// Picks asks an engine for its live lists, such as its models.
func (a *API) Picks(id string, overrides map[string]string) ([]turn.Pick, error) {
	return get(a, func(ctx context.Context) ([]turn.Pick, error) { return a.app.Conductor.Picks(ctx, id, overrides) })
}
