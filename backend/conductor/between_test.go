package conductor_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "downbeat/backend/conductor"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

func TestAWarmAgentDoesNotOutliveItsPermissionMode(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{Purpose: turn.Code, Mode: turn.ModeBypass})
	play := r.say(id, "Go")
	r.finish(id, play)
	must(r.twin().UpdateThread(r.ctx, id, ThreadPatch{Mode: new(turn.ModeAsk)}))
	play.setup.Wake()
	select {
	case <-play.closed:
	case <-r.one.turns:
		t.Fatal("it took a turn with its checks still off")
	}
	equal(t, r.say(id, "More").setup.Mode, turn.ModeAsk)
}

func TestGrantsChangeNothingWhileThePlanIsNotApproved(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{Purpose: turn.Code})
	play := r.say(id, "Go")
	decided := play.permit(command("git commit -m a"))
	must(r.Answer(r.ctx, r.pending(id).Typed("always")))
	receive(t, decided)
	r.finish(id, play)

	must(r.UpdateThread(r.ctx, id, ThreadPatch{Mode: new(turn.ModePlan)}))
	decline := func(turn.Permission) (turn.Decision, bool) { return turn.Decision{}, true }
	must(r.Send(r.ctx, Message{ThreadID: id, Text: "Plan", Approver: decline}))
	play = receive(t, r.one.turns)
	equal(t, receive(t, play.permit(command("git commit -m b"))).Allow, false)
	play.ModeChanged(turn.ModeAsk)
	equal(t, receive(t, play.permit(command("git commit -m b"))).Allow, true)
}

func TestWhatAFailedStartKeptFromTheAgentReachesItsNextTurn(t *testing.T) {
	r := newRig(t)
	var broken atomic.Bool
	r.Hooks.PrepareTurn = append(r.Hooks.PrepareTurn, func(context.Context, *Preparation) error {
		if broken.Load() {
			return errors.New("set-up failed")
		}
		return nil
	})
	id := r.thread(NewThread{})
	play := r.say(id, "Paint it")
	play.Ask(turn.Question{Text: "Which colour?"})
	r.finish(id, play)

	broken.Store(true)
	must(r.Answer(r.ctx, r.pending(id).Typed("Teal")))
	r.wait(id)
	r.send(id, "And the door")
	equal(t, r.wait(id).Status, StatusError)
	broken.Store(false)
	must(r.Continue(r.ctx, id, ""))
	play = receive(t, r.one.turns)
	contains(t, play.input.Context, "Person: Teal", "Person: And the door")
	equal(t, strings.Contains(play.input.Context, "Paint it"), false)
	r.finish(id, play)
	equal(t, r.say(id, "Thanks").input.Context, "")
}

func TestAStopThatArrivesAsTheRunClosesStillEndsTheAgent(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	r.Hooks.RunEnded = append(r.Hooks.RunEnded, func(ctx context.Context, _ RunEvent) error {
		noWait, cancel := context.WithCancel(ctx)
		cancel()
		_, _ = r.Stop(noWait, id)
		return nil
	})
	play := r.say(id, "Go")
	equal(t, r.finish(id, play).Status, StatusCancelled)
	receive(t, play.closed)
}

func TestAStepThatWakesByItselfCannotWaitOnAnUnseenRequest(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{Purpose: turn.Code, Surface: SurfaceStep})
	play := r.say(id, "Go")
	r.finish(id, play)
	play.setup.Wake()
	equal(t, receive(t, receive(t, r.one.turns).permit(command("make"))).Allow, false)
}

func TestStreamedTextSurvivesABlockThatCannotBeStored(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	play := r.say(id, "Go")
	play.Text("So far")
	play.Ask(turn.Question{})
	equal(t, r.wait(id).Text, "So far")
}

// limited is a workflow that meets a usage limit each time it is driven.
type limited struct{ Workflows }

func (limited) Drive(context.Context, *Stage, string) turn.Result {
	return turn.Failed(&turn.Failure{Message: "Limit reached.", Limited: true})
}

func TestSayingYesAfterALimitResumesTheWorkflowThatMetIt(t *testing.T) {
	r := newRig(t)
	r.Workflows = limited{}
	id := r.thread(NewThread{})
	must(r.Cue(r.ctx, id, "flow", "Flow", nil, func(tx *store.Tx) error { return tx.SetSetting(SettingParksWait, true) }))
	r.wait(id)
	r.clock.Advance(time.Hour)
	equal(t, r.Tend(), nil)
	sent := must(r.Answer(r.ctx, r.pending(id).Typed("1")))
	equal(t, must(r.Run(r.ctx, sent.RunID)).WorkflowRun, "flow")
	r.wait(id)
	equal(t, r.snapshot(id).Pending, (*Pending)(nil))
}
