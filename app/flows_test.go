package app_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"downbeat/app"
	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/flows"
	"downbeat/backend/ledger"
	"downbeat/backend/proc"
	"downbeat/backend/turn"
	"downbeat/backend/workflow"
	script "downbeat/engines/enginetest"
	"downbeat/engines/enginetest/suite"
)

const triage = `title: Triage a bug report
input: {type: object, required: [report], properties: {report: {type: string}}}
steps:
  - name: classify
    retries: 1
    agent:
      prompt: "How severe is this? ${{ input.report }}"
      asks: true
      output: {type: object, required: [severity], properties: {severity: {enum: [low, high]}}}
  - name: file
    if: steps.classify.severity == "high"
    tool: {name: create_ticket, args: {title: "${{ input.report }}", priority: urgent}}
`

func (m *machine) addFlow(name, text string) {
	must(0, script.WriteFile(filepath.Join(must(m.Backlog.Project(m.t.Context(), m.project)).Folder, flows.Folder, name+".yaml"), text))
}

func (m *machine) startFlow(name, input, engine string) flows.Run {
	return must(m.Flows.Start(m.t.Context(), flows.Start{ProjectID: m.project, Workflow: name, Input: json.RawMessage(input), Engine: engine}))
}

// rested returns a thread once its runs have ended.
func (m *machine) rested(threadID string) conductor.Snapshot {
	must(m.Conductor.Wait(m.t.Context(), threadID))
	return must(m.Conductor.Snapshot(m.t.Context(), conductor.Window{ThreadID: threadID}))
}

func (m *machine) say(threadID, text string) conductor.Snapshot {
	must(m.Conductor.Send(m.t.Context(), conductor.Message{ThreadID: threadID, Text: text}))
	return m.rested(threadID)
}

func (m *machine) addTicket(draft backlog.Draft) {
	must(m.Backlog.Create(m.t.Context(), ledger.Person(m.project), draft))
}

func (m *machine) has(value any, parts ...string) {
	m.t.Helper()
	text := string(must(json.Marshal(value)))
	for _, part := range parts {
		if !strings.Contains(text, part) {
			m.t.Fatalf("%s is missing from %s", part, text)
		}
	}
}

func (m *machine) ticket(key string) backlog.Ticket {
	return must(m.Backlog.Get(m.t.Context(), 0, key))
}

func (m *machine) flow(id string) flows.Run { return must(m.Flows.Run(m.t.Context(), id)) }

func (m *machine) restart() {
	_ = m.Close()
	m.App = must(app.Open(m.t.Context(), m.options))
}

func TestAnAgentStepAsksSurvivesARestartIsRepairedAndSubmits(t *testing.T) {
	for engine, agents := range map[string][]string{"claude-code": {"claude-code"}, "codex": {"codex"}, "model": nil} {
		t.Run(engine, func(t *testing.T) {
			m := newMachine(t, agents...)
			m.addModel("Local")
			m.addFlow("triage", triage)
			m.model.Script(
				script.On("How severe", script.Call("submit_questions", map[string]any{"questions": []any{map[string]any{"id": "who", "text": "Who is hit?", "options": []string{"Everyone", "Staff"}}}})),
				script.On("The person answered", script.Call("submit_result", map[string]any{"severity": "dire"})),
				script.On("did not complete the step", script.Call("submit_result", map[string]any{"severity": "high"})))
			run := m.startFlow("triage", `{"report":"Checkout is down"}`, engine)
			m.has(m.rested(run.ThreadID).Pending, `"kind":"workflow"`, "Triage a bug report", `"step":"classify"`, "Who is hit?")
			m.has(m.flow(run.ID), `"status":"suspended"`, `"state":"waiting"`)

			m.restart()
			thread := m.say(run.ThreadID, "everyone")
			m.has(m.flow(run.ID), `"status":"completed"`, `"key":"SHOP-1"`)
			m.has(m.model.Last().Messages, "Checkout is down", "Everyone", "severity: enum")
			m.has(thread.Cards, `"label":"classify","state":"ok"`, "tokens", `"label":"file","state":"ok"`)
			last := thread.Runs[len(thread.Runs)-1]
			suite.Want(t, last.Tokens.Output > 0 && last.Changes == 1 && m.ticket("SHOP-1").Priority == "urgent", "the steps' tokens and changes on the run", last)
			suite.Want(t, len(must(m.Conductor.Threads(t.Context(), conductor.ThreadQuery{ProjectID: m.project, All: true}))) == 1, "the step's thread unlisted", nil)
		})
	}
}

