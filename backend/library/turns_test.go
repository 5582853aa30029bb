package library_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/delivery"
	"downbeat/backend/ledger"
	"downbeat/backend/turn"
	"downbeat/engines/enginetest"
)

func (r *rig) say(threadID, text string) conductor.Run {
	r.t.Helper()
	must(r.Conductor.Send(r.t.Context(), conductor.Message{ThreadID: threadID, Text: text}))
	run := must(r.Conductor.Wait(r.t.Context(), threadID))
	if run.Status != conductor.StatusDone {
		r.t.Fatalf("the run ended %s: %s", run.Status, run.Error)
	}
	return run
}

func (r *rig) wantSystem(has []string, lacks ...string) {
	r.t.Helper()
	system := r.model.Last().System
	for _, words := range slices.Concat(has, lacks) {
		if strings.Contains(system, words) != slices.Contains(has, words) {
			r.t.Errorf("%q in the system prompt: %v", words, strings.Contains(system, words))
		}
	}
}

func TestEditsOnDiskReachTheNextTurnOfAWarmThread(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const rules = "Prices are in  *cents*.\n\n\t<b>100%</b> & always"
	r.repo.Write(".downbeat/rules.md", rules)
	thread := must(r.Conductor.CreateThread(t.Context(), conductor.NewThread{ProjectID: r.project.ID})).ID
	r.say(thread, "My first message")
	r.wantSystem([]string{rules, "- groom: ", "- review: "}, "- implement: ", "Merge true duplicates")

	// As an editor saves: to another name, then by renaming.
	r.repo.Write(".downbeat/rules.md", "Prices are in euros.", ".downbeat/playbooks/ship/SKILL.md~", skill("ship", "a release is due"))
	check(os.Rename(r.repo.Path(".downbeat/playbooks/ship/SKILL.md~"), r.repo.Path(".downbeat/playbooks/ship/SKILL.md")))
	r.own.Write("files/SHOP/specs/checkout.md", "Guests may pay.")
	r.model.Script(enginetest.On("Release it", enginetest.Call("get_playbook", map[string]any{"id": "ship"})))
	run := r.say(thread, "Release it")

	r.wantSystem([]string{"Prices are in euros.", "- ship: a release is due"}, "cents", "checkout.md")
	last := r.model.Last()
	if !last.Has("My first message") || !last.Has("Steps for a release is due") || last.Has("Guests may pay") || !slices.Equal(run.Playbooks, []string{"ship"}) {
		t.Errorf("the run used %v, and the model saw:\n%s", run.Playbooks, last.Text("tool"))
	}
	r.say(thread, "Thanks")
	if told := strings.Count(r.model.Last().Text("user"), "specs/checkout.md"); told != 1 {
		t.Errorf("an unchanged index was sent %d times", told)
	}
}

func TestBrokenFilesAreReportedInTheThreadAndTheTurnGoesOn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.repo.Write(".downbeat/rules.md", "fine\ncaf\xe9", ".downbeat/playbooks/x/SKILL.md", "oops")
	thread := must(r.Conductor.CreateThread(t.Context(), conductor.NewThread{ProjectID: r.project.ID})).ID
	r.say(thread, "Hello")
	var told string
	for _, message := range must(r.Conductor.Snapshot(t.Context(), conductor.Window{ThreadID: thread})).Messages {
		told += message.Block.Text
	}
	if !strings.Contains(told, "rules.md, line 2") || !strings.Contains(told, "SKILL.md, line 1") {
		t.Errorf("told %q", told)
	}
	r.wantSystem([]string{"- groom: "})
}

func TestADeliveryIsOfferedThePlaybooksThatFitIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.repo.Write(".downbeat/rules.md", "Be kind.", ".downbeat/playbooks/x/SKILL.md", skill("teleport", "never", "requires: [magic]"))
	r.model.Script(enginetest.On("Work on SHOP-2", enginetest.Write("plan.md", "# Plan\n")))
	for _, work := range []struct {
		kind       backlog.WorkType
		has, lacks string
	}{{backlog.WorkCoding, "- implement: ", "- write-document: "}, {backlog.WorkGeneral, "- write-document: ", "- implement: "}} {
		ticket := must(r.Backlog.Create(t.Context(), ledger.Person(r.project.ID), backlog.Draft{Title: "Do it", WorkType: work.kind}))
		must(r.Conductor.Wait(t.Context(), must(r.Delivery.Start(t.Context(), delivery.StartRequest{Key: ticket.Key, Mode: turn.ModeAcceptEdits})).ThreadID))
		r.wantSystem([]string{work.has, "Be kind."}, work.lacks, "teleport")
	}
	if r.own.Read("files/SHOP/plan.md") != "# Plan\n" || r.repo.Read("plan.md") != "" {
		t.Error("general work did not write to Files")
	}
}

func TestAMessageThatBeginsWithAPlaybookIsNotTakenForTheAgentsOwnCommand(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	thread := must(r.Conductor.CreateThread(t.Context(), conductor.NewThread{ProjectID: r.project.ID})).ID
	for _, text := range []string{"/groom the top ten", "/review SHOP-1"} {
		if r.say(thread, text); len(r.model.Requests()) == 0 || !strings.Contains(r.model.Last().Text("user"), text) {
			t.Fatalf("%q did not reach the model as typed", text)
		}
	}
}
