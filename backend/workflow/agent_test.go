package workflow_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"downbeat/backend/workflow"
	. "downbeat/backend/workflow/flowtest"
)

const graded = `
model: big
steps:
  - name: grade
    retries: 1
    timeout: 1m
    agent:
      prompt: Grade it
      asks: true
      maxTokens: 100
      output: {type: object, required: [mark], properties: {mark: {enum: [low, high]}}}`

func TestAgentSteps(t *testing.T) {
	cases(t, graded, `
- name: only a submission is output
  agents: {grade: [{submitRaw: {tool: create_ticket, args: {mark: low}}, text: '{"mark":"low"}'}, {reply: {mark: high}, text: "On second thought, low."}]}
  expect: {output: {mark: high}, agents: {grade: {sessions: 1, models: [big], messages: [Report only by calling submit_result, submit_result was not called]}}}
- name: two repairs name the violation, then a retry opens a fresh session
  agents: {grade: [{reply: {mark: mid}}, {raw: Sorry}, {reply: {}}, {reply: {mark: low}}]}
  expect: {agents: {grade: {sessions: 2, remaining: 0, messages: [Grade it, "mark: enum", was not called, Grade it]}}}
- name: a refusal is the provider's, and spends no repair
  agents: {grade: [{fails: {message: Overloaded}}, {fails: {kind: context-window-exceeded, message: Too long}}]}
  expect: {status: failed, error: "grade failed: the provider refused (context-window-exceeded): Too long", agents: {grade: {sessions: 2}}}
- name: tokens add up over an attempt and start again on retry
  agents: {grade: [{raw: a, usage: 60}, {reply: {mark: high}, usage: 60}, {reply: {mark: low}, usage: 90}]}
  expect: {output: {mark: low}}
- name: so does time
  agents: {grade: [{raw: a, takes: 40s}, {reply: {mark: high}, takes: 40s}, {reply: {mark: low}, takes: 2m}]}
  expect: {status: failed, error: time limit of 1m}
- name: answers go to the same session, and a wrong one is asked again
  agents: {grade: [{ask: [{id: who, text: "Who?", options: [Staff, Guests]}], text: Waiting.}, {reply: {mark: low}}]}
  answers: {grade: [{who: Nobody}, {who: guests}]}
  expect: {agents: {grade: {sessions: 1, messages: [submit_questions, '{"who":"Guests"}']}}}
- name: bad questions are repaired
  agents: {grade: [{submitRaw: {tool: submit_questions, args: {questions: []}}}, {reply: {mark: low}}]}
  expect: {agents: {grade: {messages: [Grade, submit_questions were not valid]}}}
- name: a limit parks
  agents: {grade: [{limit: true}, {reply: {mark: low}}]}
  expect: {status: parked, agents: {grade: {remaining: 1}}}`)

	cases(t, `
steps:
  - {name: plain, agent: {prompt: Say, model: small}}
  - {name: count, agent: {prompt: "Count ${{ steps.plain }}", output: {type: integer}}}
  - {name: never, if: steps.count > 5, agent: {prompt: No}}`, `
- agents: {plain: [{submitRaw: {tool: submit_questions, args: {}}}, {reply: apples}], count: [{reply: 3}], never: [{raw: unused}]}
  expect:
    output: 3
    agents: {plain: {models: [small], messages: [Say, cannot ask]}, count: {messages: [Count apples]}, never: {sessions: 0, remaining: 0, messages: []}}`)
}

func TestWaitingAndLimitsSpendNeitherTimeNorRetries(t *testing.T) {
	program, question := must(parse(graded)), workflow.Question{ID: "q", Text: "Well?"}
	sessions := NewSessions(program, []Turn{Throws("reset")}, []Turn{Ask(question)}, []Turn{{Limit: true}, Reply(map[string]any{"mark": "low"})})
	world := NewWorld(sessions)
	open := must(world.Run(t.Context(), program, nil)).Open
	world.Clock.Advance(time.Hour)
	world.Answer(open[0], "Fine")
	sessions.Restart()
	same(t, must(world.Run(t.Context(), program, nil)).Status, `"parked"`)
	same(t, must(world.Run(t.Context(), program, nil)).Output, `{"mark":"low"}`)

	opened := sessions.Opened()
	same(t, []any{world.Slept, opened[0].Disposed, opened[1].Seeded, len(opened[2].Seeded), opened[2].Disposed}, `[[1000000000],true,null,1,true]`)
	if !strings.Contains(opened[2].Seeded[0].Reply, "Well?") || !strings.Contains(opened[2].Messages[1], "You were interrupted") {
		t.Fatalf("%+v", opened[2])
	}
}

