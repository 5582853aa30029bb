package claudecode

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
	"downbeat/engines/internal/prompt"
)

type session struct {
	*agent.Session
	ready struct {
		Models []struct {
			Value, DisplayName    string
			SupportedEffortLevels []string
		}
	}
	lost     bool
	planning bool
	// unprompted is set while a turn that the agent began waits to be taken.
	unprompted bool
	state      turnState
}

type turnState struct {
	// unstarted is the id of the turn's message until the agent takes it up.
	unstarted string
	announced bool
	// streamed counts the bytes shown that no finished message has confirmed.
	streamed int
	liftsAt  int64
	// settled is the usage of finished results, and live that of the requests since.
	settled, live turn.Tokens
	cost          float64
}

// Turn implements turn.Session.
func (s *session) Turn(ctx context.Context, input turn.Input, host turn.Host) turn.Result {
	var id string
	var message agent.Object
	if !input.Unprompted {
		var err error
		if id, message, err = userMessage(input); err != nil {
			return turn.Failed(err)
		}
	}
	begin := func(t *agent.Turn) {
		s.state = turnState{unstarted: id}
		if message != nil {
			s.Send(message)
		} else if !s.unprompted {
			t.End(nil) // an earlier turn already took that output
		}
		s.unprompted = false
	}
	return s.Run(ctx, host, begin, func() { s.Request(control(agent.Object{"subtype": "interrupt", "cancel_queued": true}), nil) })
}

// Steer implements turn.Steerer.
func (s *session) Steer(_ context.Context, id string, input turn.Input) error {
	t, err := s.Current()
	if err != nil {
		return err
	}
	key, message, err := userMessage(input)
	if err != nil {
		return err
	}
	return t.Steers.Add(id, key, func() { s.Send(message) })
}

func userMessage(input turn.Input) (id string, message agent.Object, err error) {
	parts, err := prompt.Parts(input)
	id = uuid.NewString()
	message = agent.Object{"type": "user", "uuid": id}
	var content []agent.Object
	for _, part := range parts {
		source := agent.Object{"type": "base64", "media_type": part.Type, "data": part.Data}
		switch part.Type {
		case "":
			content = append(content, agent.Object{"type": "text", "text": part.Text})
		case "application/pdf":
			content = append(content, agent.Object{"type": "document", "source": source})
		default:
			content = append(content, agent.Object{"type": "image", "source": source})
		}
		// Claude Code would run a leading /word as a command, and read any @path, even one in an imported ticket,
		// without asking. The flag also holds back its list of skills, so it is set only when needed.
		if strings.HasPrefix(strings.TrimSpace(part.Text), "/") || strings.Contains(part.Text, "@") {
			message["client_composed"] = true
		}
	}
	message["message"] = agent.Object{"role": "user", "content": content}
	return id, message, err
}

func (s *session) handle(line []byte, t *agent.Turn) {
	var f frame
	if !s.Decode(line, &f) {
		return
	}
	if t == nil && f.Type == "system" && f.Subtype == "init" { // every turn opens with this
		s.unprompted = true
		t = s.AwaitTurn()
	}
	switch f.Type {
	case "control_response":
		reply := agent.Reply{Data: f.Response.Response}
		if f.Response.Subtype == "error" {
			reply.Err = errors.New(f.Response.Error)
		}
		s.Resolve(f.Response.RequestID, reply)
	case "control_request":
		s.request(&f, t)
	case "control_cancel_request":
		t.Withdraw(f.RequestID)
	case "result":
		s.lost = f.StartupFailure == "resume_target_not_found"
		fallthrough
	default:
		if t != nil {
			s.progress(&f, t)
		}
	}
}

func (s *session) progress(f *frame, t *agent.Turn) {
	switch f.Type {
	case "stream_event":
		s.streamEvent(f, t)
	case "assistant":
		s.assistant(f, t)
	case "user":
		s.toolResults(f, t)
	case "system":
		s.system(f, t)
	case "command_lifecycle":
		s.lifecycle(f, t)
	case "rate_limit_event":
		if f.RateLimit.Status == "rejected" {
			s.state.liftsAt = f.RateLimit.ResetsAt
		}
	case "result":
		s.result(f, t)
	case "tool_progress", "keep_alive":
	default:
		s.Skip(f.Type)
	}
}

