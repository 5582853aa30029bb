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
)

// Deps is what engines need from the app.
type Deps struct {
	Supervisor *proc.Supervisor
	// Env is the whole environment that agents start from. Nothing is read from the process's own.
	Env []string
}

// Set is every engine. Making one does no I/O.
type Set struct {
	finder  *locate.Finder
	builtIn []turn.Engine
}

// New builds the engines.
func New(deps Deps) *Set {
	finder := locate.NewFinder(deps.Supervisor, append([]string{}, deps.Env...))
	shared := agent.Deps{Supervisor: deps.Supervisor, Finder: finder, Guarded: RepositoryConfig()}
	return &Set{finder: finder, builtIn: []turn.Engine{claudecode.New(shared)}}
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
