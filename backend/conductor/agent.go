package conductor

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"reflect"
	"sync"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/store"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
)

// agent is a seat's warm session.
type agent struct {
	turn.Session
	info turn.Info
	// setup is the part that a later turn must match in order to reuse the session.
	setup turn.Setup
	// close may be called from any goroutine, and more than once.
	close func()
	// toldTicket is the version of the ticket that this session has been given in full.
	toldTicket int64
}

// outdated is true once the person has chosen another permission mode, after which the agent must take no turn.
func (a *agent) outdated(thread Thread) bool { return a != nil && a.setup.Mode != thread.Mode }

func (s *seat) closeAgent() {
	if s.agent != nil {
		s.agent.close()
		s.agent = nil
	}
}

// Warm starts a thread's agent in the background, so that the next turn does not wait for it. Call it when the person
// starts typing. A failure is left for that turn to report.
func (c *Conductor) Warm(ctx context.Context, threadID string) error {
	thread, err := findThread(c.store.Read(ctx), threadID)
	if err != nil || thread.Running || thread.Archived {
		return err
	}
	s, err := c.trySeat(ctx, thread)
	if s != nil {
		signal(s.warm)
		s.letGo()
	}
	return err
}

func (s *seat) warmUp() {
	// A run that arrives meanwhile waits for this very agent, so stopping that run must end the wait.
	ctx, cancel := context.WithCancel(s.c.life)
	defer cancel()
	go s.cancelOnStop(ctx, cancel)
	err := fault.Guard(func() error {
		p, err := s.prepare(ctx, nil)
		if err != nil {
			return err
		}
		return s.openAgent(ctx, p)
	})
	if err != nil {
		slog.Debug("warming up", "thread", s.threadID, "error", err)
	}
}

// gather reads what every preparation starts from.
func (c *Conductor) gather(ctx context.Context, threadID string) (*Preparation, error) {
	thread, err := findThread(c.store.Read(ctx), threadID)
	p := &Preparation{Thread: thread, Emit: func(turn.Block) {}, Activity: func(string) {}}
	if err != nil {
		return nil, err
	}
	if thread.Surface == SurfaceProbe {
		p.Dir = c.store.Path("probe")
		return p, os.MkdirAll(p.Dir, 0o700)
	}
	if p.Project, err = c.deps.Backlog.Project(ctx, thread.ProjectID); err != nil {
		return nil, err
	}
	p.Dir, p.Board = p.Project.Folder, boardOf(p.Project, thread.BoardID)
	if thread.ParentID != "" {
		// A step works where its workflow's thread does, so that is the thread which the hooks prepare.
		if p.Thread, err = findThread(c.store.Read(ctx), thread.ParentID); err != nil {
			return nil, err
		}
		p.step = &thread
	}
	if p.Thread.TicketKey != "" {
		ticket, err := c.deps.Backlog.Get(ctx, thread.ProjectID, p.Thread.TicketKey)
		if err != nil {
			return nil, err
		}
		p.Ticket = &ticket
	}
	return p, nil
}

func boardOf(project backlog.Project, id int64) *backlog.Board {
	for _, board := range project.Boards {
		if board.ID == id {
			return &board
		}
	}
	return nil
}

// prepare runs the hooks, for a run or, without one, for warming up.
func (s *seat) prepare(ctx context.Context, run *activeRun) (*Preparation, error) {
	p, err := s.c.gather(ctx, s.threadID)
	if err != nil {
		return nil, err
	}
	if err := s.awaitProcesses(ctx); err != nil {
		return nil, err
	}
	if p.Lease = s.processes.File(); run != nil {
		p.RunID, p.Emit, p.Activity = run.run.ID, run.emitSystem, run.Activity
	}
	if p.Thread.Surface == SurfaceProbe {
		return p, nil
	}
	for _, hook := range s.c.Hooks.PrepareTurn {
		if err := hook(ctx, p); err != nil {
			return nil, err
		}
	}
	if p.step != nil {
		p.Thread = *p.step
	}
	if _, err := os.Stat(p.Dir); err != nil {
		return nil, fault.New(fault.NotFound, "the agent's folder cannot be used: %w. If it has moved, put it back", err)
	}
	return p, nil
}

