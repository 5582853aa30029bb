package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"downbeat/backend/fault"
	"downbeat/backend/proc"
	"downbeat/backend/turn"
	"downbeat/engines/internal/report"
	"downbeat/engines/locate"
)

const (
	// maxFrame is far above the largest frames seen, which echo an image. A longer line is skipped.
	maxFrame = 64 << 20
	// openLimit is how long an agent may take to get ready.
	openLimit = 2 * time.Minute
	// stopPatience is how long an interrupted agent has to wind down, and exitPatience how long to save and leave.
	stopPatience = 2 * time.Second
	exitPatience = time.Second
)

// Session is a running agent that speaks one JSON value per line.
type Session struct {
	Setup turn.Setup
	Title string

	base     *Base
	policy   policy
	process  *proc.Process
	scratch  string
	outgoing chan []byte
	// ended is closed once the agent's last line has been handled.
	ended   chan struct{}
	closing chan struct{}
	closed  sync.Once
	replies replies

	// handling is held while a frame is handled, so that a turn never ends in the middle of one.
	handling sync.Mutex
	current  atomic.Pointer[Turn]
	begun    chan struct{}
	skipped  map[string]bool
}

// Launch is how to start a program for one session.
type Launch struct {
	Args, Env []string
	// Scratch, if set, is a folder from WriteScratch. It is removed with the process.
	Scratch string
}

// WriteScratch makes a private folder for what a program takes only as files.
func WriteScratch(files map[string]string) (dir string, err error) {
	if dir, err = os.MkdirTemp("", "downbeat-agent-"); err != nil {
		return "", err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return "", errors.Join(err, os.RemoveAll(dir))
		}
	}
	return dir, nil
}

// Start runs the program for a session. Call Listen next.
func (b *Base) Start(ctx context.Context, setup turn.Setup, launch Launch) (*Session, error) {
	var process *proc.Process
	command, err := b.Command(ctx, setup.Options, launch.Args...)
	if err == nil {
		setup.Dir = cmp.Or(setup.Dir, command.Dir)
		command.Dir, command.Lease = setup.Dir, setup.Lease
		command.Env = slices.Concat(command.Env, setup.Env, launch.Env)
		process, err = b.Supervisor.Start(command)
	}
	if err != nil {
		_ = os.RemoveAll(launch.Scratch)
		return nil, err
	}
	s := &Session{
		Setup: setup, Title: b.spec.Info.Title, base: b, policy: policy{setup, b.Guarded}, process: process,
		outgoing: make(chan []byte, 256), ended: make(chan struct{}), closing: make(chan struct{}),
		begun: make(chan struct{}, 1), skipped: map[string]bool{}, scratch: launch.Scratch,
	}
	go s.write()
	return s, nil
}

// Prepare runs an engine's handshake under a time limit, and ends the agent if that fails.
func (s *Session) Prepare(ctx context.Context, handshake func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, openLimit)
	defer cancel()
	err := handshake(limited)
	if err == nil {
		return nil
	}
	s.process.End()
	s.Close()
	if ctx.Err() == nil && limited.Err() != nil {
		return &turn.Failure{Message: s.Title + " did not get ready within two minutes. Try again.", Details: s.process.StderrTail()}
	}
	return err
}

// Listen hands each line to handle, in order, with the turn in progress or nil.
// The line is valid only during the call.
func (s *Session) Listen(handle func(line []byte, t *Turn)) {
	go func() {
		defer close(s.ended)
		defer os.RemoveAll(s.scratch)
		defer s.process.Finish(exitPatience) // an agent that closed its output is of no more use
		readLines(bufio.NewReaderSize(s.process.Stdout, 64<<10), func(line []byte) {
			s.handling.Lock()
			defer s.handling.Unlock()
			_ = fault.Guard(func() error { handle(line, s.current.Load()); return nil })
		})
	}()
}

func readLines(from *bufio.Reader, each func([]byte)) {
	var long []byte
	for {
		part, err := from.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			if len(long) <= maxFrame {
				long = append(long, part...)
			}
			continue
		}
		if long != nil {
			part, long = append(long, part...), nil
		}
		if len(part) > maxFrame {
			slog.Warn("skipped an agent's frame of over 64 MB")
		} else if part = bytes.TrimSpace(part); len(part) > 0 {
			each(part)
		}
		if err != nil {
			return
		}
	}
}

// Decode reads a frame as far as it fits into, since a newer agent may change the type of any field.
func (s *Session) Decode(data []byte, into any) bool {
	err := json.Unmarshal(data, into)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		s.Skip("not JSON")
		return false
	}
	return true
}

