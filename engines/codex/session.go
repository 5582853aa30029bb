package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
	"downbeat/engines/internal/prompt"
	"downbeat/engines/internal/report"
)

type session struct {
	*agent.Session
	server   struct{ CodexHome string }
	threadID string
	// instructions are those still to be sent.
	instructions string
	turnID       atomic.Pointer[string]
	// totals are the latest counts by thread, subagents' included.
	totals map[string]tokenCount
	state  turnState
}

type turnState struct {
	tokens   turn.Tokens
	streamed bool
	liftsAt  int64
}

type tokenCount struct{ InputTokens, CachedInputTokens, CacheWriteInputTokens, OutputTokens int64 }

// params holds the fields that Downbeat reads, of every message that Codex sends.
type params struct {
	ThreadID, TurnID, ItemID, Delta string
	Item                            item
	Turn                            struct {
		ID, Status string
		Error      turnError
	}
	TokenUsage struct{ Last, Total tokenCount }
	RateLimits struct{ Primary, Secondary limitWindow }
	Error      turnError
	WillRetry  bool
	RequestID  json.RawMessage
}

type limitWindow struct {
	UsedPercent float64
	ResetsAt    int64
}

type turnError struct {
	Message, AdditionalDetails string
	// CodexErrorInfo is a name, or an object that holds an HTTP status under a name.
	CodexErrorInfo json.RawMessage
}

// Turn implements turn.Session.
func (s *session) Turn(ctx context.Context, input turn.Input, host turn.Host) turn.Result {
	parts, err := prompt.Parts(input)
	if err != nil {
		return turn.Failed(err)
	}
	begin := func(t *agent.Turn) {
		s.state = turnState{}
		s.turnID.Store(nil)
		approvalPolicy, kind := sandbox(s.Setup)
		request := agent.Object{
			"threadId": s.threadID, "input": inputItems(prompt.Instructed(s.instructions, parts)),
			"approvalPolicy": approvalPolicy, "approvalsReviewer": "user", "sandboxPolicy": agent.Object{"type": kind},
		}
		if effort := s.Setup.Options[turn.OptionEffort]; effort != "" {
			request["effort"] = effort
		}
		s.Request(agent.RPC("turn/start", request), func(reply agent.Reply) {
			if reply.Err != nil {
				t.End(s.Failure(0, reply.Err.Error()))
			}
		})
	}
	return s.Run(ctx, host, begin, func() {
		if id := s.turnID.Load(); id != nil {
			s.Request(agent.RPC("turn/interrupt", agent.Object{"threadId": s.threadID, "turnId": *id}), nil)
		}
	})
}

// Steer implements turn.Steerer. Codex drops a message that its turn did not read.
func (s *session) Steer(ctx context.Context, id string, input turn.Input) error {
	parts, err := prompt.Parts(input)
	if err != nil {
		return err
	}
	return s.RequestSteer(ctx, id, id, s.steer(agent.Object{"clientUserMessageId": id, "input": inputItems(parts)}))
}

// steer is refused by Codex if its turn has ended or not yet begun.
func (s *session) steer(request agent.Object) func(id string) agent.Object {
	request["threadId"], request["expectedTurnId"] = s.threadID, s.turnID.Load()
	return agent.RPC("turn/steer", request)
}

func inputItems(parts []prompt.Part) (items []agent.Object) {
	for _, part := range parts {
		if part.Type == "" {
			items = append(items, agent.Object{"type": "text", "text": part.Text})
		} else {
			items = append(items, agent.Object{"type": "image", "url": part.DataURL()})
		}
	}
	return items
}

func (s *session) handle(message agent.Message, t *agent.Turn) (known bool) {
	if message.ID != nil {
		return s.request(message, t)
	}
	var p params
	if t == nil || !s.Decode(message.Params, &p) {
		return true
	}
	ours := p.ThreadID == s.threadID
	if message.Method == "turn/started" && ours {
		s.turnID.Store(&p.Turn.ID)
	}
	// What is left of an earlier turn, and the totals replayed on resuming, can arrive after this one began.
	if id, current := cmp.Or(p.TurnID, p.Turn.ID), s.turnID.Load(); ours && id != "" && (current == nil || id != *current) {
		return true
	}
	switch message.Method {
	case "turn/started":
		t.Activity("Thinking")
	case "item/agentMessage/delta":
		if ours {
			s.state.streamed = true
			t.Text(p.Delta)
		}
	case "item/started":
		s.itemStarted(p.Item, ours, t)
	case "item/completed":
		s.itemCompleted(p.Item, ours, t)
	case "item/reasoning/summaryTextDelta", "item/reasoning/textDelta":
		t.Activity("Thinking")
	case "item/commandExecution/outputDelta":
		if call := t.Call(p.ItemID); call != nil {
			t.Activity(report.Activity(call.Trace))
		}
	case "thread/tokenUsage/updated":
		s.count(p, t)
	case "account/rateLimits/updated":
		s.state.liftsAt = 0
		for _, window := range []limitWindow{p.RateLimits.Primary, p.RateLimits.Secondary} {
			if window.UsedPercent >= 100 {
				s.state.liftsAt = max(s.state.liftsAt, window.ResetsAt)
			}
		}
	case "serverRequest/resolved":
		t.Withdraw(string(p.RequestID))
	case "error":
		if p.WillRetry && ours {
			var attempt, limit int
			_, _ = fmt.Sscanf(p.Error.Message, "Reconnecting... %d/%d", &attempt, &limit)
			s.state.streamed = false
			t.Retries.Note(t, limit, cmp.Or(p.Error.AdditionalDetails, p.Error.Message), 0)
		}
	case "turn/completed":
		if ours {
			s.completed(p, t)
		}
	case "turn/diff/updated", "thread/status/changed", "thread/settings/updated", "thread/readState/changed", "thread/goal/cleared", "thread/started",
		"mcpServer/startupStatus/updated":
	default:
		return false
	}
	return true
}

func (s *session) count(p params, t *agent.Turn) {
	if s.totals[p.ThreadID] == p.TokenUsage.Total { // repeated after a failed request
		return
	}
	s.totals[p.ThreadID] = p.TokenUsage.Total
	last := p.TokenUsage.Last
	s.state.tokens = s.state.tokens.Plus(turn.Tokens{
		Input: last.InputTokens - last.CachedInputTokens - last.CacheWriteInputTokens, Output: last.OutputTokens,
		CacheRead: last.CachedInputTokens, CacheWrite: last.CacheWriteInputTokens,
	})
	t.Usage(turn.Usage{Tokens: s.state.tokens})
}

func (s *session) completed(p params, t *agent.Turn) {
	failure := p.Turn.Error
	var name string
	var statuses map[string]struct{ HTTPStatusCode int }
	_, _ = json.Unmarshal(failure.CodexErrorInfo, &name), json.Unmarshal(failure.CodexErrorInfo, &statuses)
	status := 0
	for _, named := range statuses {
		status = named.HTTPStatusCode
	}
	switch {
	case p.Turn.Status == "completed":
		t.End(nil)
	case p.Turn.Status == "interrupted":
		t.EndWith(turn.Result{Stop: turn.StopCancelled})
	case name == "sessionBudgetExceeded":
		t.EndWith(turn.Result{Stop: turn.StopBudget})
	case strings.HasSuffix(name, "LimitExceeded") || status == http.StatusTooManyRequests:
		t.End(s.Limit(failure.Message, s.state.liftsAt))
	case name == "unauthorized":
		t.End(s.Failure(http.StatusUnauthorized, failure.Message))
	default:
		t.End(s.Failure(status, failure.Message))
	}
}