func TestALimitInAStepParksItsWorkflowAndARefusalFailsIt(t *testing.T) {
	m := newMachine(t, "claude-code")
	m.addFlow("note", "title: Note\nsteps: [{name: write, agent: {prompt: Write the note}}]")
	m.model.Script(script.On("Write the note", script.Reply{{Limit: time.Now().Add(time.Hour).Unix(), Times: 1}, {Text: "A note."}}))
	run := m.startFlow("note", "", "claude-code")
	m.has([]any{m.rested(run.ThreadID).Thread, m.flow(run.ID)}, `"state":"parked"`, `"status":"parked"`)
	must(0, m.Conductor.Tend())
	suite.Eventually(t, "the workflow to go on", func() bool {
		if !m.thread(run.ThreadID).Running {
			m.clock.Advance(10 * time.Minute)
		}
		return m.flow(run.ID).Status == workflow.Completed
	})
	m.has(m.rested(run.ThreadID).Messages, "A note.")

	m.addModel("Local")
	m.model.Script(script.On("Write the note", script.Reply{{Status: 400, Code: "invalid_request_error", Message: "Not this one"}}))
	run = m.startFlow("note", "", "model")
	m.rested(run.ThreadID)
	m.has(m.flow(run.ID), `"status":"failed"`, "the step write failed", "Not this one", `"resumable":true`)
}

func TestAnAgentRunsAWorkflowAsAToolAndHandlesAnOffScriptReply(t *testing.T) {
	m := newMachine(t, "claude-code")
	id := m.ask("claude-code", "Hello")
	m.rested(id)
	m.addFlow("ship-it", "title: Ship it\nsteps:\n- {name: where, ask: [{id: to, text: Where?, options: [Staging, Live]}]}\n- {name: ship, command: 'echo ${{ steps.where.to }}'}")
	m.model.Script(script.On("Release", script.Call("flow_ship_it", nil)), script.On("the safe one", script.Call("answer_workflow", map[string]any{"answer": "Staging"})),
		script.On("Never mind", script.Call("cancel_workflow", nil)))
	m.has(m.say(id, "Release").Runs, `"status":"asked"`)
	m.has(m.model.Last().Text("tool"), "suspended")
	suite.Want(t, m.say(id, "Never mind").Pending == nil, "the question withdrawn", nil)
	m.has(m.model.Last().Text("user"), "is waiting on the question")

	m.say(id, "Release")
	must(m.Conductor.Send(t.Context(), conductor.Message{ThreadID: id, Text: "the safe one"}))
	suite.Eventually(t, "its command to ask", func() bool { return m.thread(id).State == conductor.StatePermission })
	pending := must(m.Conductor.Pending(t.Context(), id))
	m.has(pending.Permission.Command, "'Staging'", "echo")
	must(m.Conductor.Answer(t.Context(), pending.Typed("once")))
	m.rested(id)
	m.has(must(m.Flows.Runs(t.Context(), m.project, "ship-it", 0)), `"status":"completed"`, `"output":"Staging\n"`, `"status":"cancelled"`)
}

