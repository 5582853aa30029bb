// Package app wires Downbeat's services together for its edges: the window and the command line.
package app

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/adrg/xdg"

	"downbeat/backend/agents"
	"downbeat/backend/backlog"
	"downbeat/backend/backlog/exchange"
	"downbeat/backend/clock"
	"downbeat/backend/conductor"
	"downbeat/backend/delivery"
	"downbeat/backend/devserver"
	"downbeat/backend/flows"
	"downbeat/backend/forge"
	"downbeat/backend/git"
	"downbeat/backend/ledger"
	"downbeat/backend/library"
	"downbeat/backend/mcp"
	"downbeat/backend/media"
	"downbeat/backend/proc"
	"downbeat/backend/profiles"
	"downbeat/backend/secrets"
	"downbeat/backend/store"
	"downbeat/backend/terminal"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
	"downbeat/engines"
)

// Version is this release.
const Version = "0.1.0"

// Options replace what an app takes from the machine. The zero value is the real thing.
type Options struct {
	Home string
	// Env is the environment that agents and commands start from.
	Env      []string
	Clock    clock.Clock
	Keychain secrets.Keychain
	// Desktop says that Env may lack the PATH of the person's terminal, as it does when a launcher starts the window.
	Desktop bool
}

// App is one process's services. Opening it starts no program and opens no port.
type App struct {
	Env        []string
	Store      *store.Store
	Ledger     *ledger.Ledger
	Backlog    *backlog.Backlog
	Tools      *tools.Registry
	MCP        *mcp.HTTP
	Media      *media.Store
	Supervisor *proc.Supervisor
	Engines    *engines.Set
	Profiles   *profiles.Service
	Agents     *agents.Service
	Terminals  *terminal.Service
	// ModelHooks are added while the app is wired, before any run.
	ModelHooks []turn.ModelHook
	Conductor  *conductor.Conductor
	Delivery   *delivery.Delivery
	Forge      *forge.Forge
	DevServers *devserver.Servers
	Flows      *flows.Flows
	Library    *library.Library
	Exchange   *exchange.Exchange
}

// Home is the data folder.
func Home() string {
	home := cmp.Or(os.Getenv("DOWNBEAT_HOME"), filepath.Join(xdg.DataHome, "downbeat"))
	if absolute, err := filepath.Abs(home); err == nil {
		return absolute
	}
	return home
}

// Open opens the database and builds the services.
func Open(ctx context.Context, options Options) (*App, error) {
	db, err := store.Open(ctx, cmp.Or(options.Home, Home()), cmp.Or[clock.Clock](options.Clock, clock.System{}))
	if err != nil {
		return nil, err
	}
	a := &App{Env: options.Env, Store: db, Ledger: ledger.New(db), Tools: tools.NewRegistry(), Media: media.New(db.Path("media"))}
	if a.Env == nil {
		a.Env = os.Environ()
	}
	a.Env = git.WithoutRedirects(a.Env)
	a.Backlog = backlog.New(db, a.Ledger)
	a.Backlog.RegisterTools(a.Tools)
	a.MCP = mcp.NewHTTP(a.Tools, Version)
	// The command-line program is the smaller of the two, so it keeps the window's agents too.
	a.Supervisor = proc.NewSupervisor(Sibling("downbeat"))
	a.openEngines(options.Keychain)
	a.Conductor = conductor.New(conductor.Deps{
		Store: db, Ledger: a.Ledger, Backlog: a.Backlog, Tools: a.Tools, ToolServer: a.MCP, Media: a.Media, Engines: a.Engines.All,
		Worker: a.Engines.Complete,
	})
	a.Terminals = terminal.New(a.Conductor)
	repositories, commandEnv := git.New(a.Env), func(context.Context) []string { return a.Env }
	if options.Desktop {
		repositories.Path = a.Engines.LoginPath
		commandEnv = func(ctx context.Context) []string {
			return append(slices.Clip(a.Env), "PATH="+a.Engines.LoginPath(ctx))
		}
	}
	a.Exchange = &exchange.Exchange{Store: db, Backlog: a.Backlog, Supervisor: a.Supervisor, Env: commandEnv}
	a.Delivery = delivery.New(delivery.Deps{
		Store: db, Backlog: a.Backlog, Conductor: a.Conductor, Git: repositories, Supervisor: a.Supervisor,
		CommandEnv: commandEnv, AgentConfig: engines.RepositoryConfig(),
	})
	a.Forge, a.DevServers = forge.New(a.Delivery), devserver.New(a.Delivery)
	a.Library = library.New(library.Deps{Store: db, Backlog: a.Backlog, Conductor: a.Conductor, Tools: a.Tools})
	a.Flows = flows.New(flows.Deps{
		Store: db, Ledger: a.Ledger, Backlog: a.Backlog, Conductor: a.Conductor, Tools: a.Tools, Supervisor: a.Supervisor,
		CommandEnv: commandEnv, Trusts: a.Delivery.Trusts, Worker: a.Engines.Complete,
	})
	a.Delivery.Scripts = a.Flows.Scripts
	return a, nil
}

// Close interrupts this process's runs, and returns when every process that it started has ended.
func (a *App) Close() error {
	a.Terminals.Close()
	a.Conductor.Close()
	a.Delivery.Close()
	a.Library.Close()
	a.Supervisor.Close()
	a.MCP.Close()
	return a.Store.Close()
}

// Sibling returns the path of a program installed beside this one, or "".
func Sibling(name string) string {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	path := filepath.Join(filepath.Dir(self), name)
	if info, missing := os.Stat(path); err != nil || missing != nil || info.IsDir() {
		return ""
	}
	return path
}