func (s *session) lifecycle(f *frame, t *agent.Turn) {
	switch {
	case f.State == "queued":
	case f.State == "started" && f.CommandUUID == s.state.unstarted:
		s.state.unstarted = ""
	case f.State == "started":
		t.Steers.Read(t, f.CommandUUID)
	case f.CommandUUID == s.state.unstarted && s.state.unstarted != "":
		t.End(s.Failure(0, "it dropped the message before reading it. Send it again."))
	default:
		t.Steers.Drop(f.CommandUUID)
	}
}

func (s *session) announce(f *frame, t *agent.Turn) {
	if !s.state.announced && f.SessionID != "" {
		s.state.announced = true
		t.SessionStarted(f.SessionID)
	}
}

func (s *session) streamEvent(f *frame, t *agent.Turn) {
	if f.Parent != "" {
		return
	}
	switch event := f.Event; event.Type {
	case "message_start":
		if s.state.streamed > 0 {
			s.state.streamed = 0
			t.DropText()
		}
		t.Retries.End(t, true)
		s.announce(f, t)
		used := event.Message.Usage
		s.count(t, turn.Tokens{Input: used.Input, CacheRead: used.CacheRead, CacheWrite: used.CacheWrite})
	case "message_delta":
		s.count(t, turn.Tokens{Output: event.Usage.Output})
	case "content_block_delta":
		switch event.Delta.Type {
		case "text_delta":
			s.state.streamed += len(event.Delta.Text)
			t.Text(event.Delta.Text)
		case "thinking_delta":
			t.Activity("Thinking")
		case "input_json_delta":
			t.Activity("Preparing a tool call")
		}
	}
}

func (s *session) count(t *agent.Turn, more turn.Tokens) {
	s.state.live = s.state.live.Plus(more)
	t.Usage(turn.Usage{Tokens: s.state.settled.Plus(s.state.live)})
}

func (s *session) assistant(f *frame, t *agent.Turn) {
	s.announce(f, t)
	for _, b := range f.Message.Content {
		switch {
		case b.Type == "tool_use" && b.Name != questionTool:
			what, subject := s.describe(b.Name, b.Input)
			t.BeginCall(b.ID, string(b.Input), what, subject)
		case b.Type == "text" && f.Parent == "" && !f.IsAPIError:
			if s.state.streamed != len(b.Text) { // it did not stream, or fell back to a plain request
				t.DropText()
				t.Text(b.Text)
			}
			s.state.streamed = 0
			t.EndText()
		}
	}
}

func (s *session) system(f *frame, t *agent.Turn) {
	switch f.Subtype {
	case "api_retry":
		reason := strings.ReplaceAll(f.Error, "_", " ")
		if reason == "unknown" {
			reason = "the connection failed"
		}
		s.state.streamed = 0
		t.Retries.Note(t, f.MaxRetries, reason, time.Duration(f.RetryDelayMS)*time.Millisecond)
	case "compact_boundary":
		t.Emit(turn.Block{Kind: turn.KindNote, Text: "Claude Code summarised the conversation so far, to make room."})
	case "status":
		if s.planning && f.PermissionMode != "" && f.PermissionMode != "plan" {
			s.planning = false
			t.ModeChanged(turn.ModeAsk)
		}
		switch f.Status {
		case "compacting":
			t.Activity("Summarising the conversation")
		case "requesting":
			t.Activity("Thinking")
		}
	}
}

func (s *session) result(f *frame, t *agent.Turn) {
	// Unlike the live count, these figures include subagents.
	if len(f.ModelUsage) > 0 {
		for _, used := range f.ModelUsage {
			s.state.settled = s.state.settled.Plus(used.tokens())
			s.state.cost += used.CostUSD
		}
		s.state.live = turn.Tokens{}
		t.Usage(turn.Usage{Tokens: s.state.settled, CostUSD: new(s.state.cost)})
	}
	// To the agent, a message that waited for a reply to finish starts another turn. To the person it is this one.
	if !t.Stopping() && (s.state.unstarted != "" || !t.Steers.CloseIfRead()) {
		return
	}
	text := cmp.Or(f.Result, strings.Join(f.Errors, "\n"), f.Subtype)
	switch {
	case !f.IsError:
		t.End(nil)
	case strings.HasPrefix(f.Subtype, "error_max_"):
		t.EndWith(turn.Result{Stop: turn.StopBudget})
	case f.APIError == "usage_limit_reached" || f.APIErrorStatus == http.StatusTooManyRequests:
		t.End(s.Limit(text, s.state.liftsAt))
	case f.APIError == "no_credential":
		t.End(s.Failure(http.StatusUnauthorized, text))
	default:
		t.End(s.Failure(f.APIErrorStatus, text))
	}
}
