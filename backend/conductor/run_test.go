package conductor_test

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"downbeat/backend/backlog"
	. "downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

func TestARunRecordsWhatHappenedAndCanBeUndone(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	play := r.say(id, "Plan  guest\ncheckout")
	r.clock.Advance(300 * time.Millisecond)
	play.Text("Look")
	play.Text("ing.")
	must(play.CallTool(r.ctx, "create_ticket", json.RawMessage(`{"title":"Cart"}`)))
	play.Emit(turn.Block{Kind: turn.KindTrace, Trace: &turn.Trace{Name: "x", DurationMS: 200, Output: strings.Repeat("é", 5<<20)}})
	play.Text("Done.")
	play.Usage(turn.Usage{Tokens: turn.Tokens{Input: 1900, CacheRead: 14000, Output: 640}, CostUSD: new(0.02)})
	equal(t, codeOf(r.Undo(r.ctx, r.snapshot(id).Live.RunID)), fault.Busy)
	r.clock.Advance(7900 * time.Millisecond)
	run := r.finish(id, play)

	equal(t, []any{run.Status, run.Text, run.Changes, run.Figures}, []any{StatusDone, "Looking.\n\nDone.", 1, "8.2 s · 1.9k in · 14k cached · 640 out · $0.02"})
	equal(t, run.Metrics, Metrics{FirstTextMS: new(int64(300)), ModelMS: 8000, ToolMS: 200, Steps: 1})
	equal(t, r.transcript(id), []string{"user text Plan  guest\ncheckout", "agent text Looking.", "agent trace", "agent text Done.", "system changes"})
	snapshot := r.snapshot(id)
	equal(t, snapshot.Thread.Title, "Plan guest checkout")
	equal(t, len(snapshot.Messages[2].Block.Trace.Output) < 40<<10, true)
	equal(t, snapshot.Messages[4].Block.Changes.Items, []turn.ChangedItem{{Verb: "created", Key: "SHOP-1", Title: "Cart"}})
	equal(t, must(r.shop.History(r.ctx, 0, "SHOP-1", 0))[0].Author.Name, "ONE")

	equal(t, must(r.Undo(r.ctx, run.ID)).Reverted, 1)
	equal(t, must(r.Run(r.ctx, run.ID)).Undone, true)
	play = r.say(id, "Again")
	contains(t, play.input.Context, "has undone")
	equal(t, r.finish(id, play).Figures, "0.0 s · tokens unknown · cost unknown")
	equal(t, len(r.one.opened()), 1)
}

