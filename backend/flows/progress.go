package flows

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"downbeat/backend/conductor"
	"downbeat/backend/store"
	"downbeat/backend/turn"
	"downbeat/backend/workflow"
)

// showEvery keeps a run of thousands of quick steps from writing its card thousands of times.
const showEvery = 200 * time.Millisecond

// StepState sums up all the executions of one step.
type StepState struct {
	ID    string         `json:"id"`
	State workflow.State `json:"state" ts_type:"'pending'|'running'|'waiting'|'done'|'skipped'|'excused'|'failed'|'stopped'"`
	// Line reads like "3 times · Claude Code · 1.2k tokens · 4.0 s".
	Line string `json:"line"`
	// ThreadID holds the transcript of an agent step's latest session.
	ThreadID string `json:"threadId,omitempty"`
}

type tally struct {
	leaf     bool
	counts   map[workflow.State]int
	cost     workflow.Cost
	failure  string
	threadID string
}

// progress keeps a run's live card.
type progress struct {
	host *host
	ids  []string
	// A workflow that is one conversation has nothing to tick off.
	carded bool

	mu      sync.Mutex
	tallies map[string]*tally
	running map[string]bool
	cancel  func()
	closed  bool
}

func newProgress(h *host, program *workflow.Program) *progress {
	p := &progress{host: h, tallies: map[string]*tally{}, running: map[string]bool{}, carded: len(program.Nodes) > 1 || program.Nodes[0].Kind != workflow.KindMachine}
	program.Walk(func(id string, n *workflow.Node) {
		p.ids, p.tallies[id] = append(p.ids, id), &tally{leaf: n.Kind.Leaf(), counts: map[workflow.State]int{}}
	})
	for _, earlier := range h.run.Steps {
		if t := p.tallies[earlier.ID]; t != nil {
			t.threadID = earlier.ThreadID
		}
	}
	if len(h.run.Steps) == 0 {
		p.show()
	}
	return p
}

func (p *progress) report(event workflow.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.tallies[event.Step]
	if t.counts[event.State]++; p.running[event.Path] {
		t.counts[workflow.Running]--
		delete(p.running, event.Path)
	}
	if event.State == workflow.Running {
		p.running[event.Path] = true
	}
	t.cost = workflow.Cost{Engine: cmp.Or(event.Engine, t.cost.Engine), Tokens: t.cost.Tokens + event.Tokens, Time: t.cost.Time + event.Time}
	if t.failure = cmp.Or(event.Error, t.failure); p.cancel == nil {
		p.cancel = p.host.flows.Store.Clock.After(showEvery, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			if p.cancel = nil; !p.closed {
				p.show()
			}
		})
	}
}

func (p *progress) ranIn(step, threadID string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tallies[step].threadID = threadID
}

func (p *progress) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed = true; p.cancel != nil {
		p.cancel()
	}
	p.show()
}

func (p *progress) show() {
	type row struct {
		Label string `json:"label"`
		State string `json:"state"`
		Line  string `json:"line,omitempty"`
	}
	ticks := map[workflow.State]string{
		workflow.Running: "running", workflow.Waiting: "warn", workflow.Done: "ok", workflow.Skipped: "skip", workflow.Excused: "warn", workflow.Failed: "fail",
	}
	run, rows := p.host.run, []row{}
	run.Steps = make([]StepState, len(p.ids))
	for i, id := range p.ids {
		t := p.tallies[id]
		if run.Steps[i] = t.state(id); t.leaf {
			rows = append(rows, row{id, cmp.Or(ticks[run.Steps[i].State], "pending"), run.Steps[i].Line})
		}
	}
	// This is only a view of the journal, so the run goes on even if it cannot be written, or the thread has no room for a card.
	_ = p.host.flows.Store.Write(context.Background(), func(tx *store.Tx) error { return run.save(tx, "steps") })
	if data, _ := json.Marshal(map[string]any{"rows": rows}); p.carded {
		_ = p.host.ShowCard(turn.Card{ID: run.ID, Schema: "checklist", Title: run.Title, Data: data}, run.Title)
	}
}

func (t *tally) state(id string) StepState {
	state := StepState{ID: id, State: "pending", ThreadID: t.threadID}
	gravest := []workflow.State{workflow.Running, workflow.Failed, workflow.Waiting, workflow.Stopped, workflow.Excused, workflow.Done, workflow.Skipped}
	if at := slices.IndexFunc(gravest, func(one workflow.State) bool { return t.counts[one] > 0 }); at >= 0 {
		state.State = gravest[at]
	}
	var parts []string
	add := func(shown bool, text string) {
		if shown {
			parts = append(parts, text)
		}
	}
	add(state.State == workflow.Waiting, "waiting for you")
	add(state.State == workflow.Stopped, "stopped")
	add(t.counts[workflow.Done] > 1, fmt.Sprint(t.counts[workflow.Done], " times"))
	add(t.cost.Engine != "", t.cost.Engine)
	add(t.cost.Tokens > 0, conductor.Count(t.cost.Tokens)+" tokens")
	add(t.cost.Time >= 50*time.Millisecond, conductor.Span(t.cost.Time))
	add(t.failure != "" && t.leaf, fmt.Sprintf("%.200s", t.failure))
	state.Line = strings.Join(parts, " · ")
	return state
}