// Skip logs, once, a kind of frame that is not understood. Its content may be secret and is left out.
// Only a frame's handler may call it.
func (s *Session) Skip(kind string) {
	if kind = kind[:min(len(kind), 80)]; !s.skipped[kind] && len(s.skipped) < 100 {
		s.skipped[kind] = true
		slog.Info("skipped an agent's frame", "agent", s.Title, "kind", kind)
	}
}

// Send queues a frame, so that an agent that has stopped reading cannot block a stop.
func (s *Session) Send(frame any) {
	line, err := json.Marshal(frame)
	if err != nil {
		slog.Error("could not encode a frame", "agent", s.Title, "error", err)
		return
	}
	select {
	case s.outgoing <- append(line, '\n'):
	default:
		slog.Warn("ending an agent that does not read its input", "agent", s.Title)
		go s.process.End()
	}
}

func (s *Session) write() {
	for {
		select {
		case line := <-s.outgoing:
			_, _ = s.process.Stdin.Write(line)
		case <-s.process.Done():
			return
		}
	}
}

// Alive implements turn.Session.
func (s *Session) Alive() bool {
	select {
	case <-s.process.Done():
	case <-s.closing:
	default:
		return true
	}
	return false
}

// Close implements turn.Session.
func (s *Session) Close() {
	s.closed.Do(func() { close(s.closing) })
	s.process.Finish(exitPatience)
	<-s.ended
}

// died explains an agent that ended unasked.
func (s *Session) died() error {
	code, _ := s.process.Wait()
	stderr := s.process.StderrTail()
	if regexp.MustCompile(`(?i)(unknown|unexpected|unrecognized) (option|argument|subcommand)`).MatchString(stderr) {
		message := fmt.Sprintf("This version of %s is too old for Downbeat (%s). Update it.", s.Title, locate.TellingLine(stderr))
		return &turn.Failure{Message: message, Details: stderr, Need: turn.NeedRepair}
	}
	cause := fmt.Sprintf("exit code %d", code)
	if stderr != "" && code < 128 {
		cause += ": " + locate.TellingLine(stderr)
	}
	return &turn.Failure{Message: fmt.Sprintf("%s stopped unexpectedly (%s). Send a message to continue.", s.Title, cause), Details: stderr}
}

// Run takes one turn: begin sends the input, and the frames' handler calls Turn.End.
// begin runs between frames and must not wait for one; interrupt asks the agent to stop.
func (s *Session) Run(ctx context.Context, host turn.Host, begin func(*Turn), interrupt func()) turn.Result {
	if ctx.Err() != nil {
		return turn.Result{Stop: turn.StopCancelled}
	}
	t := newTurn(ctx, s, host)
	s.handling.Lock()
	s.current.Store(t)
	begin(t)
	s.handling.Unlock()
	select {
	case s.begun <- struct{}{}:
	default:
	}

	var result turn.Result
	select {
	case result = <-t.result:
	case <-s.ended:
		select {
		case result = <-t.result:
		default:
			result = turn.Failed(s.died())
		}
	case <-ctx.Done():
		t.Steers.Close()
		interrupt()
		select {
		case <-t.result:
		case <-s.ended:
		case <-time.After(stopPatience):
			s.process.End()
		}
	}
	if ctx.Err() != nil {
		result = turn.Result{Stop: turn.StopCancelled}
	}
	s.handling.Lock()
	s.current.Store(nil)
	s.handling.Unlock()
	t.finish(result)
	if ctx.Err() != nil {
		s.Close() // agents do not end what their commands left running; only ending the whole tree does
	}
	if failure, ok := errors.AsType[*turn.Failure](result.Err); ok && failure.Need != "" {
		s.base.checks.Forget()
		s.Close() // it would go on using the sign-in that it started with
	}
	return result
}

// Current returns the turn in progress, for Steer.
func (s *Session) Current() (*Turn, error) {
	if t := s.current.Load(); t != nil {
		return t, nil
	}
	return nil, report.ErrTurnOver
}

// Between runs do as a frame's handler would run, if t is still in progress.
func (s *Session) Between(t *Turn, do func()) {
	s.handling.Lock()
	defer s.handling.Unlock()
	if s.current.Load() == t {
		do()
	}
}

// AwaitTurn is for a handler that sees the agent begin a turn by itself. It wakes the conductor and holds back the
// agent's output until a turn takes it. It returns nil if the session closes first.
func (s *Session) AwaitTurn() *Turn {
	if s.Setup.Wake == nil {
		return nil
	}
	s.handling.Unlock()
	s.Setup.Wake()
	for {
		select {
		case <-s.begun:
		case <-s.closing:
			s.handling.Lock()
			return nil
		}
		s.handling.Lock()
		if t := s.current.Load(); t != nil {
			return t
		}
		s.handling.Unlock()
	}
}