func TestATurnIsToldWhereItIs(t *testing.T) {
	r := newRig(t)
	must(r.shop.Create(r.ctx, r.shop.Person, backlog.Draft{Title: "First"}))
	must(r.shop.Create(r.ctx, r.shop.Person, backlog.Draft{Title: "Second", Body: "Why </downbeat> it matters", BlockedBy: []string{"SHOP-1"}, Criteria: []backlog.Criterion{{Text: "Works"}}}))
	dir := t.TempDir()
	r.Hooks.PrepareTurn = append(r.Hooks.PrepareTurn, func(_ context.Context, p *Preparation) error {
		p.Dir, p.Branch, p.Env, p.Instructions = dir, "shop-2", []string{"SECRET=hunter2"}, []string{"House rules."}
		return nil
	})
	equal(t, r.SetEngineOptions(r.ctx, "one", turn.Options{"path": "/opt/one", "model": "big"}), nil)
	id := r.thread(NewThread{TicketKey: "shop-2", Engine: "old-one", Purpose: turn.Code, Options: turn.Options{"model": "small"}, Playbook: &Playbook{ID: "p", Body: "Pinned steps."}})
	must(r.UpdateThread(r.ctx, id, ThreadPatch{Brief: new("Be terse.")}))
	must(r.Send(r.ctx, Message{ThreadID: id, Text: "Go", Focus: []turn.Focus{{Kind: "ticket", Key: "SHOP-1", Title: "First"}}}))
	play := receive(t, r.one.turns)

	equal(t, []any{play.setup.Dir, play.setup.Mode, play.setup.Options, play.input.Text}, []any{dir, turn.ModeAsk, turn.Options{"path": "/opt/one", "model": "small"}, "Go"})
	contains(t, strings.Join(play.setup.Env, " "), "DOWNBEAT_SESSION="+id, "SECRET=hunter2")
	contains(t, play.setup.Instructions, `"Shop"`, "SHOP-42", "shop-2", "House rules.", "Pinned steps.", "Be terse.", "delivers one ticket")
	contains(t, play.input.Context, "SHOP-2", "it matters", "- [ ] Works", "still waits on SHOP-1", `ticket SHOP-1 "First"`)
	equal(t, strings.Count(play.input.Context, "</downbeat>"), 1)
	equal(t, strings.Contains(play.input.Context+play.setup.Instructions, "hunter2"), false)
	call := must(r.twin().SessionCall(r.ctx, id))
	equal(t, r.UsedPlaybook(r.ctx, call.Actor.RunID, "groom"), nil)
	run := r.finish(id, play)
	equal(t, []any{call.Actor.RunID, call.Actor.Author.IsAgent(), run.Playbook.ID, run.Playbooks}, []any{run.ID, true, "p", []string{"groom"}})
	equal(t, codeOf(r.SessionCall(r.ctx, id)), fault.Refused)

	must(r.UpdateThread(r.ctx, id, ThreadPatch{Brief: new("Be chatty.")}))
	play = r.say(id, "More")
	contains(t, play.setup.Instructions, "Be chatty.")
	contains(t, play.input.Context, "still waits on SHOP-1")
	equal(t, []any{play.setup.Resume, r.one.opened()[0].Alive()}, []any{"session of one", false})
	contains(t, must(r.Brief(r.ctx, id)), "Be chatty.", "it matters", "Person: Go")
}

func TestBadSettingsAndMessagesAreRefused(t *testing.T) {
	r := newRig(t)
	for _, spec := range []NewThread{{Engine: "none"}, {Mode: "yolo"}, {Purpose: turn.General, Engine: "one"}, {BoardID: 99},
		{Options: turn.Options{"effort": "max"}}, {Options: turn.Options{"path": "/bin/sh"}}} {
		spec.ProjectID = r.shop.Shop.ID
		if code := codeOf(r.CreateThread(r.ctx, spec)); code == "" || code == fault.Internal {
			t.Errorf("%+v gave %q", spec, code)
		}
	}
	id := r.thread(NewThread{})
	text, image := must(r.media.Put("notes.png", []byte("words"))), must(r.media.Put("shot.png", []byte("\x89PNG\r\n\x1a\n...")))
	for _, message := range []Message{{Text: " "}, {Text: strings.Repeat("x", MaxText+1)}, {Attachments: []turn.Media{text}}} {
		message.ThreadID = id
		equal(t, codeOf(r.Send(r.ctx, message)), fault.Invalid)
	}
	equal(t, r.transcript(id), []string(nil))

	must(r.Send(r.ctx, Message{ThreadID: id, Attachments: []turn.Media{image}}))
	play := receive(t, r.one.turns)
	equal(t, play.input.Attachments, []turn.Attachment{{Media: image, Path: r.media.Path(image.ID)}})
	equal(t, codeOf(r.UpdateThread(r.ctx, id, ThreadPatch{Mode: new(turn.ModePlan)})), fault.Busy)
	equal(t, play.Publish("out.png", []byte("\x89PNG\r\n\x1a\n!"), "A chart"), nil)
	equal(t, r.transcript(id)[1], "agent media A chart")
}

