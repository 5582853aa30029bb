package conductor

import (
	"context"
	"errors"
	"sync"
	"time"

	"downbeat/backend/fault"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

// stopGrace is how long a stopped agent has to wind its turn up before its processes are ended.
const stopGrace = 2 * time.Second

var errStopped = errors.New("stopped")

// perform drives a run, and those that follow on from it.
func (s *seat) perform(run *activeRun) {
	for run != nil {
		run.ctx, run.cancel = context.WithCancelCause(s.c.life)
		s.active.Store(run)
		next := run.drive()
		run.cancel(nil)
		if run.event().Run.Status == StatusCancelled {
			// The stop may have come after the turn had ended.
			s.closeAgent()
		}
		run = next
	}
	s.active.Store(nil)
}

func (s *seat) performUnprompted() {
	if s.agent == nil {
		return
	}
	var run *activeRun
	err := s.c.change(s.c.life, s.threadID, func(tx *store.Tx, thread *Thread) (err error) {
		if !thread.Running && !s.agent.outdated(*thread) {
			run, err = s.begin(tx, thread, nil, "")
		}
		return err
	})
	if logFailure(err); err == nil {
		s.perform(run)
	}
}

func (r *activeRun) drive() (next *activeRun) {
	s := r.seat
	var watchers sync.WaitGroup
	watching, stopWatching := context.WithCancel(r.ctx)
	watchers.Go(func() { s.cancelOnStop(watching, func() { r.cancel(errStopped) }) })
	r.watchForStall()
	r.announce(r.ctx, s.c.Hooks.RunStarted)
	r.retitle()

	var result turn.Result
	if err := fault.Guard(func() error { return r.takeTurn(&result) }); err != nil {
		result = turn.Failed(err)
	}
	r.followUp(result)
	stopWatching()
	watchers.Wait()
	if r.ctx.Err() != nil || s.agent != nil && !s.agent.Alive() {
		// Stopping ends everything that the agent started, not only its turn.
		s.closeAgent()
	}
	return r.finish(result)
}

// cancelOnStop calls cancel if any process asks the thread's run to stop before ctx ends.
func (s *seat) cancelOnStop(ctx context.Context, cancel func()) {
	for ctx.Err() == nil {
		changed := s.changes.next()
		var stop bool
		logFailure(s.c.store.Read(ctx).Raw("SELECT stop_requested FROM runs WHERE thread_id = ? AND status = 'running'", s.threadID).Scan(&stop).Error)
		if stop {
			cancel()
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (r *activeRun) event() RunEvent {
	r.mu.Lock()
	defer r.mu.Unlock()
	return RunEvent{Thread: r.thread, Run: r.run, Dir: r.dir, Emit: r.emitSystem}
}

// announce keeps a step's runs from the hooks: they are part of their workflow's run.
func (r *activeRun) announce(ctx context.Context, hooks []func(context.Context, RunEvent) error) {
	if r.thread.Surface != SurfaceStep {
		notify(ctx, hooks, r.event(), r.reportHook)
	}
}

func (r *activeRun) reportHook(err error) {
	r.emitSystem(turn.Block{Kind: turn.KindError, Text: sentence(err.Error())})
}

func (r *activeRun) takeTurn(result *turn.Result) error {
	s := r.seat
	if r.run.WorkflowRun != "" {
		return r.driveWorkflow(result)
	}
	if len(r.said) == 0 {
		r.dir = s.agent.setup.Dir
		*result = r.converse(turn.Input{Unprompted: true})
		return nil
	}
	p, err := s.prepare(r.ctx, r)
	if err != nil {
		return err
	}
	r.dir, r.env = p.Dir, p.Env
	for rerun := false; ; rerun = true {
		if err := s.openAgent(r.ctx, p); err != nil {
			return err
		}
		input, err := r.input(p)
		if err != nil {
			return err
		}
		if *result = r.converse(input); rerun || !errors.Is(result.Err, turn.ErrSessionLost) {
			return nil
		}
		s.closeAgent()
		if err := s.forgetSession(r.ctx, p); err != nil {
			return err
		}
	}
}

// converse runs the engine's turn, steering it meanwhile.
func (r *activeRun) converse(input turn.Input) turn.Result {
	a := r.seat.agent
	if r.ctx.Err() != nil {
		return turn.Result{Stop: turn.StopCancelled}
	}
	r.update(func() { r.run.Reached = true })
	r.Activity("Thinking")
	input.RunID = r.run.ID
	turning, turnOver := context.WithCancel(context.Background())
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer turnOver()
	if steerer, ok := a.Session.(turn.Steerer); ok && a.info.Steerable {
		helpers.Go(func() { r.steer(turning, steerer) })
	}
	defer context.AfterFunc(r.ctx, func() {
		select {
		case <-turning.Done():
		case <-time.After(stopGrace):
			a.close()
		}
	})()

	began := r.seat.c.clock.Now()
	result := a.Turn(r.ctx, input, r)
	r.update(func() {
		metrics := &r.run.Metrics
		metrics.ModelMS = max(0, (r.heard.Sub(began)-r.waited).Milliseconds()-metrics.ToolMS)
		a.setup.Mode = r.thread.Mode
	})
	return result
}