// openAgent leaves the seat with a live session that fits p, keeping the warm one if it does.
func (s *seat) openAgent(ctx context.Context, p *Preparation) error {
	engine, err := s.c.Engine(p.Thread.Engine)
	if err != nil {
		return err
	}
	info := engine.Describe()
	setup := turn.Setup{
		Purpose: p.Thread.Purpose, Mode: p.Thread.Mode, Dir: p.Dir, ReadDirs: p.ReadDirs, TrustDir: p.TrustDir, Instructions: s.c.instructions(p),
		Env: append([]string{SessionVariable + "=" + s.threadID, "DOWNBEAT_HOME=" + s.c.store.Path()}, p.Env...),
	}
	if setup.Options, err = s.c.options(ctx, info.ID, p.Thread.Options); err != nil {
		return err
	}
	if a := s.agent; a != nil && a.info.ID == info.ID && a.Alive() && reflect.DeepEqual(a.setup, setup) {
		return nil
	}
	s.closeAgent()
	p.Activity("Starting " + info.Title)
	if err := checkReady(ctx, engine, setup); err != nil {
		return err
	}
	if s.agent, err = s.startAgent(ctx, engine, setup, p.Thread.session()); errors.Is(err, turn.ErrSessionLost) {
		if err := s.forgetSession(ctx, p); err != nil {
			return err
		}
		s.agent, err = s.startAgent(ctx, engine, setup, "")
	}
	return err
}

func checkReady(ctx context.Context, engine turn.Engine, setup turn.Setup) error {
	state := engine.Check(ctx, setup.Options, false)
	if !state.OK {
		// The person may have just put it right.
		state = engine.Check(ctx, setup.Options, true)
	}
	if readyFor(state, setup.Purpose) {
		return nil
	}
	return &turn.Failure{Need: state.Need, Message: cmp.Or(state.Reason, engine.Describe().Title+" cannot take this kind of turn now. Choose another agent.")}
}

// session is the id to resume. Another engine's session, or one that missed turns taken by another, is of no use.
func (t *Thread) session() string {
	if t.SessionEngine != t.Engine {
		return ""
	}
	return t.SessionID
}

func (s *seat) forgetSession(ctx context.Context, p *Preparation) error {
	p.Thread.SessionID = ""
	return s.c.store.Write(ctx, func(tx *store.Tx) error {
		return errors.Join(p.Thread.save(tx, "session_id"),
			p.Thread.note(tx, p.RunID, s.c.engineTitle(p.Thread.Engine)+" no longer had this conversation, so it goes on in a new session with a recap."))
	})
}

func (s *seat) startAgent(ctx context.Context, engine turn.Engine, setup turn.Setup, resume string) (*agent, error) {
	endpoint, revoke, err := s.c.deps.ToolServer.Admit(s.caller)
	if err != nil {
		return nil, err
	}
	a := &agent{info: engine.Describe(), setup: setup}
	setup.Resume, setup.Tools, setup.Lease, setup.Wake = resume, endpoint, s.processes.File(), func() { signal(s.wake) }
	if a.Session, err = engine.Open(ctx, setup); err != nil {
		revoke()
		return nil, err
	}
	a.close = sync.OnceFunc(func() {
		revoke()
		a.Close()
	})
	return a, nil
}

// caller resolves the session's token to its current run.
func (s *seat) caller() (tools.Call, error) {
	if run := s.active.Load(); run != nil {
		return run.call, nil
	}
	thread, err := findThread(s.c.store.Read(s.c.life), s.threadID)
	return s.c.callOf(thread, ""), cmp.Or(err, errNoTurn())
}