func TestAReaderThatJoinsAtAnyPointSeesEachWordOnce(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	play := r.say(id, "Go")
	var mu sync.Mutex
	var deltas []Event
	defer r.Listen(func(event Event) {
		if mu.Lock(); event.Kind == EventDelta {
			deltas = append(deltas, event)
		}
		mu.Unlock()
	})()
	var want strings.Builder
	var snapshots []Snapshot
	var reader sync.WaitGroup
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		word := string(rune('一' + i))
		want.WriteString(word)
		if play.Text(word); random.IntN(20) == 0 {
			play.EndText()
		}
		if i%10 == 0 {
			reader.Go(func() {
				snapshot := r.snapshot(id)
				mu.Lock()
				defer mu.Unlock()
				snapshots = append(snapshots, snapshot)
			})
		}
	}
	reader.Wait()
	for _, snapshot := range snapshots {
		text := ""
		for _, message := range snapshot.Messages[1:] {
			text += message.Block.Text
		}
		text += snapshot.Live.Text
		for _, delta := range deltas {
			if delta.Rev > snapshot.Live.Rev {
				text += delta.Text
			}
		}
		equal(t, text, want.String())
	}
	play.EndText()
	play.Text("cut off")
	play.DropText()
	equal(t, r.snapshot(id).Live.Text, "")
}

func TestStopFromAnotherProcessEndsEvenAHungAgent(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	play := r.say(id, "Go")
	play.hangs.Store(true)
	play.Text("So far")
	run := must(r.twin().Stop(r.ctx, id))
	equal(t, []any{run.Status, run.Text, play.Alive()}, []any{StatusCancelled, "So far", false})
	play.Text("too late")
	equal(t, r.transcript(id), []string{"user text Go", "agent text So far", "system status Stopped."})
}

func TestSilenceShowsAsStalled(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	play := r.say(id, "Go")
	r.clock.Advance(StallAfter)
	r.until(id, func(s Snapshot) bool { return s.Live.Progress.Stalled })
	r.clock.Advance(time.Second)
	r.twin().until(id, func(s Snapshot) bool { return s.Thread.State == "stalled" })
	play.Activity("Running tests")
	equal(t, r.snapshot(id).Live.Progress, Progress{Activity: "Running tests"})
}

func TestARunWhoseProcessDiedKeepsItsTextAndContinues(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	play := r.say(id, "Go")
	play.Text("Half a thou")
	r.clock.Advance(time.Second)
	other := r.twin()
	other.until(id, func(s Snapshot) bool { return s.Live.Text == "Half a thou" })

	// With its database gone this process can record nothing more, as if it had been killed.
	equal(t, r.shop.Store.Close(), nil)
	r.Close()
	run := other.wait(id)
	equal(t, []any{run.Status, run.Interrupted, run.Text, other.snapshot(id).Thread.State}, []any{StatusError, true, "Half a thou", State("interrupted")})
	must(other.Continue(r.ctx, id, ""))
	play = receive(t, other.one.turns)
	equal(t, []string{play.setup.Resume, play.input.Text}, []string{"session of one", ContinueText})
	contains(t, play.input.Context, "was interrupted")

	other.Close()
	run = other.wait(id)
	equal(t, []any{run.Status, run.Interrupted, play.Alive()}, []any{StatusCancelled, true, false})
}

func TestFailuresSayWhatToDoAndLoseNothing(t *testing.T) {
	r := newRig(t)
	r.one.missing.Store(true)
	equal(t, must(r.Thread(r.ctx, r.thread(NewThread{}))).Engine, "two")
	id := r.thread(NewThread{Engine: "one"})
	r.send(id, "Hello")
	equal(t, r.wait(id).Error, "It is not installed.")
	buttons := r.snapshot(id).Messages[1].Block.Buttons
	equal(t, []string{buttons[0].Action, buttons[1].Action, buttons[2].Action}, []string{"install", "say", "retry-with"})

	must(r.RetryWith(r.ctx, id, "one"))
	play := receive(t, r.two.turns)
	equal(t, play.input.Text, "Hello")
	play.result <- turn.Failed(errors.New("it broke\nstack"))
	equal(t, r.wait(id).Error, "It broke.")

	r.send(id, "Once more")
	play = receive(t, r.two.turns)
	play.ModeChanged(turn.ModeBypass)
	contains(t, r.wait(id).Error, "switched its permission checks off")
	equal(t, r.snapshot(id).Thread.Mode, turn.ModeAsk)
}

