package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
	"downbeat/engines/internal/code"
	"downbeat/engines/internal/prompt"
	"downbeat/engines/internal/report"
)

// item is one thing that happens in a turn.
type item struct {
	Type, ID, Status, ClientID, Text string
	Questions                        []struct {
		Title   string
		Options []string
	}
	Command, AggregatedOutput string
	ExitCode                  *int
	Changes                   []struct {
		Path, Diff string
		Kind       struct {
			Type     string
			MovePath string `json:"move_path"`
		}
	}
	Server, Tool, Query, Path string
	SavedPath, RevisedPrompt  string
	Arguments                 json.RawMessage
	Result                    struct{ Content []struct{ Text string } }
	ContentItems              []struct{ Text string }
	Error                     struct{ Message string }
}

// beginCall returns nil for an item that is not a tool call.
func (s *session) beginCall(it item, t *agent.Turn) *agent.Call {
	var args map[string]any
	_ = json.Unmarshal(it.Arguments, &args)
	what, subject := turn.Permission{Tool: cmp.Or(it.Tool, it.Type), Action: turn.ActionOther}, report.Subject(args)
	switch it.Type {
	case "commandExecution":
		what = turn.Permission{Tool: "exec_command", Action: turn.ActionCommand, Command: agent.Unwrap(it.Command)}
	case "fileChange":
		what = s.describeChanges(it)
	case "mcpToolCall":
		if it.Server == agent.OwnServer(s.Setup.Tools) {
			what.Action = turn.ActionApp
		}
	case "dynamicToolCall":
		path, _ := args["path"].(string)
		what.Action, _ = code.Action(it.Tool)
		what.Paths = s.Paths(path)
	case "webSearch":
		what.Action, subject = turn.ActionFetch, it.Query
	case "imageView":
		what.Action, what.Paths = turn.ActionRead, s.Paths(it.Path)
	case "collabAgentToolCall":
	default:
		return nil
	}
	return t.BeginCall(it.ID, string(it.Arguments), what, subject)
}

func (s *session) describeChanges(it item) turn.Permission {
	what := turn.Permission{Tool: "apply_patch", Action: turn.ActionEdit}
	for _, change := range it.Changes {
		what.Paths = append(what.Paths, s.Paths(change.Path, change.Kind.MovePath)...)
		switch change.Kind.Type { // only for an update is the "diff" a diff
		case "add":
			what.Diff += s.WriteDiff(change.Path, change.Diff)
		case "delete":
			what.Diff += s.Diff(change.Path, change.Diff, "")
		default:
			what.Diff += "--- " + change.Path + "\n+++ " + cmp.Or(change.Kind.MovePath, change.Path) + "\n" + strings.TrimRight(change.Diff, "\n") + "\n"
		}
	}
	return what
}

func (s *session) itemStarted(it item, ours bool, t *agent.Turn) {
	if it.Type == "userMessage" && ours {
		s.instructions, s.state.streamed = "", false
		t.SessionStarted(s.threadID)
		t.Steers.Read(t, it.ClientID)
		return
	}
	t.Retries.End(t, true)
	s.beginCall(it, t)
}

func (s *session) itemCompleted(it item, ours bool, t *agent.Turn) {
	switch {
	case it.Type == "agentMessage" && ours:
		var questions []turn.Question
		for _, asked := range it.Questions {
			questions = append(questions, turn.Question{Text: asked.Title, Options: asked.Options, FreeText: true})
		}
		if !s.state.streamed && questions == nil {
			t.Text(it.Text)
		}
		s.state.streamed = false
		t.EndText()
		t.AskAll(questions...)
	case it.Type == "contextCompaction" && ours:
		t.Emit(turn.Block{Kind: turn.KindNote, Text: "Codex summarised the conversation so far, to make room."})
	case it.Type == "imageGeneration" && it.SavedPath != "":
		data, err := os.ReadFile(it.SavedPath)
		if err == nil {
			err = t.Publish(filepath.Base(it.SavedPath), data, report.Line(it.RevisedPrompt))
		}
		if err != nil {
			t.Emit(turn.Block{Kind: turn.KindNote, Text: "Codex made an image that cannot be shown: " + err.Error()})
		}
	default:
		call := s.beginCall(it, t)
		if call == nil {
			return
		}
		call.OK, call.ExitCode, call.Output = it.Status == "completed" || it.Status == "", it.ExitCode, it.AggregatedOutput+it.Error.Message
		for _, part := range append(it.Result.Content, it.ContentItems...) {
			call.Output += part.Text
		}
		if it.Status == "declined" {
			call.Outcome = turn.OutcomeDeclined
		}
		t.EndCall(call)
	}
}

