package pi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
	"downbeat/engines/internal/prompt"
	"downbeat/engines/internal/report"
)

type session struct {
	*agent.Session
	// marker tells the extension's permission requests from other extensions' dialogs, and is the answer "yes".
	marker     string
	toolPrefix string
	opened     struct {
		SessionID    string
		MessageCount int
	}
	state turnState
}

type turnState struct {
	tokens turn.Tokens
	cost   float64
	// prompted is set once pi has echoed the turn's own message, so that later ones are steers.
	prompted bool
	// last is the latest reply, which says how the turn went.
	last message
}

// frame holds the fields that Downbeat reads, of every type of line that pi prints.
type frame struct {
	Type, ID, Error string
	Success         bool
	Data            json.RawMessage

	AssistantMessageEvent struct{ Type, Delta string }
	Message               message

	ToolCallID, ToolName string
	Args                 json.RawMessage
	IsError              bool
	Result               struct {
		Content           content
		StructuredContent struct {
			Output   string
			ExitCode *int `json:"exit_code"`
		}
	}

	MaxAttempts  int
	DelayMS      int64
	ErrorMessage string

	Method, Title string
}

type message struct {
	Role, StopReason, ErrorMessage string
	Content                        content
	Usage                          struct {
		Input, Output, CacheRead, CacheWrite int64
		Cost                                 struct{ Total float64 }
	}
}

type content []struct{ Text string }

func (c content) text() (text string) {
	for _, part := range c {
		text += part.Text
	}
	return text
}

func messageFields(input turn.Input) (text string, fields agent.Object, err error) {
	parts, err := prompt.Parts(input)
	text, files := prompt.Join(prompt.Literal(parts))
	images := []agent.Object{}
	for _, file := range files {
		images = append(images, agent.Object{"type": "image", "data": file.Data, "mimeType": file.Type})
	}
	return text, agent.Object{"message": text, "images": images}, err
}

// Turn implements turn.Session.
func (s *session) Turn(ctx context.Context, input turn.Input, host turn.Host) turn.Result {
	_, fields, err := messageFields(input)
	if err != nil {
		return turn.Failed(err)
	}
	begin := func(t *agent.Turn) {
		s.state = turnState{}
		// A steer that came just as the last turn ended would otherwise join this one.
		s.Request(command("clear_queue", nil), nil)
		s.Request(command("prompt", fields), func(reply agent.Reply) {
			var accepted struct{ Disposition string }
			_ = json.Unmarshal(reply.Data, &accepted)
			if reply.Err != nil {
				t.End(s.failure(reply.Err.Error()))
			} else if accepted.Disposition == "handled" { // by one of the person's extensions, so no run follows
				t.End(nil)
			}
		})
	}
	return s.Run(ctx, host, begin, func() {
		s.Request(command("clear_queue", nil), nil)
		s.Request(command("abort", nil), nil)
	})
}

// Steer implements turn.Steerer.
func (s *session) Steer(ctx context.Context, id string, input turn.Input) error {
	text, fields, err := messageFields(input)
	if err != nil {
		return err
	}
	return s.RequestSteer(ctx, id, steerKey(text), command("steer", fields))
}

// steerKey is the start of a message: pi echoes it with no id, and may add notes about its images.
func steerKey(text string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return first
}

func (s *session) handle(line []byte, t *agent.Turn) {
	var f frame
	switch {
	case !s.Decode(line, &f):
	case f.Type == "response":
		reply := agent.Reply{Data: f.Data}
		if !f.Success {
			reply.Err = errors.New(f.Error)
		}
		s.Resolve(f.ID, reply)
	case f.Type == "extension_ui_request":
		s.dialog(&f, t)
	case t != nil:
		s.progress(&f, t)
	}
}

func (s *session) progress(f *frame, t *agent.Turn) {
	switch f.Type {
	case "message_start":
		if f.Message.Role == "user" && s.state.prompted {
			t.Steers.Read(t, steerKey(f.Message.Content.text()))
		}
		s.state.prompted = s.state.prompted || f.Message.Role == "user"
	case "message_update":
		t.Retries.End(t, true)
		if event := f.AssistantMessageEvent; event.Type == "text_delta" {
			t.Text(event.Delta)
		} else {
			t.Activity("Thinking")
		}
	case "message_end":
		if f.Message.Role == "assistant" {
			s.replied(f.Message, t)
		}
	case "tool_execution_start":
		what, subject := s.describe(f.ToolName, f.Args)
		t.BeginCall(f.ToolCallID, string(f.Args), what, subject)
	case "tool_execution_update":
		if call := t.Call(f.ToolCallID); call != nil {
			t.Activity(report.Activity(call.Trace))
		}
	case "tool_execution_end":
		if call := t.Call(f.ToolCallID); call != nil {
			call.OK, call.Output = !f.IsError, f.Result.Content.text()
			if result := f.Result.StructuredContent; call.Action == turn.ActionCommand && result.ExitCode != nil {
				call.ExitCode, call.Output = result.ExitCode, result.Output
			}
			t.EndCall(call)
		}
	case "auto_retry_start":
		t.Retries.Note(t, f.MaxAttempts, f.ErrorMessage, time.Duration(f.DelayMS)*time.Millisecond)
	case "compaction_start":
		t.Activity("Summarising the conversation")
	case "agent_settled": // not agent_end, which also comes before each retry
		s.settled(t)
	case "agent_start", "agent_end", "turn_start", "turn_end", "queue_update", "entry_appended", "auto_retry_end", "compaction_end":
	default:
		s.Skip(f.Type)
	}
}

