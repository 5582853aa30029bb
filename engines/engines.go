// Package engines holds the only list of engines. No vendor's name appears outside this folder.
package engines

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"downbeat/backend/proc"
	"downbeat/backend/turn"
	"downbeat/engines/acp"
	"downbeat/engines/claudecode"
	"downbeat/engines/codex"
	"downbeat/engines/internal/agent"
	"downbeat/engines/locate"
	"downbeat/engines/menu"
	"downbeat/engines/model"
	"downbeat/engines/model/provider"
	"downbeat/engines/pi"
)

// Deps is what engines need from the app.
type Deps struct {
	Supervisor *proc.Supervisor
	// Env is the whole environment that agents start from. Nothing is read from the process's own.
	Env []string
	// Profiles and ModelHooks serve the built-in model engine, which is left out if Profiles is nil.
	Profiles   turn.Profiles
	ModelHooks func() []turn.ModelHook
	// Commands, if set, returns the agents that the person has added.
	Commands func() []turn.AgentCommand
}

// Set is every engine. Making one does no I/O.
type Set struct {
	model    *model.Engine
	builtIn  []turn.Engine
	shared   agent.Deps
	commands func() []turn.AgentCommand

	mu sync.Mutex
	// added keeps each command's engine, and so what it has found out, for as long as the command is unchanged.
	added map[string]turn.Engine
}

// New builds the engines.
func New(deps Deps) *Set {
	finder := locate.NewFinder(deps.Supervisor, append([]string{}, deps.Env...))
	shared := agent.Deps{Supervisor: deps.Supervisor, Finder: finder, Guarded: RepositoryConfig()}
	s := &Set{shared: shared, commands: deps.Commands, model: model.New(deps.Profiles, deps.ModelHooks)}
	s.builtIn = []turn.Engine{claudecode.New(shared), codex.New(shared), pi.New(shared)}
	for _, row := range acp.Rows() {
		s.builtIn = append(s.builtIn, acp.New(shared, row))
	}
	if deps.Profiles != nil {
		s.builtIn = append(s.builtIn, s.model)
	}
	s.builtIn = append(s.builtIn, menu.Engine{})
	return s
}

// Providers are the kinds of API that a model profile can name.
func Providers() []turn.Provider { return provider.All() }

// Complete asks the worker model one question. With no such model it fails at once, with turn.NeedModel.
func (s *Set) Complete(ctx context.Context, system, text string) (string, error) {
	return s.model.Complete(ctx, system, text)
}

// All returns the engines in the order in which to offer them.
func (s *Set) All() []turn.Engine {
	all := slices.Clone(s.builtIn)
	if s.commands == nil {
		return all
	}
	commands := s.commands()
	s.mu.Lock()
	defer s.mu.Unlock()
	current := map[string]turn.Engine{}
	for _, command := range commands {
		key := fmt.Sprintf("%q", command)
		if current[key] = s.added[key]; current[key] == nil {
			current[key] = acp.New(s.shared, acp.Added(command, s.shared.Guarded))
		}
		all = append(all, current[key])
	}
	s.added = current
	return all
}

// LoginPath is the PATH that the person has in a terminal, for running a project's commands.
// The first call asks the login shell, for at most five seconds.
func (s *Set) LoginPath(ctx context.Context) string { return s.shared.Finder.Path(ctx) }

// RepositoryConfig lists the files and folders, as slash-separated paths from a repository's root, through which a
// repository can make an agent run commands or skip a question. They take effect only with turn.Setup.TrustDir.
func RepositoryConfig() []string {
	paths := slices.Concat(claudecode.RepositoryConfig(), codex.RepositoryConfig(), pi.RepositoryConfig())
	for _, row := range acp.Rows() {
		paths = append(paths, row.RepositoryConfig...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