// request answers what Codex asks. Its "always allow" answers are never used: they write to the person's rules.
func (s *session) request(message agent.Message, t *agent.Turn) (known bool) {
	var p struct {
		ItemID, Command, Reason, Tool, ServerName, Message string
		Arguments, Permissions                             json.RawMessage
		NetworkApprovalContext                             struct{ Host string }
		Questions                                          []struct {
			ID, Question string
			Options      []struct{ Label string }
		}
	}
	s.Decode(message.Params, &p)
	decide := func(what turn.Permission, yes, no agent.Object) {
		t.Decide(string(message.ID), p.ItemID, what, func(decision turn.Decision) {
			if decision.Allow {
				s.Respond(message.ID, yes)
				return
			}
			if decision.Reason != turn.Declined && t != nil && !t.Stopping() {
				s.Request(s.steer(agent.Object{"input": inputItems([]prompt.Part{{Text: prompt.Declined(decision.Reason)}})}), nil)
			}
			s.Respond(message.ID, no)
		})
	}
	accept, decline := agent.Object{"decision": "accept"}, agent.Object{"decision": "decline"}

	switch message.Method {
	case "item/commandExecution/requestApproval":
		what := turn.Permission{Tool: "exec_command", Action: turn.ActionCommand, Command: agent.Unwrap(p.Command), Detail: p.Reason}
		if host := p.NetworkApprovalContext.Host; host != "" && p.Command == "" {
			what = turn.Permission{Tool: "network", Action: turn.ActionFetch, URL: "https://" + host, Detail: p.Reason}
		}
		decide(what, accept, decline)
	case "item/fileChange/requestApproval":
		what := turn.Permission{Tool: "apply_patch", Action: turn.ActionEdit, Detail: p.Reason}
		if t != nil && t.Call(p.ItemID) != nil {
			what = t.Call(p.ItemID).Permission
		}
		decide(what, accept, decline)
	case "item/permissions/requestApproval":
		what := turn.Permission{Tool: "request_permissions", Action: turn.ActionOther, Detail: p.Reason + "\n" + string(p.Permissions)}
		decide(what, agent.Object{"permissions": p.Permissions}, agent.Object{"permissions": agent.Object{}})
	case "mcpServer/elicitation/request":
		what := turn.Permission{Tool: "mcp__" + p.ServerName, Action: turn.ActionOther, Detail: p.Message}
		decide(what, agent.Object{"action": "accept", "content": agent.Object{}}, agent.Object{"action": "decline"})
	case "item/tool/requestUserInput":
		answers := agent.Object{}
		var questions []turn.Question
		for _, asked := range p.Questions {
			question := turn.Question{Text: asked.Question, FreeText: true}
			for _, option := range asked.Options {
				question.Options = append(question.Options, option.Label)
			}
			questions, answers[asked.ID] = append(questions, question), agent.Object{"answers": []string{turn.AskedReply}}
		}
		if t != nil {
			t.AskAll(questions...)
		}
		s.Respond(message.ID, agent.Object{"answers": answers})
	case "item/tool/call":
		if t == nil {
			return false
		}
		t.Go(func(ctx context.Context) {
			text, err := code.NewReader(s.Setup).Call(ctx, p.Tool, p.Arguments)
			if err != nil {
				text = []byte(err.Error())
			}
			s.Respond(message.ID, agent.Object{"success": err == nil, "contentItems": []agent.Object{{"type": "inputText", "text": string(text)}}})
		})
	default:
		return false
	}
	return true
}
