package terminal

import (
	"cmp"
	"context"
	"io"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/charmbracelet/x/xpty"

	"downbeat/backend/proc"
	"downbeat/backend/turn"
)

const (
	maxKept = 1 << 20
	// drainLimit is for a program that leaves something holding the terminal, such as a browser.
	drainLimit = 500 * time.Millisecond
)

type session struct {
	Started
	request          Request
	pty              xpty.Pty
	child            *exec.Cmd
	exited, finished chan struct{}

	mu sync.Mutex
	// kept is the end of the output, of which there have been total bytes.
	kept    []byte
	total   int64
	ended   *Ended
	closed  bool
	changed chan struct{}
}

func start(started Started, request Request, command turn.SetupCommand, recheck func() turn.Availability) (*session, error) {
	pty, err := xpty.NewPty(size(request.Columns, request.Rows))
	if err != nil {
		return nil, err
	}
	env := append(slices.Clone(command.Env), "TERM=xterm-256color", "COLORTERM=truecolor")
	child := proc.ForTerminal(proc.Command{Path: command.Path, Args: command.Args, Dir: command.Dir, Env: env})
	if err := pty.Start(child); err != nil {
		_ = pty.Close()
		return nil, err
	}
	if unix, ok := pty.(*xpty.UnixPty); ok {
		_ = unix.Slave().Close() // or the output would never end
	}
	s := &session{
		Started: started, request: request, pty: pty, child: child,
		exited: make(chan struct{}), finished: make(chan struct{}), changed: make(chan struct{}),
	}
	go s.follow(recheck)
	return s, nil
}

func size(columns, rows int) (int, int) {
	return min(cmp.Or(max(columns, 0), 80), 1000), min(cmp.Or(max(rows, 0), 24), 1000)
}

func (s *session) follow(recheck func() turn.Availability) {
	defer close(s.finished)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(s, s.pty)
	}()
	_ = xpty.WaitProcess(context.Background(), s.child)
	close(s.exited)
	select {
	case <-drained:
	case <-time.After(drainLimit):
	}
	s.update(func() { s.closed = true; _ = s.pty.Close() })
	ended := &Ended{ExitCode: s.child.ProcessState.ExitCode(), Availability: recheck()}
	s.update(func() { s.ended = ended })
}

func (s *session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

// Write takes the command's output.
func (s *session) Write(data []byte) (int, error) {
	s.update(func() {
		s.kept = append(s.kept, data...)
		s.kept = s.kept[max(0, len(s.kept)-maxKept):]
		s.total += int64(len(data))
	})
	return len(data), nil
}

func (s *session) read(ctx context.Context, offset int64) (Output, error) {
	for {
		s.mu.Lock()
		unread := min(max(0, s.total-offset), int64(len(s.kept)))
		output := Output{Data: append([]byte{}, s.kept[int64(len(s.kept))-unread:]...), Next: s.total, Ended: s.ended}
		changed := s.changed
		s.mu.Unlock()
		if unread > 0 || output.Ended != nil {
			return output, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return output, ctx.Err()
		}
	}
}

func (s *session) resize(columns, rows int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		_ = s.pty.Resize(size(columns, rows))
	}
}

func (s *session) running() bool {
	select {
	case <-s.exited:
		return false
	default:
		return true
	}
}

func (s *session) hangUp() {
	if s.running() {
		proc.HangUp(s.child, s.exited)
		<-s.exited
	}
}
