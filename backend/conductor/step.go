package conductor

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
)

// StepTurn is one turn of a workflow's agent step. Its session is a thread that is never listed, so it resumes, recaps
// and is supervised like any other, on any engine.
type StepTurn struct {
	// ThreadID is chosen by the caller, and the thread is made by its first turn.
	ThreadID string
	Title    string
	// Engine and Model are empty for those of the workflow's thread.
	Engine, Model string
	ReadOnly      bool
	Text          string
	// Spent is told the turn's tokens as they grow, and Pause is called while it waits for the person.
	Spent func(turn.Tokens)
	Pause func() (resume func())
}

// Step takes a turn and returns its run. Its permission requests appear in the workflow's thread, under that thread's
// mode and grants, and what it uses counts towards that thread's run.
func (s *Stage) Step(ctx context.Context, step StepTurn) (run Run, engineTitle string, err error) {
	c := s.run.seat.c
	thread, err := s.stepThread(ctx, step)
	if err != nil {
		return run, "", err
	}
	engineTitle = c.engineTitle(thread.Engine)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	approver := func(request turn.Permission) (turn.Decision, bool) {
		defer step.Pause()()
		return s.run.consult(ctx, request, c.activeRun(thread.ID).workingDir(), engineTitle+", for the step "+step.Title+","), true
	}
	if _, err := c.Send(ctx, Message{ThreadID: thread.ID, Text: step.Text, Approver: approver}); err != nil {
		return run, engineTitle, err
	}
	run, err = s.watchStep(ctx, thread.ID, step)
	if ctx.Err() != nil {
		run, err = c.Stop(context.WithoutCancel(ctx), thread.ID)
	}
	s.run.update(func() {
		used := turn.Usage{Tokens: *cmp.Or(run.Tokens, &turn.Tokens{}), Partial: run.TokensPartial || run.Tokens == nil, CostUSD: run.CostUSD}
		s.run.ofSteps = new(sumUsage(s.run.ofSteps, &used))
		s.run.totalUsage()
	})
	return run, engineTitle, cmp.Or(ctx.Err(), err)
}

// workingDir is empty for a run that has just ended.
func (r *activeRun) workingDir() string {
	if r == nil {
		return ""
	}
	return r.dir
}

func (s *Stage) watchStep(ctx context.Context, threadID string, step StepTurn) (Run, error) {
	c := s.run.seat.c
	err := c.Follow(ctx, threadID, func() (bool, error) {
		if active := c.activeRun(threadID); active != nil {
			active.mu.Lock()
			progress, going := active.run.Progress, !active.ended
			active.mu.Unlock()
			if progress.Tokens != nil {
				step.Spent(*progress.Tokens)
			}
			if going {
				if !progress.Stalled {
					s.Activity(step.Title + ": " + progress.Activity)
				}
				return false, nil
			}
		}
		thread, err := findThread(c.store.Read(ctx), threadID)
		return !thread.Running, err
	})
	if err != nil {
		return Run{}, err
	}
	return c.Wait(ctx, threadID)
}

func (s *Stage) stepThread(ctx context.Context, step StepTurn) (Thread, error) {
	c, parent := s.run.seat.c, s.Thread
	spec := NewThread{
		id: step.ThreadID, parentID: parent.ID, ProjectID: parent.ProjectID, BoardID: parent.BoardID, Title: step.Title,
		Surface: SurfaceStep, Purpose: parent.Purpose, Engine: cmp.Or(step.Engine, parent.Engine), Mode: turn.ModeAsk, Options: turn.Options{},
	}
	if step.ReadOnly && !spec.Purpose.ReadOnly() {
		spec.Purpose = turn.Review
	}
	if c.isLiteral(spec.Engine) {
		if spec.Engine = c.ReadyEngine(ctx, spec.Purpose, ""); spec.Engine == "" {
			return Thread{}, fault.New(fault.NotReady, "it needs an agent or a model, and none is ready. Set one up in Settings, under Agents")
		}
	}
	engine, err := c.Engine(spec.Engine)
	if err != nil {
		return Thread{}, err
	}
	if slices.Contains(engine.Describe().Modes, parent.Mode) {
		spec.Mode = parent.Mode
	}
	if spec.Engine == parent.Engine {
		maps.Copy(spec.Options, parent.Options)
	}
	if step.Model != "" {
		spec.Options[turn.OptionModel] = step.Model
	}
	if _, err := c.Thread(ctx, step.ThreadID); fault.CodeOf(err) == fault.NotFound {
		return c.CreateThread(ctx, spec)
	}
	// The person may have changed the mode or the agent while the workflow waited.
	return c.UpdateThread(ctx, step.ThreadID, ThreadPatch{Engine: &spec.Engine, Mode: &spec.Mode, Options: &spec.Options})
}

// Dismiss ends a step's agent soon, without waiting for it.
func (c *Conductor) Dismiss(threadID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.seats[threadID]; s != nil {
		s.dismissed.Store(true)
		s.evict()
	}
}
