// Package turn is the contract between the conductor and the engines, and the vocabulary they share. It does no I/O.
package turn

import (
	"context"
	"os"
)

// Engine is one kind of agent.
type Engine interface {
	// Describe returns at once and starts no process.
	Describe() Info
	// Check calls no model. Its answer may be briefly cached unless refresh is set.
	Check(ctx context.Context, options Options, refresh bool) Availability
	// Open gets an agent ready for turns; ctx bounds the opening alone.
	// It returns ErrSessionLost when Setup.Resume names a session that the agent no longer has.
	Open(ctx context.Context, setup Setup) (Session, error)
}

// Session is an agent that is ready for turns on one thread. The conductor keeps it warm, and replaces it
// with a resumed one when its Setup changes, so an engine needs no pool and no way to reconfigure.
type Session interface {
	// Turn runs to its end and calls host no more after returning. Cancelling ctx stops it promptly.
	Turn(ctx context.Context, input Input, host Host) Result
	// Alive is false once the agent has died; the conductor then opens another.
	Alive() bool
	// Close returns when the agent and all its descendants have ended.
	Close()
}

// Steerer is a Session that takes messages during a turn.
type Steerer interface {
	// Steer hands input to the running turn. The engine calls Host.Steered(id) where the agent reads it.
	// A message not reported by the end of the turn must never reach the agent: the conductor sends it again.
	// It may wait for the agent, which may be waiting on the Host: call it with no lock held.
	Steer(ctx context.Context, id string, input Input) error
}

// Picker is an Engine with live lists for the composer, such as its models.
type Picker interface {
	Picks(ctx context.Context, options Options) ([]Pick, error)
}

// Setup is what stays the same for the life of a session.
type Setup struct {
	Purpose Purpose
	Mode    Mode
	Options Options
	// Dir is the working directory. ReadDirs are further folders that the agent may read.
	Dir      string
	ReadDirs []string
	// TrustDir allows the agent configuration checked into Dir (hooks, MCP servers, permissions) to take effect.
	TrustDir bool
	// Instructions are added to the agent's system prompt, also when a session is resumed.
	Instructions string
	// Resume is an id from Host.SessionStarted; empty for a new session.
	Resume string
	// Tools serves Downbeat's tools. Calls to it need no permission, and its token stays out of argv, env and files
	// wherever the agent allows.
	Tools Endpoint
	// Env holds NAME=value pairs for the agent's process. They may be secret: never store or log them.
	Env []string
	// Lease is held open by the agent's supervisor, so that the thread stays taken while any of its processes lives.
	Lease *os.File
	// Wake tells the conductor that the agent began a turn by itself. The conductor answers by calling Turn with
	// Input.Unprompted; the engine holds that turn's output until then. Wake does not block.
	Wake func()
}

// Endpoint is an MCP server over HTTP.
type Endpoint struct {
	Name  string
	URL   string
	Token string
}

// Options are an engine's settings with a thread's overrides laid over them. The keys are those of Info.Options.
type Options map[string]string

// Option keys that mean the same for every engine that has them.
const (
	OptionPath   = "path"
	OptionModel  = "model"
	OptionEffort = "effort"
)

// Purpose says what a turn is for, and so what the agent may touch.
type Purpose string

// In Backlog and Review turns the agent reads files and calls Downbeat's tools; it cannot edit or run commands.
const (
	Backlog Purpose = "backlog"
	Review  Purpose = "review"
	Code    Purpose = "code"
	General Purpose = "general"
)

// ReadOnly reports whether edits and commands must be denied.
func (p Purpose) ReadOnly() bool { return p == Backlog || p == Review }

// Mode is a permission mode. The names are Downbeat's own, so a thread keeps its mode when it changes engine.
type Mode string

// An empty mode is ModeAsk.
const (
	ModeAsk         Mode = "ask"          // edits and commands ask, or run in a sandbox
	ModeAcceptEdits Mode = "accept-edits" // edits in the working directory do not ask
	ModePlan        Mode = "plan"         // nothing changes until the person approves a plan
	ModeBypass      Mode = "bypass"       // nothing asks; only ever the person's explicit choice
)
