package desktop

import (
	"context"

	"downbeat/backend/profiles"
	"downbeat/backend/turn"
)

// Providers lists the kinds of API that a model can use.
func (a *API) Providers() ([]turn.Provider, error) {
	return get(a, func(context.Context) ([]turn.Provider, error) { return a.app.Profiles.Providers(), nil })
}

// Models lists the profiles. No method returns a key.
func (a *API) Models() ([]turn.Profile, error) {
	return get(a, func(ctx context.Context) ([]turn.Profile, error) { return a.app.Profiles.List(ctx) })
}

// SaveModel changes the profile with that name, or with "" adds one.
func (a *API) SaveModel(name string, draft profiles.Draft) (turn.Profile, error) {
	return get(a, func(ctx context.Context) (turn.Profile, error) {
		if name == "" {
			return a.app.Profiles.Add(ctx, draft)
		}
		return a.app.Profiles.Update(ctx, name, draft)
	})
}

// RemoveModel also removes its key from the keychain.
func (a *API) RemoveModel(name string) error {
	return a.do(func(ctx context.Context) error { return a.app.Profiles.Remove(ctx, name) })
}

// AssignModel gives a profile the role "conversation" or "worker".
func (a *API) AssignModel(role, name string) error {
	return a.do(func(ctx context.Context) error { return a.app.Profiles.Assign(ctx, role, name) })
}