func TestWithNothingInstalledTheMenuCapturesAndAdvises(t *testing.T) {
	m := newMachine(t)
	m.addTicket(backlog.Draft{Title: "Retry failed webhooks"})
	m.addTicket(backlog.Draft{Title: "Base"})
	m.addTicket(backlog.Draft{Title: "On top", BlockedBy: []string{"SHOP-2"}, Priority: "urgent"})
	m.addTicket(backlog.Draft{Title: "Nearly there", Status: "in_review"})
	id := must(m.Conductor.CreateThread(t.Context(), conductor.NewThread{ProjectID: m.project, OrMenu: true})).ID
	thread := m.say(id, "Hello?")
	m.has([]any{thread.Pending.Question, thread.Messages, thread.Runs}, `"options":["Capture a ticket","What should I do next?"]`, `"pane":"agents"`, "no model")
	must(m.Conductor.Answer(t.Context(), thread.Pending.Typed("2")))
	m.has(m.rested(id).Messages, `SHOP-4 Nearly there\n\n**Ready to start:**\n\n- SHOP-2 Base (1 waiting for it)\n- SHOP-1`)

	m.say(id, "capture a ticket")
	m.has(m.say(id, "Retry the failed webhooks\nStripe's too").Pending.Question, "SHOP-1 Retry failed webhooks")
	m.has(m.say(id, "hm").Pending.Question, "That answer did not fit")
	m.say(id, "Add it to SHOP-1")
	m.has(must(m.Backlog.Detail(t.Context(), 0, "SHOP-1")).Comments, "Stripe's too")

	m.rested(m.startFlow("capture", `{"text":"Print labels\nOn A4"}`, "").ThreadID)
	m.has(m.ticket("SHOP-5"), `"title":"Print labels"`, `"body":"On A4"`)
	run := m.startFlow("plan-epic", `{"goal":"More"}`, "")
	m.rested(run.ThreadID)
	m.has(m.flow(run.ID).Error, "needs an agent or a model")
}

func TestAnEpicIsPlannedOnACardThatThePersonEdits(t *testing.T) {
	m := newMachine(t)
	m.addModel("Local")
	draft := func(title string) script.Reply {
		return script.Call("submit_result", map[string]any{"epic": map[string]any{"title": title}, "tickets": []any{
			map[string]any{"ref": "a", "title": "Cart"}, map[string]any{"ref": "b", "title": "Mail"}, map[string]any{"ref": "c", "title": "Lookup", "blockedBy": []string{"a", "b"}},
		}})
	}
	m.model.Script(script.On("Guests can buy", draft("First try")), script.On("wants a change", draft("Guest checkout")))
	id := m.startFlow("plan-epic", "", "model").ThreadID
	m.has(m.rested(id).Pending.Question, "What should the epic achieve?")
	m.say(id, "Guests can buy")
	cards := m.say(id, "Call it something else").Cards
	m.has(m.model.Last().Text("user"), "Guests can buy", "Call it something else", "First try")

	card := cards[len(cards)-1]
	card.Data = json.RawMessage(strings.NewReplacer(`"Cart"`, `"My cart"`, `"Mail","include":true`, `"Mail","include":false`).Replace(string(card.Data)))
	must(m.Conductor.EditCard(t.Context(), id, card))
	thread := m.say(id, "Create these tickets")
	m.has([]any{m.ticket("SHOP-1"), m.ticket("SHOP-2"), m.ticket("SHOP-3")}, "Guest checkout", "My cart", `"parent":"SHOP-1","blockedBy":["SHOP-2"]`)
	undone := must(m.Conductor.Undo(t.Context(), thread.Thread.LastRunID))
	suite.Want(t, undone.Reverted == 3, "one undo for the whole plan", undone)
}