func (s *session) replied(reply message, t *agent.Turn) {
	s.state.last = reply
	t.SessionStarted(s.opened.SessionID)
	if reply.StopReason != "error" { // a retry will drop the text
		t.EndText()
	}
	used := reply.Usage
	s.state.tokens = s.state.tokens.Plus(turn.Tokens{Input: used.Input, CacheRead: used.CacheRead, CacheWrite: used.CacheWrite, Output: used.Output})
	usage := turn.Usage{Tokens: s.state.tokens}
	if s.state.cost += used.Cost.Total; s.state.cost > 0 { // a model with no configured price costs 0
		usage.CostUSD = new(s.state.cost)
	}
	if usage.Tokens != (turn.Tokens{}) {
		t.Usage(usage)
	}
}

func (s *session) settled(t *agent.Turn) {
	switch s.state.last.StopReason {
	case "error":
		t.End(s.failure(s.state.last.ErrorMessage))
	case "aborted":
		t.EndWith(turn.Result{Stop: turn.StopCancelled})
	case "length":
		t.EndWith(turn.Result{Stop: turn.StopBudget})
	default:
		t.End(nil)
	}
}

func (s *session) failure(text string) error {
	status, _ := strconv.Atoi(regexp.MustCompile(`^\d{3}\b`).FindString(text))
	if strings.HasPrefix(text, "No API key found") {
		status = http.StatusUnauthorized
	}
	if strings.Contains(text, "usage limit") { // as pi words a subscription's, with no status
		status = http.StatusTooManyRequests
	}
	return s.Failure(status, text)
}

type toolInput struct {
	Command, Path, Pattern, Content string
	Edits                           []struct{ OldText, NewText string }
}

func (s *session) describe(tool string, args json.RawMessage) (what turn.Permission, subject string) {
	var in toolInput
	_ = json.Unmarshal(args, &in)
	what = turn.Permission{Tool: tool}
	switch tool {
	case "bash", "powershell":
		what.Action, what.Command = turn.ActionCommand, in.Command
	case "edit", "write":
		what.Action, what.Paths = turn.ActionEdit, s.Paths(in.Path)
	case "read", "ls":
		what.Action, what.Paths = turn.ActionRead, s.Paths(cmp.Or(in.Path, "."))
	case "grep", "find":
		what.Action, what.Paths, subject = turn.ActionSearch, s.Paths(cmp.Or(in.Path, ".")), in.Pattern
	default:
		var fields map[string]any
		_ = json.Unmarshal(args, &fields)
		what.Action, what.Detail, subject = turn.ActionOther, string(args), report.Subject(fields)
		if name, ours := strings.CutPrefix(tool, s.toolPrefix); ours {
			what.Action, what.Tool = turn.ActionApp, name
		}
	}
	return what, subject
}

func (s *session) dialog(f *frame, t *agent.Turn) {
	id := f.ID
	asked, ours := strings.CutPrefix(f.Title, s.marker)
	var request struct {
		ID, Tool string
		Input    json.RawMessage
	}
	if !ours || json.Unmarshal([]byte(asked), &request) != nil {
		// Another extension's dialog would block pi for ever; for a mere notice, the answer is ignored.
		s.Send(agent.Object{"type": "extension_ui_response", "id": id, "cancelled": true})
		return
	}
	what, _ := s.describe(request.Tool, request.Input)
	if what.Action == turn.ActionEdit && len(what.Paths) == 1 {
		var in toolInput
		_ = json.Unmarshal(request.Input, &in)
		var replacements []agent.Replacement
		for _, edit := range in.Edits {
			replacements = append(replacements, agent.Replacement{Old: edit.OldText, New: edit.NewText})
		}
		if request.Tool == "write" {
			what.Diff = s.WriteDiff(what.Paths[0], in.Content)
		} else {
			what.Diff = s.EditDiff(what.Paths[0], replacements...)
		}
	}
	t.Decide(id, request.ID, what, func(decision turn.Decision) {
		answer := decision.Reason
		if decision.Allow {
			answer = s.marker
		}
		s.Send(agent.Object{"type": "extension_ui_response", "id": id, "value": answer})
	})
}
