package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"downbeat/backend/turn"
	"downbeat/engines/internal/report"
)

// Turn is the turn in progress. Only the frames' handler uses it, except for Steers.
type Turn struct {
	turn.Host
	Steers  report.Steers
	Retries report.Retries

	session *Session
	ctx     context.Context
	cancel  context.CancelFunc
	result  chan turn.Result
	asked   bool
	calls   []*Call
	prompts map[string]context.CancelFunc
	waiting sync.WaitGroup

	mu       sync.Mutex
	declined map[string]bool
}

// Call is a tool call under way.
type Call struct {
	turn.Trace
	// Command is the whole of a shell command, of which Summary may be the first line.
	Command string
	// Permission describes the call, for agents whose permission requests only name it.
	Permission turn.Permission

	id      string
	started time.Time
}

func newTurn(ctx context.Context, s *Session, host turn.Host) *Turn {
	t := &Turn{
		Host: host, session: s, result: make(chan turn.Result, 1),
		prompts: map[string]context.CancelFunc{}, declined: map[string]bool{},
	}
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t
}

// Stopping is true once the person has stopped the turn.
func (t *Turn) Stopping() bool { return t.ctx.Err() != nil }

// End ends the turn, as failed if err is not nil.
func (t *Turn) End(err error) {
	switch {
	case err != nil:
		t.EndWith(turn.Failed(err))
	case t.asked:
		t.EndWith(turn.Result{Stop: turn.StopAsked})
	default:
		t.EndWith(turn.Result{Stop: turn.StopEnd})
	}
}

// EndWith ends the turn. Later frames are no longer part of it.
func (t *Turn) EndWith(result turn.Result) {
	t.Steers.Close()
	t.session.current.CompareAndSwap(t, nil)
	select {
	case t.result <- result:
	default:
	}
}

func (t *Turn) finish(result turn.Result) {
	t.Steers.Close()
	t.cancel()
	t.waiting.Wait()
	for len(t.calls) > 0 {
		t.calls[0].Outcome = turn.OutcomeInterrupted
		t.EndCall(t.calls[0])
	}
	t.Retries.End(t.Host, result.Stop == turn.StopEnd)
	t.EndText()
}

// AskAll puts the agent's questions to the person as one, since a thread shows one at a time.
func (t *Turn) AskAll(questions ...turn.Question) {
	if len(questions) == 0 {
		return
	}
	t.asked = true
	if len(questions) == 1 {
		t.Ask(questions[0])
		return
	}
	var lines []string
	for _, question := range questions {
		line := "- " + question.Text
		if len(question.Options) > 0 {
			line += " (" + strings.Join(question.Options, " / ") + ")"
		}
		lines = append(lines, line)
	}
	t.Ask(turn.Question{Text: strings.Join(lines, "\n"), FreeText: true})
}

// BeginCall notes a tool call, or updates the one with that id.
func (t *Turn) BeginCall(id, args string, what turn.Permission, subject string) *Call {
	call := t.Call(id)
	if call == nil {
		call = &Call{id: id, started: time.Now()}
		t.calls = append(t.calls, call)
	}
	call.Permission, call.Command = what, what.Command
	call.Name, call.Action, call.Args = what.Tool, what.Action, args
	call.Summary = report.Summary(what, subject, t.session.Setup.Dir)
	t.EndText()
	t.Activity(report.Activity(call.Trace))
	return call
}

// Call returns the unfinished call with that id, or nil.
func (t *Turn) Call(id string) *Call {
	if at := slices.IndexFunc(t.calls, func(c *Call) bool { return c.id == id }); at >= 0 {
		return t.calls[at]
	}
	return nil
}

// EndCall emits a call whose OK, Output and ExitCode are set, working out its Outcome unless that is set too.
func (t *Turn) EndCall(call *Call) {
	t.calls = slices.DeleteFunc(t.calls, func(c *Call) bool { return c == call })
	t.mu.Lock()
	declined := t.declined[call.id]
	t.mu.Unlock()
	switch {
	case t.Stopping() && (!call.OK || (call.Action == turn.ActionCommand && call.ExitCode == nil)):
		call.Outcome = turn.OutcomeInterrupted
	case declined:
		call.Outcome = turn.OutcomeDeclined
	case call.Outcome != "":
	case call.ExitCode != nil:
		call.Outcome = Outcome(call.Command, *call.ExitCode, call.Output)
	case call.OK:
		call.Outcome = turn.OutcomeSuccess
	default:
		call.Outcome = turn.OutcomeFailed
	}
	call.OK = slices.Contains([]turn.Outcome{turn.OutcomeSuccess, turn.OutcomeNoMatch, turn.OutcomeConditionFalse}, call.Outcome)
	call.DurationMS = time.Since(call.started).Milliseconds()
	t.Emit(turn.Block{Kind: turn.KindTrace, Trace: &call.Trace})
}

// Decide answers a request without holding up other frames: by the session's purpose and mode, or else by asking.
// With no turn in progress there is nobody to ask, so t may be nil.
func (t *Turn) Decide(requestID, callID string, request turn.Permission, answer func(turn.Decision)) {
	if t == nil {
		answer(turn.Decision{Reason: "No turn is in progress, so nobody can approve this."})
		return
	}
	ctx, withdraw := context.WithCancel(t.ctx)
	t.prompts[requestID] = withdraw
	decision, decided := t.session.policy.decide(request)
	t.waiting.Go(func() {
		defer withdraw()
		if !decided {
			decision = t.Permit(ctx, request)
		}
		if decision.Allow = decision.Allow && ctx.Err() == nil; !decision.Allow {
			t.mu.Lock()
			t.declined[callID] = true
			t.mu.Unlock()
			decision.Reason = cmp.Or(decision.Reason, turn.Declined)
		}
		answer(decision)
	})
}

// Withdraw takes back a permission request that the agent no longer needs answered.
func (t *Turn) Withdraw(requestID string) {
	if t != nil && t.prompts[requestID] != nil {
		t.prompts[requestID]()
		delete(t.prompts, requestID)
	}
}

// Go does slow work for the agent without holding up its frames. The turn waits for it.
func (t *Turn) Go(work func(ctx context.Context)) { t.waiting.Go(func() { work(t.ctx) }) }
