// Package engines holds the only list of engines. No vendor's name appears outside this folder.
package engines

import (
	"context"
	"slices"

	"downbeat/backend/proc"
	"downbeat/backend/turn"
	"downbeat/engines/claudecode"
	"downbeat/engines/internal/agent"
	"downbeat/engines/locate"
	"downbeat/engines/model"
	"downbeat/engines/model/provider"
)

// Deps is what engines need from the app.
type Deps struct {
	Supervisor *proc.Supervisor
	// Env is the whole environment that agents start from. Nothing is read from the process's own.
	Env []string
	// Profiles and ModelHooks serve the built-in model engine, which is left out if Profiles is nil.
	Profiles   turn.Profiles
	ModelHooks func() []turn.ModelHook
}

// Set is every engine. Making one does no I/O.
type Set struct {
	finder  *locate.Finder
	model   *model.Engine
	builtIn []turn.Engine
}

// New builds the engines.
func New(deps Deps) *Set {
	finder := locate.NewFinder(deps.Supervisor, append([]string{}, deps.Env...))
	shared := agent.Deps{Supervisor: deps.Supervisor, Finder: finder, Guarded: RepositoryConfig()}
	s := &Set{finder: finder, model: model.New(deps.Profiles, deps.ModelHooks)}
	s.builtIn = []turn.Engine{claudecode.New(shared)}
	if deps.Profiles != nil {
		s.builtIn = append(s.builtIn, s.model)
	}
	return s
}

// Providers are the kinds of API that a model profile can name.
func Providers() []turn.Provider { return provider.All() }

// Complete asks the worker model one question. With no such model it fails at once, with turn.NeedModel.
func (s *Set) Complete(ctx context.Context, system, text string) (string, error) {
	return s.model.Complete(ctx, system, text)
}

// All returns the engines in the order in which to offer them.
func (s *Set) All() []turn.Engine { return slices.Clone(s.builtIn) }

// LoginPath is the PATH that the person has in a terminal, for running a project's commands.
// The first call asks the login shell, for at most five seconds.
func (s *Set) LoginPath(ctx context.Context) string { return s.finder.Path(ctx) }

// RepositoryConfig lists the files and folders, as slash-separated paths from a repository's root, through which a
// repository can make an agent run commands or skip a question. They take effect only with turn.Setup.TrustDir.
func RepositoryConfig() []string {
	return slices.Concat(claudecode.RepositoryConfig(),
		[]string{".codex", ".pi", ".opencode", "opencode.json", "opencode.jsonc", ".gemini", ".qwen", ".codebuddy"})
}
