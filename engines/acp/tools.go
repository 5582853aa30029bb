package acp

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
	"downbeat/engines/internal/report"
)

// toolCall is the state of a call. Each update replaces the fields that it has.
type toolCall struct {
	ToolCallID, Title, Kind, Status string
	Locations                       []struct{ Path string }
	RawInput                        json.RawMessage
	RawOutput                       struct{ Metadata struct{ Exit *int } }
	Content                         []struct {
		Type, Path, OldText, NewText string
		Content                      struct{ Text string }
	}
	// firstTitle is often the tool's name, which later titles replace with its subject.
	firstTitle string
	ended      bool
}

func (c *toolCall) merge(update toolCall) {
	c.ToolCallID, c.firstTitle = update.ToolCallID, cmp.Or(c.firstTitle, update.Title)
	c.Title, c.Status = cmp.Or(update.Title, c.Title), cmp.Or(update.Status, c.Status)
	if update.Kind != "other" || c.Kind == "" { // OpenCode asks about a read outside its folder as "other"
		c.Kind = cmp.Or(update.Kind, c.Kind)
	}
	if len(update.Locations) > 0 {
		c.Locations = update.Locations
	}
	if update.RawInput != nil {
		c.RawInput = update.RawInput
	}
	if update.Content != nil {
		c.Content = update.Content
	}
	c.RawOutput = update.RawOutput
}

func (s *session) describe(c toolCall) (what turn.Permission, subject string) {
	var args map[string]any
	_ = json.Unmarshal(c.RawInput, &args)
	text := func(key string) string { value, _ := args[key].(string); return value }
	what = turn.Permission{Tool: cmp.Or(c.Kind, "tool")}
	for _, location := range c.Locations {
		what.Paths = append(what.Paths, s.Paths(location.Path)...)
	}
	for _, part := range c.Content {
		what.Paths = append(what.Paths, s.Paths(part.Path)...)
	}
	slices.Sort(what.Paths)
	what.Paths = slices.Compact(what.Paths)

	switch name := s.appTool(c); {
	case c.Kind == "execute":
		what.Action, what.Paths, what.Command = turn.ActionCommand, nil, text("command")
		if s.titleIsCommand {
			what.Command = c.Title
		}
		if what.Command == "" { // a title may be only a description, which no grant should match
			what.Detail, subject = c.Title, c.Title
		}
	case c.Kind == "edit" || c.Kind == "delete" || c.Kind == "move":
		what.Action = turn.ActionEdit
	case name != "":
		what, subject = turn.Permission{Tool: name, Action: turn.ActionApp}, report.Subject(args)
	case c.Kind == "read":
		what.Action = turn.ActionRead
	case c.Kind == "search":
		what.Action, subject = turn.ActionSearch, cmp.Or(report.Subject(args), c.Title)
	case c.Kind == "fetch":
		what.Action, what.URL, what.Detail = turn.ActionFetch, text("url"), c.Title
	default:
		what.Action, what.Tool, what.Detail = turn.ActionOther, report.Line(cmp.Or(c.firstTitle, what.Tool)), cmp.Or(string(c.RawInput), c.Title)
		subject = c.Title
	}
	return what, subject
}

// appTool returns the name of one of Downbeat's tools, under whichever prefix or suffix the agent gives it.
func (s *session) appTool(c toolCall) string {
	server := s.Setup.Tools.Name
	if server == "" || !strings.Contains(c.firstTitle+c.ToolCallID, server) {
		return ""
	}
	server = regexp.QuoteMeta(server)
	named := regexp.MustCompile(`^(?:mcp_+)?` + server + `[_/-]+([a-z][a-z_]*)$|^([a-z][a-z_]*) \(` + server + ` MCP Server\)$`)
	idPrefix, _, _ := strings.Cut(c.ToolCallID, "__")
	for _, text := range []string{c.firstTitle, idPrefix} {
		if match := named.FindStringSubmatch(text); match != nil {
			return match[1] + match[2]
		}
	}
	return ""
}

func (s *session) track(update toolCall) *toolCall {
	call := s.state.calls[update.ToolCallID]
	if call == nil || (call.ended && update.Status == "pending") { // some models use one id again and again
		call = &toolCall{}
		s.state.calls[update.ToolCallID] = call
	}
	call.merge(update)
	return call
}

func (s *session) toolUpdate(message agent.Message, t *agent.Turn) {
	var p struct{ Update toolCall }
	s.Decode(message.Params, &p)
	state := s.track(p.Update)
	if state.ended {
		return
	}
	what, subject := s.describe(*state)
	call := t.BeginCall(state.ToolCallID, string(state.RawInput), what, subject)
	if state.Status != "completed" && state.Status != "failed" {
		return
	}
	call.OK, call.ExitCode = state.Status == "completed", state.RawOutput.Metadata.Exit
	for _, part := range state.Content {
		call.Output += part.Content.Text
	}
	t.EndCall(call)
	*state = toolCall{ended: true}
}

// permission never picks an "always" option: agents store those in the person's settings.
func (s *session) permission(message agent.Message, t *agent.Turn) {
	var p struct {
		ToolCall toolCall
		Options  []struct{ OptionID, Kind string }
	}
	s.Decode(message.Params, &p)
	var what turn.Permission
	if t != nil {
		asked := *s.track(toolCall{ToolCallID: p.ToolCall.ToolCallID, Kind: p.ToolCall.Kind})
		command := asked.RawInput
		if asked.merge(p.ToolCall); asked.Kind == "execute" && p.ToolCall.Kind == "other" {
			asked.RawInput = command // it is about a folder that the command touches
		}
		what, _ = s.describe(asked)
		for _, part := range asked.Content {
			if part.Type == "diff" {
				what.Diff += s.Diff(part.Path, part.OldText, part.NewText)
			}
		}
	}
	t.Decide(string(message.ID), p.ToolCall.ToolCallID, what, func(decision turn.Decision) {
		kind := "reject_once"
		if decision.Allow {
			kind = "allow_once"
		} else if decision.Reason != turn.Declined {
			s.mu.Lock()
			s.reasons = append(s.reasons, decision.Reason)
			s.mu.Unlock()
		}
		outcome := agent.Object{"outcome": "cancelled"}
		for _, option := range p.Options {
			if option.Kind == kind && (t == nil || !t.Stopping()) {
				outcome = agent.Object{"outcome": "selected", "optionId": option.OptionID}
			}
		}
		s.Respond(message.ID, agent.Object{"outcome": outcome})
	})
}
