package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"downbeat/backend/agents"
	"downbeat/backend/profiles"
	"downbeat/backend/secrets"
	"downbeat/backend/turn"
	"downbeat/engines"
)

func (a *App) openEngines(keychain secrets.Keychain) {
	a.Profiles = profiles.New(a.Store, cmp.Or[secrets.Keychain](keychain, secrets.System{}), a.Env, engines.Providers())
	a.Profiles.Changed = a.forgetModelTrials
	a.Agents = agents.New(a.Store)
	a.Engines = engines.New(engines.Deps{
		Supervisor: a.Supervisor, Env: a.Env, Profiles: a.Profiles, Commands: a.addedAgents,
		ModelHooks: func() []turn.ModelHook { return a.ModelHooks },
	})
}

func (a *App) addedAgents() []turn.AgentCommand {
	commands, err := a.Agents.List(context.Background())
	if err != nil {
		slog.Error("could not read the added agents", "error", err)
	}
	return commands
}

func (a *App) forgetModelTrials(ctx context.Context) (err error) {
	for _, engine := range a.Engines.All() {
		if info := engine.Describe(); info.UsesProfiles {
			err = errors.Join(err, a.Conductor.ForgetTrial(ctx, info.ID))
		}
	}
	return err
}