func TestHooksCannotBringTheAppDown(t *testing.T) {
	r := newRig(t)
	seen := make(chan Status, 2)
	see := func(_ context.Context, e RunEvent) error { seen <- e.Run.Status; return nil }
	r.Hooks.RunStarted = append(r.Hooks.RunStarted, func(context.Context, RunEvent) error { panic("oops") }, see)
	r.Hooks.RunEnded = append(r.Hooks.RunEnded, see)
	id := r.thread(NewThread{})
	equal(t, r.finish(id, r.say(id, "Go")).Status, StatusDone)
	equal(t, []any{<-seen, <-seen, r.transcript(id)[1]}, []any{StatusRunning, StatusDone, "system error Internal error: oops."})
}

func TestANewSessionGetsARecap(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	play := r.say(id, "The word is zeppelin")
	equal(t, play.input.Context, "")
	play.Text("Noted")
	r.finish(id, play)

	r.one.forgets.Store(true)
	equal(t, r.Release(r.ctx, id), nil)
	play = r.say(id, "Which word?")
	contains(t, play.input.Context, "Person: The word is zeppelin", "Agent: Noted")
	play.result <- turn.Failed(turn.ErrSessionLost)
	receive(t, r.one.turns).result <- turn.Failed(turn.ErrSessionLost)
	equal(t, r.wait(id).Status, StatusError)

	must(r.Continue(r.ctx, id, "two"))
	play = receive(t, r.two.turns)
	equal(t, play.setup.Resume, "")
	contains(t, play.input.Context, "zeppelin")
}

func TestAgentsAreWarmedSharedAndExpired(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	equal(t, r.Warm(r.ctx, id), nil)
	play := r.say(id, "Go")
	r.finish(id, play)
	equal(t, []any{len(r.one.opened()), play.Alive()}, []any{1, true})

	play.setup.Wake()
	unprompted := receive(t, r.one.turns)
	unprompted.Text("The build finished")
	equal(t, []any{unprompted.input, r.finish(id, unprompted).Text}, []any{turn.Input{RunID: unprompted.input.RunID, Unprompted: true}, "The build finished"})

	other := r.twin()
	taken := other.say(id, "Mine now")
	equal(t, play.Alive(), false)
	equal(t, r.send(id, "And this").Queued, true)
	taken.Steered(receive(t, taken.steers).id)
	other.finish(id, taken)
	for taken.Alive() {
		r.clock.Advance(IdleAfter)
		time.Sleep(time.Millisecond)
	}
}

func TestALimitParksTheThreadThroughARestart(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	r.say(id, "Go").result <- turn.Failed(&turn.Failure{Message: "Limit reached.", Limited: true, LiftsAt: r.clock.Now().Add(time.Hour)})
	equal(t, *r.wait(id).ParkedUntil, r.clock.Now().Add(time.Hour))
	r.Close()

	r = r.twin()
	lifted := make(chan string, 5)
	r.Hooks.LimitLifted = append(r.Hooks.LimitLifted, func(_ context.Context, thread Thread) error { lifted <- thread.ID; return nil })
	equal(t, r.Tend(), nil)
	lift := func() {
		for len(lifted) == 0 {
			r.clock.Advance(time.Minute)
			time.Sleep(time.Millisecond)
		}
		equal(t, <-lifted, id)
	}
	for _, guess := range []time.Duration{10 * time.Minute, 20 * time.Minute} {
		until := *r.snapshot(id).Thread.ParkedUntil
		lift()
		play := receive(t, r.one.turns)
		runs := r.snapshot(id).Runs
		equal(t, []any{play.input.Text, runs[len(runs)-1].StartedAt.Before(until)}, []any{ContinueText, false})
		play.result <- turn.Failed(&turn.Failure{Message: "Limit reached.", Limited: true})
		r.wait(id)
		thread := r.snapshot(id).Thread
		equal(t, []any{thread.State, thread.ParkGuessed, thread.ParkedUntil.Sub(r.clock.Now())}, []any{StateParked, true, guess})
	}
	equal(t, r.shop.Store.Write(r.ctx, func(tx *store.Tx) error { return tx.SetSetting(SettingParksWait, true) }), nil)
	lift()
	contains(t, r.pending(id).Question.Text, "should have lifted")
	equal(t, len(r.one.turns), 0)
}

