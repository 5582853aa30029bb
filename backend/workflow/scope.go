package workflow

import (
	"maps"
	"sync"
)

type space int

const (
	variable space = iota
	stepResult
)

type binding struct {
	space space
	name  string
}

type cell struct {
	value   any
	failure string
}

// scope holds variables and finished steps' results. Each item of a foreach has its own.
type scope struct {
	parent *scope
	mu     sync.RWMutex
	cells  map[binding]cell
}

func newScope(parent *scope) *scope { return &scope{parent: parent, cells: map[binding]cell{}} }

func (s *scope) bind(space space, name string, value cell) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cells[binding{space, name}] = value
}

// lookup gives null for a step that was skipped, or that has not yet had a round.
func (s *scope) lookup(space space, name string) cell {
	for ; s != nil; s = s.parent {
		s.mu.RLock()
		found, ok := s.cells[binding{space, name}]
		s.mu.RUnlock()
		if ok {
			return found
		}
	}
	return cell{}
}

// promote makes the steps that ran in this scope visible in its parent.
func (s *scope) promote() {
	maps.DeleteFunc(s.cells, func(key binding, _ cell) bool { return key.space == variable })
	s.parent.mu.Lock()
	defer s.parent.mu.Unlock()
	maps.Copy(s.parent.cells, s.cells)
}