type pausing struct {
	*Agents
	world *World
}

func (p *pausing) Turn(ctx context.Context, request workflow.Request) (workflow.Reply, error) {
	resume := request.Meter.Pause()
	p.world.Clock.Advance(time.Hour)
	resume()
	return p.Agents.Turn(ctx, request)
}

func TestAPermissionRequestStopsTheClock(t *testing.T) {
	program := must(parse(graded))
	agents := &pausing{Agents: must(NewAgents(program, map[string][]Turn{"grade": {Reply(map[string]any{"mark": "low"})}}))}
	agents.world = NewWorld(agents)
	same(t, must(agents.world.Run(t.Context(), program, nil)).Status, `"completed"`)
}

func TestAKeptSessionSpansRoundsButNotItems(t *testing.T) {
	cases(t, `
steps:
  - name: each
    foreach:
      items: [a, b]
      steps:
        - name: polish
          loop: {until: round == 2, steps: [{name: edit, retries: 3, agent: {prompt: Again, keepSession: true}}]}`, `
- agents: {edit: [{reply: a1}, {reply: a2}, {reply: b1}, {reply: b2}]}
  expect: {output: [a2, b2], agents: {edit: {sessions: 2}}}
- name: its overflow is final
  agents: {edit: [{reply: a1}, {fails: {kind: context-window-exceeded}}, {reply: unused}]}
  expect: {status: failed, error: "each[0]/polish[2]/edit failed", agents: {edit: {remaining: 1}}}`)
}

func TestTheDoubleRefusesScriptsThatCannotBeRight(t *testing.T) {
	program := must(parse(`
steps:
  - {name: quiet, retries: 5, optional: true, agent: {prompt: Hello there}}
  - {name: shell, command: make}
  - {name: file, tool: {name: create_ticket}}`))
	for text, want := range map[string]string{
		`agents: {quite: [{raw: a}]}`:                               `"quite", but no such step`,
		`agents: {shell: [{raw: a}]}`:                               "not an agent step",
		`agents: {quiet: [{ask: [{id: a, text: b}]}]}`:              "cannot ask",
		`agents: {quiet: [{raw: a, throws: b}]}`:                    "exactly one",
		`agents: {quiet: [{throws: b}]}`:                            "\"quiet\" needed turn 2, but its script has run out\n  sent to quiet (1): Hello there",
		`stubs: {shell: {exitCode: bad}}`:                           "does not fit",
		`answers: {shell: [{a: b}]}`:                                "no such step that can ask",
		`agents: {quiet: [{raw: a}]}`:                               `"shell" runs a command, so it needs a stub`,
		`agents: {quiet: [{raw: a}]}, stubs: {shell: {}}`:           `"file" calls the tool create_ticket`,
		`agents: {quiet: [{raw: a}]}, stubsInTurn: {shell: []}`:     "stubs have run out",
		`agents: {quiet: [{raw: a}]}, stubErrors: {shell: no make}`: "the status is failed, not completed: the step shell failed: no make",
		`agents: {quiet: [{raw: a}]}, stubs: {shell: {}, file: 1}, expect: {agents: {quiet: {sessions: 2}}}`: "quiet: sessions is 1, not 2\n  sent to quiet (1)",
		`agents: {quiet: [{raw: a}]}, stubs: {shell: {}, file: 1}, expect: {output: 2}`:                      "the output is 1, not 2",
	} {
		got := strings.Join(must(ParseCases("t", "cases: [{"+text+"}]"))[0].Check(t.Context(), program), "\n")
		if !strings.Contains(got, want) {
			t.Errorf("%s:\n%s", text, got)
		}
	}
}