func TestDependenciesThatFollowFromARunAreOffered(t *testing.T) {
	m := newMachine(t)
	m.addModel("Local")
	m.addTicket(backlog.Draft{Title: "First"})
	m.addTicket(backlog.Draft{Title: "Middle", BlockedBy: []string{"SHOP-1"}})
	m.addTicket(backlog.Draft{Title: "Last", BlockedBy: []string{"SHOP-2"}})
	m.addTicket(backlog.Draft{Title: "Rescoped", Body: "Needs SHOP-1.", BlockedBy: []string{"SHOP-1"}})
	m.model.Script(script.On("Tidy", script.Call("delete_ticket", map[string]any{"key": "SHOP-2"}),
		script.Call("update_ticket", map[string]any{"key": "SHOP-4", "body": "Stands alone."}),
		script.Call("create_ticket", map[string]any{"title": "Extra", "body": "Do it after shop-3, and see SHOP-1."})),
		script.On("Plain", script.Call("create_ticket", map[string]any{"title": "Unrelated"})),
		script.On("Break", script.Call("create_ticket", map[string]any{"title": "Late", "body": "Depends on SHOP-1"}), script.Reply{{Status: 400, Message: "No"}}))
	id := m.ask("model", "Tidy up")
	m.has(m.rested(id).Pending.Question.Options, `["SHOP-3 waits for SHOP-1","SHOP-4 no longer waits for SHOP-1","SHOP-5 waits for SHOP-3","Leave them as they are"]`)
	requests := len(m.model.Requests())
	m.say(id, "1, 2")
	m.has(fmt.Sprint(m.ticket("SHOP-3").BlockedBy, m.ticket("SHOP-4").BlockedBy, m.ticket("SHOP-5").BlockedBy, len(m.model.Requests())-requests), "[SHOP-1] [] [] 0")

	suite.Want(t, m.say(id, "Plain").Pending == nil, "no question when nothing follows", nil)
	thread := m.say(id, "Break")
	suite.Want(t, thread.Pending == nil && thread.Messages[len(thread.Messages)-3].Block.Kind == turn.KindNote, "only a note after a failure", thread.Messages)
}

func TestAnAgentCannotAnswerAWorkflowBeforeThePersonHasSpoken(t *testing.T) {
	m := newMachine(t)
	m.addModel("Local")
	m.addFlow("gate", "title: Gate\nsteps:\n- {name: sure, ask: [{id: ok, text: Sure?, options: [Go]}]}\n- {name: file, tool: {name: create_ticket, args: {title: Filed}}}")
	m.model.Script(script.On("Begin", script.Call("flow_gate", nil), script.Call("answer_workflow", map[string]any{"answer": "Go"})))
	m.has(m.rested(m.ask("model", "Begin")).Pending, "Sure?")
	m.has(m.model.Last().Text("tool"), "is for the person")
}

func TestAWorkflowQueuedBehindAnotherIsCancelledAloneAndOutlivesItsFailure(t *testing.T) {
	m := newMachine(t)
	m.addFlow("slow", "title: Slow\nsteps: [{name: wait, command: 'true'}]")
	id := m.startFlow("slow", "", "").ThreadID
	suite.Eventually(t, "its command to ask", func() bool { return m.thread(id).State == conductor.StatePermission })
	behind := func() string {
		return must(m.Flows.Start(t.Context(), flows.Start{ProjectID: m.project, ThreadID: id, Workflow: "next"})).ID
	}
	unwanted, wanted := behind(), behind()
	must(0, m.Flows.Cancel(t.Context(), unwanted))
	m.has([]any{m.flow(unwanted), m.thread(id)}, `"status":"cancelled"`, `"state":"permission"`)

	must(m.Conductor.Answer(t.Context(), must(m.Conductor.Pending(t.Context(), id)).Typed("deny")))
	m.rested(id)
	must(m.Flows.Resume(t.Context(), wanted, nil))
	m.rested(id)
	m.has(m.flow(wanted), `"status":"completed"`)
}

func TestTheAgentOfAStepEndsWhenItsWorkflowFails(t *testing.T) {
	m := newMachine(t)
	m.addModel("Local")
	m.addFlow("kept", "title: Kept\nsteps:\n- {name: talk, agent: {prompt: Talk, keepSession: true}}\n- {name: look, tool: {name: get_ticket, args: {key: SHOP-9}}}")
	m.model.Script(script.On("Talk", script.Reply{{Text: "Hello."}}))
	run := m.startFlow("kept", "", "model")
	m.rested(run.ThreadID)
	m.has(m.flow(run.ID), "the step look failed")
	suite.Eventually(t, "the step's agent to end", func() bool {
		lease := must(proc.TryLease(m.Store.Path("locks", "threads", m.flow(run.ID).Steps[0].ThreadID+".processes")))
		if lease != nil {
			lease.Release()
		}
		return lease != nil
	})
}
