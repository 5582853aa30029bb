// Package devserver lets the person try a ticket's work: its dev commands on a port of its own, an editor, a terminal.
package devserver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"

	"downbeat/backend/command"
	"downbeat/backend/delivery"
	"downbeat/backend/fault"
	"downbeat/backend/proc"
	"downbeat/backend/store"
)

const maxLog = 64 << 10

// State is a worktree's dev server. One that was never run here is the zero value.
type State struct {
	Running bool `json:"running"`
	// URL is the first local address that it printed, or else its PORT.
	URL string `json:"url"`
	// Log is the end of what it printed.
	Log string `json:"log"`
}

// Servers holds this process's dev servers, which end with its supervisor.
type Servers struct {
	d *delivery.Delivery

	mu      sync.Mutex
	servers map[int64]*server
}

// New gives each worktree its PORT, in set-up, checks and turns alike. Call it after delivery.New.
func New(d *delivery.Delivery) *Servers {
	s := &Servers{d: d, servers: map[int64]*server{}}
	d.WorktreeEnv = s.portEnv
	d.Conductor.Hooks.PrepareTurn = append(d.Conductor.Hooks.PrepareTurn, s.prepareTurn)
	return s
}

type server struct {
	port  string
	stop  context.CancelFunc
	ended chan struct{}

	mu  sync.Mutex
	log []byte
	url string
}

// Run starts all of the board's dev commands side by side. It does nothing if they are running.
func (s *Servers) Run(ctx context.Context, target delivery.Target) error {
	attempt, err := s.d.Worktree(ctx, target)
	if err != nil {
		return err
	}
	setup, err := s.d.Setup(ctx, attempt.BoardID)
	switch {
	case err != nil:
		return err
	case len(setup.Commands.Dev) == 0:
		return fault.New(fault.NotReady, "this board has no dev command. Add one under Commands in the project's settings")
	case !setup.CommandsTrusted:
		return fault.New(fault.Untrusted, "the board's commands are new or have changed, and will not run until you trust them")
	}
	ticket, err := s.d.Backlog.Get(ctx, attempt.ProjectID, attempt.Key)
	if err != nil {
		return err
	}
	env := append(s.d.EnvIn(ctx, attempt.Dir), "BROWSER=none")

	s.mu.Lock()
	defer s.mu.Unlock()
	if earlier := s.servers[attempt.ID]; earlier != nil && earlier.running() {
		return nil
	}
	changed := make(chan struct{}, 1)
	unsubscribe, err := s.d.Store.Subscribe(func([]store.Entry) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return err
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	running := &server{port: proc.Getenv(env, "PORT"), stop: stop, ended: make(chan struct{})}
	s.servers[attempt.ID] = running
	var commands sync.WaitGroup
	for _, script := range setup.Commands.Dev {
		shell, args := proc.Shell(script)
		commands.Go(func() {
			running.keep(life, s.d.Supervisor, script, proc.Command{Path: shell, Args: args, Dir: attempt.Dir, Env: env, MergeStderr: true})
		})
	}
	go func() {
		commands.Wait()
		stop()
		unsubscribe()
		close(running.ended)
	}()
	go func() {
		for life.Err() == nil {
			select {
			case <-changed:
				if s.over(life, attempt, ticket.Status.Closed()) {
					stop()
				}
			case <-life.Done():
			}
		}
	}()
	return nil
}

// over reports that since the server began, in any process, its work has landed, been closed or been removed.
func (s *Servers) over(ctx context.Context, began delivery.Attempt, wasClosed bool) bool {
	now, attemptErr := s.d.Worktree(ctx, delivery.Target{ProjectID: began.ProjectID, Key: began.Key, Attempt: began.Number})
	ticket, ticketErr := s.d.Backlog.Get(ctx, began.ProjectID, began.Key)
	_, missing := os.Stat(began.Dir)
	return cmp.Or(attemptErr, ticketErr, missing) != nil || now.LandedTo != began.LandedTo || ticket.Trashed || (ticket.Status.Closed() && !wasClosed)
}

// keep leaves standard input open, because some dev servers exit when it closes.
func (r *server) keep(ctx context.Context, supervisor *proc.Supervisor, script string, command proc.Command) {
	process, err := supervisor.Start(command)
	if err != nil {
		_, _ = fmt.Fprintln(r, err)
		return
	}
	defer context.AfterFunc(ctx, process.End)()
	_, _ = io.Copy(r, process.Stdout)
	if code, _ := process.Wait(); ctx.Err() == nil {
		_, _ = fmt.Fprintf(r, "\n`%s` exited with code %d.\n", script, code)
	}
}

func (r *server) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.log = append(r.log, data...)
	r.log = r.log[max(0, len(r.log)-maxLog):]
	return len(data), nil
}

func (r *server) running() bool {
	select {
	case <-r.ended:
		return false
	default:
		return true
	}
}

func (s *Servers) find(attemptID int64) *server {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.servers[attemptID]
}

// State returns an attempt's dev server.
func (s *Servers) State(attemptID int64) State {
	r := s.find(attemptID)
	if r == nil {
		return State{}
	}
	state := State{Running: r.running()}
	r.mu.Lock()
	defer r.mu.Unlock()
	state.Log = command.Plain(strings.ToValidUTF8(string(r.log), ""))
	// Not every server heeds PORT.
	if printed := regexp.MustCompile(`(https?://(?:localhost|127\.0\.0\.1):\d+[\w/-]*)\s`).FindStringSubmatch(state.Log); r.url == "" && printed != nil {
		r.url = printed[1]
	}
	state.URL = cmp.Or(r.url, "http://localhost:"+r.port)
	return state
}

// Stop returns when an attempt's dev server and all that it started have ended, and forgets its log.
func (s *Servers) Stop(attemptID int64) {
	if r := s.find(attemptID); r != nil {
		r.stop()
		<-r.ended
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.servers[attemptID] == r {
			delete(s.servers, attemptID)
		}
	}
}
