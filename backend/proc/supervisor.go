// Package proc starts programs so that nothing they spawn outlives them, or the app.
package proc

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
)

// Command is a program to start.
type Command struct {
	// Path is looked up on the PATH of Env when it is a bare name.
	Path string
	// Args leave out the program's name.
	Args []string
	Dir  string
	// Env is the whole environment; nil means the app's own.
	Env []string
	// Lease stays held until the whole tree is gone, even if the app is killed.
	Lease *os.File
	// MergeStderr sends standard error to Stdout, leaving StderrTail empty.
	MergeStderr bool
}

// Supervisor owns the process trees that it started.
type Supervisor struct {
	keeperPath string

	starting sync.RWMutex // shared while starting, so that Close misses no process
	mu       sync.Mutex
	closed   bool
	running  map[*Process]struct{}
}

// NewSupervisor takes the path of a program whose main calls KeeperMain; "" means this one.
func NewSupervisor(keeperPath string) *Supervisor {
	return &Supervisor{keeperPath: keeperPath, running: map[*Process]struct{}{}}
}

// Start returns once the program is running. The caller must keep reading Stdout, or the program will block.
func (s *Supervisor) Start(command Command) (*Process, error) {
	s.starting.RLock()
	defer s.starting.RUnlock()
	if s.closed {
		return nil, errors.New("the app is shutting down")
	}
	process, err := s.start(command)
	if err != nil {
		return nil, fmt.Errorf("could not start %s: %w", command.Path, err)
	}
	s.mu.Lock()
	s.running[process] = struct{}{}
	s.mu.Unlock()
	go func() {
		<-process.Done()
		s.mu.Lock()
		delete(s.running, process)
		s.mu.Unlock()
	}()
	return process, nil
}

// Close ends every tree and refuses further starts.
func (s *Supervisor) Close() {
	s.starting.Lock()
	s.closed = true
	s.starting.Unlock()

	s.mu.Lock()
	running := slices.Collect(maps.Keys(s.running))
	s.mu.Unlock()
	var ended sync.WaitGroup
	for _, process := range running {
		ended.Go(process.End)
	}
	ended.Wait()
}
