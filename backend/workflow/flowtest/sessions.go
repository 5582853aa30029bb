package flowtest

import (
	"context"
	"slices"
	"sync"

	"downbeat/backend/workflow"
)

// Sessions scripts turns by the order in which sessions open, for testing the mechanics of sessions themselves.
type Sessions struct {
	steps   map[string]*workflow.Node
	mu      sync.Mutex
	scripts [][]Turn
	opened  []Session
	known   map[string]int
}

// Session is what became of one session.
type Session struct {
	// Seeded is the history that it was opened with.
	Seeded   []workflow.Exchange
	Messages []string
	Disposed bool
}

// NewSessions gives each session, as it opens, the next of the scripts.
func NewSessions(program *workflow.Program, scripts ...[]Turn) *Sessions {
	return &Sessions{steps: stepsOf(program), scripts: scripts, known: map[string]int{}}
}

// Turn implements workflow.Agents.
func (s *Sessions) Turn(_ context.Context, request workflow.Request) (workflow.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, open := s.known[request.Session]
	if !open {
		at, s.known[request.Session] = len(s.opened), len(s.opened)
		s.opened = append(s.opened, Session{Seeded: request.History})
	}
	turn := len(s.opened[at].Messages)
	s.opened[at].Messages = append(s.opened[at].Messages, request.Message)
	if s.opened[at].Disposed || at >= len(s.scripts) || turn >= len(s.scripts[at]) {
		return workflow.Reply{}, mistake("session %d, of the step %q, is disposed or has no turn %d", at+1, request.Step, turn+1)
	}
	return s.scripts[at][turn].play(s.steps[request.Step])
}

// Dispose implements workflow.Agents.
func (s *Sessions) Dispose(session string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at, open := s.known[session]; open {
		s.opened[at].Disposed = true
	}
}

// Restart forgets the open sessions, as the app does when it restarts.
func (s *Sessions) Restart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.known)
}

// Opened returns the sessions in the order in which they opened.
func (s *Sessions) Opened() []Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.opened)
}
