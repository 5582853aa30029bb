package turn

import "context"

// Installable is an Engine whose program can be installed and signed in to from a terminal.
type Installable interface {
	SetupSteps(ctx context.Context, options Options) SetupSteps
}

// SetupSteps are the commands that get an engine ready on this machine.
type SetupSteps struct {
	// Install holds the best first, and only those whose installer is here.
	Install []SetupCommand `json:"install"`
	// SignIn is nil until the program is installed, and for agents that have no such command.
	SignIn *SetupCommand `json:"signIn,omitempty"`
	// SignInHint is set when SignIn starts the agent itself, and says what to do inside it.
	SignInHint string `json:"signInHint,omitempty"`
}

// SetupCommand is a command that an engine declares. Only Shown leaves the backend.
type SetupCommand struct {
	Shown string   `json:"shown"`
	Path  string   `json:"-"`
	Args  []string `json:"-"`
	Dir   string   `json:"-"`
	Env   []string `json:"-"`
}

// AgentCommand is an agent that the person added: any program that speaks the Agent Client Protocol on its standard streams.
type AgentCommand struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Program is a full path, or a name to look for as any agent's is.
	Program string   `json:"program"`
	Args    []string `json:"args"`
}
