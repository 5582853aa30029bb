// Package terminal runs an engine's install and sign-in commands on a real pseudo-terminal.
// Callers name an engine and an action; nothing here takes a command line.
package terminal

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
)

// The actions that a terminal can run.
const (
	Install = "install"
	SignIn  = "sign-in"
)

const maxTerminals = 16

// Engines is what terminals need to know about engines.
type Engines interface {
	SetupSteps(ctx context.Context, id string) (turn.SetupSteps, error)
	CheckEngine(ctx context.Context, id string, refresh bool) (turn.Availability, error)
}

// Request asks for a terminal.
type Request struct {
	Engine string `json:"engine"`
	Action string `json:"action" ts_type:"'install'|'sign-in'"`
	// Choice picks among SetupSteps.Install; the first is the best.
	Choice  int `json:"choice"`
	Columns int `json:"columns"`
	Rows    int `json:"rows"`
}

// Started describes a terminal.
type Started struct {
	ID      string `json:"id"`
	Command string `json:"command"`
	Hint    string `json:"hint"`
}

// Output is the next part of what a terminal printed.
type Output struct {
	// Data may end in the middle of a character.
	Data []byte `json:"data" ts_type:"string"`
	// Next is the offset to read from next.
	Next int64 `json:"next"`
	// Ended comes with the last part.
	Ended *Ended `json:"ended,omitempty"`
}

// Ended is how a command went, and what it did for its engine.
type Ended struct {
	ExitCode     int               `json:"exitCode"`
	Availability turn.Availability `json:"availability"`
}

// Service owns the open terminals.
type Service struct {
	engines Engines
	// life ends the checks that follow commands.
	life context.Context
	quit context.CancelFunc

	mu   sync.Mutex
	open map[string]*session
}

// New does no I/O.
func New(engines Engines) *Service {
	life, quit := context.WithCancel(context.Background())
	return &Service{engines: engines, life: life, quit: quit, open: map[string]*session{}}
}

// Start runs an action. While that action is still running for that engine, it returns its terminal again,
// so that a second click or a reloaded window starts no second installer.
func (s *Service) Start(ctx context.Context, request Request) (Started, error) {
	steps, err := s.engines.SetupSteps(ctx, request.Engine)
	if err != nil {
		return Started{}, err
	}
	command, hint, err := choose(steps, request)
	if err != nil {
		return Started{}, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, other := range s.open {
		if other.request.Engine == request.Engine && other.request.Action == request.Action && other.running() {
			return other.Started, nil
		}
	}
	if len(s.open) >= maxTerminals {
		maps.DeleteFunc(s.open, func(_ string, other *session) bool { return !other.running() })
	}
	if len(s.open) >= maxTerminals || s.life.Err() != nil {
		return Started{}, fault.New(fault.Busy, "No more terminals can be opened. Close one first.")
	}
	started := Started{ID: rand.Text(), Command: command.Shown, Hint: hint}
	running, err := start(started, request, command, func() turn.Availability {
		availability, _ := s.engines.CheckEngine(s.life, request.Engine, true)
		return availability
	})
	if err != nil {
		return Started{}, fault.New(fault.NotReady, "Could not run `%s`: %w", command.Shown, err)
	}
	s.open[started.ID] = running
	return started, nil
}

func choose(steps turn.SetupSteps, request Request) (command turn.SetupCommand, hint string, err error) {
	switch {
	case request.Action == SignIn && steps.SignIn != nil:
		return *steps.SignIn, steps.SignInHint, nil
	case request.Action == SignIn:
		err = fault.New(fault.NotReady, "There is no sign-in command to run. Install the agent first, or see its documentation.")
	case request.Action != Install:
		err = fault.New(fault.Invalid, "A terminal can run %s or %s, not %.40q.", Install, SignIn, request.Action)
	case len(steps.Install) == 0:
		err = fault.New(fault.NotReady, "None of this agent's installers is on this machine. See its documentation for how to install it.")
	case request.Choice < 0 || request.Choice >= len(steps.Install):
		err = fault.New(fault.Stale, "That way of installing is no longer offered. Choose again.")
	default:
		command = steps.Install[request.Choice]
	}
	return command, "", err
}

func (s *Service) find(id string) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.open[id]; found != nil {
		return found, nil
	}
	return nil, fault.New(fault.NotFound, "This terminal has been closed.")
}

// Read waits for output past an offset, or for the end. Only the last megabyte is kept.
func (s *Service) Read(ctx context.Context, id string, offset int64) (Output, error) {
	terminal, err := s.find(id)
	if err != nil {
		return Output{}, err
	}
	return terminal.read(ctx, offset)
}

// Write types into a terminal.
func (s *Service) Write(id, keys string) error {
	terminal, err := s.find(id)
	if err == nil {
		_, _ = terminal.pty.Write([]byte(keys)) // it fails only once the command has ended, which Read reports
	}
	return err
}

// Resize tells the command how large its terminal is.
func (s *Service) Resize(id string, columns, rows int) error {
	terminal, err := s.find(id)
	if err == nil {
		terminal.resize(columns, rows)
	}
	return err
}

// Stop ends a terminal's command if it still runs, and forgets the terminal. A Read that is waiting gets its end.
func (s *Service) Stop(id string) {
	s.mu.Lock()
	terminal := s.open[id]
	delete(s.open, id)
	s.mu.Unlock()
	if terminal != nil {
		terminal.hangUp()
	}
}

// Close stops every terminal.
func (s *Service) Close() {
	s.mu.Lock()
	s.quit()
	open := slices.Collect(maps.Values(s.open))
	s.mu.Unlock()
	for _, terminal := range open {
		s.Stop(terminal.ID)
		<-terminal.finished
	}
}