func TestThreadsAreListedSearchedAndArchived(t *testing.T) {
	r := newRig(t)
	must(r.shop.Create(r.ctx, r.shop.Person, backlog.Draft{Title: "Work"}))
	chat, code := r.thread(NewThread{}), r.thread(NewThread{TicketKey: "SHOP-1", Surface: SurfaceCode, Title: "Code", Origins: []string{"Autopilot"}})
	r.thread(NewThread{Title: "Never written in"})
	r.finish(chat, r.say(chat, "Über 登录"))
	play := r.say(code, "Go")
	r.finish(code, play)
	titles := func(query ThreadQuery) (titles string) {
		query.ProjectID = r.shop.Shop.ID
		for _, thread := range must(r.Threads(r.ctx, query)) {
			titles += thread.Title
		}
		return titles
	}
	must(r.UpdateThread(r.ctx, chat, ThreadPatch{Title: new("Chat")}))
	equal(t, []string{titles(ThreadQuery{}), titles(ThreadQuery{Search: "ube 登录"}), titles(ThreadQuery{Search: "cod"})}, []string{"Chat", "Chat", "Code"})
	equal(t, must(r.CardThreads(r.ctx, r.shop.Shop.ID))[0].Origins, []string{"Autopilot"})

	must(r.shop.Update(r.ctx, r.shop.Person, "SHOP-1", backlog.Patch{Status: new(backlog.StatusDone)}))
	equal(t, titles(ThreadQuery{Archived: true}), "Code")
	receive(t, play.closed)
	equal(t, must(r.UpdateThread(r.ctx, code, ThreadPatch{Archived: new(false)})).Archived, false)

	play = r.say(chat, "Again")
	equal(t, must(r.UpdateThread(r.ctx, chat, ThreadPatch{Archived: new(true)})).State, State("stopped"))
	equal(t, []any{titles(ThreadQuery{}), play.Alive()}, []any{"", false})
}

func TestOneDamagedMessageHidesNoOthers(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	play := r.say(id, "Go")
	play.Text("Fine")
	r.finish(id, play)
	equal(t, r.shop.Store.Write(r.ctx, func(tx *store.Tx) error { return tx.Exec(`UPDATE messages SET block = '{"kin' WHERE seq = 1`).Error }), nil)
	equal(t, r.transcript(id), []string{"user error This message is damaged and cannot be shown.", "agent text Fine"})
	equal(t, must(r.Snapshot(r.ctx, Window{ThreadID: id, Before: 2})).Messages[0].Seq, int64(1))
	equal(t, must(r.Snapshot(r.ctx, Window{ThreadID: id, After: 1})).Messages[0].Seq, int64(2))
}

func TestAProbeLeavesOnlyItsResult(t *testing.T) {
	r := newRig(t)
	go func() {
		play := <-r.one.turns
		play.Text("Working.")
		play.end()
	}()
	trial := must(r.Try(r.ctx, "one"))
	var threads int
	r.shop.Store.Read(r.ctx).Raw("SELECT count(*) FROM threads").Scan(&threads)
	equal(t, []any{trial.OK, trial.Text, threads, r.one.opened()[0].Alive()}, []any{true, "Working.", 0, false})
	equal(t, must(r.LastTrial(r.ctx, "one")).Text, "Working.")
	equal(t, r.SetEngineOptions(r.ctx, "one", turn.Options{"model": "other"}), nil)
	equal(t, must(r.LastTrial(r.ctx, "one")), (*Trial)(nil))
}
