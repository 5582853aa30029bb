package claudecode

import (
	"encoding/json"
	"fmt"
	"strings"

	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
	"downbeat/engines/internal/report"
)

const questionTool = "AskUserQuestion"

type toolInput struct {
	Command, Content, Path, Pattern, Query, URL, Plan string

	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	OldString    string `json:"old_string"`
	NewString    string `json:"new_string"`
	ReplaceAll   bool   `json:"replace_all"`
	Questions    []struct {
		Question    string
		MultiSelect bool
		Options     []struct{ Label string }
	}
}

// describe classes a tool call. The subject is what it is about, where that is not a command or a file.
func (s *session) describe(tool string, args json.RawMessage) (what turn.Permission, subject string) {
	var in toolInput
	_ = json.Unmarshal(args, &in)
	what = turn.Permission{Tool: tool}
	switch tool {
	case "Bash", "PowerShell", "Monitor":
		what.Action, what.Command = turn.ActionCommand, in.Command
	case "Edit", "Write", "NotebookEdit":
		what.Action, what.Paths = turn.ActionEdit, s.Paths(in.FilePath, in.NotebookPath)
	case "Read":
		what.Action, what.Paths = turn.ActionRead, s.Paths(in.FilePath)
	case "Grep":
		what.Action, what.Paths, subject = turn.ActionSearch, s.Paths(in.Path), in.Pattern
	case "Glob": // its pattern may lead anywhere, so it counts as a path too
		what.Action, what.Paths, subject = turn.ActionSearch, s.Paths(in.Path, in.Pattern), in.Pattern
	case "WebFetch":
		what.Action, what.URL = turn.ActionFetch, in.URL
	case "WebSearch":
		what.Action, what.Detail, subject = turn.ActionFetch, in.Query, in.Query
	case "ExitPlanMode":
		what.Action, what.Detail, subject = turn.ActionPlan, in.Plan, "the plan"
	default:
		var fields map[string]any
		_ = json.Unmarshal(args, &fields)
		what.Action, what.Detail, subject = turn.ActionOther, string(args), report.Subject(fields)
		if name, ours := strings.CutPrefix(tool, "mcp__"+s.Setup.Tools.Name+"__"); ours {
			what.Action, what.Tool = turn.ActionApp, name
		}
	}
	return what, subject
}

func (s *session) request(f *frame, t *agent.Turn) {
	id, request := f.RequestID, f.Request
	respond := func(response agent.Object) {
		response["request_id"] = id
		s.Send(agent.Object{"type": "control_response", "response": response})
	}
	if request.Subtype != "can_use_tool" {
		s.Skip("control_request " + request.Subtype)
		respond(agent.Object{"subtype": "error", "error": "Downbeat does not support this request."})
		return
	}
	answer := func(decision turn.Decision) {
		// Claude Code's own "always allow" is never used: it would write to the main checkout's settings.
		verdict := agent.Object{"behavior": "deny", "message": decision.Reason}
		if decision.Allow {
			verdict = agent.Object{"behavior": "allow", "updatedInput": request.Input}
		}
		respond(agent.Object{"subtype": "success", "response": verdict})
	}

	var in toolInput
	_ = json.Unmarshal(request.Input, &in)
	if request.ToolName == questionTool && t != nil {
		t.AskAll(questions(in)...)
		answer(turn.Decision{Reason: turn.AskedReply})
		return
	}
	what, _ := s.describe(request.ToolName, request.Input)
	switch {
	case what.Action != turn.ActionEdit || len(what.Paths) == 0:
	case request.ToolName == "Write":
		what.Diff = s.WriteDiff(what.Paths[0], in.Content)
	case request.ToolName == "Edit":
		what.Diff = s.EditDiff(what.Paths[0], agent.Replacement{Old: in.OldString, New: in.NewString, All: in.ReplaceAll})
	default:
		what.Detail = string(request.Input)
	}
	t.Decide(id, request.ToolUseID, what, answer)
}

func questions(in toolInput) (all []turn.Question) {
	for _, asked := range in.Questions {
		question := turn.Question{Text: asked.Question, Multiple: asked.MultiSelect, FreeText: true}
		for _, option := range asked.Options {
			question.Options = append(question.Options, option.Label)
		}
		all = append(all, question)
	}
	return all
}

func (s *session) toolResults(f *frame, t *agent.Turn) {
	for _, b := range f.Message.Content {
		call := t.Call(b.ToolUseID)
		if b.Type != "tool_result" || call == nil {
			continue
		}
		call.OK, call.Output = !b.IsError, b.resultText()
		if len(f.ToolResultMeta) > 0 && strings.Contains(f.ToolResultMeta[0].NonExecutionKind, "permission") {
			call.Outcome = turn.OutcomeDeclined
		} else if call.Action == turn.ActionCommand {
			commandResult(call, f)
		}
		t.EndCall(call)
	}
}

// commandResult recovers the exit code, which Claude Code states only in the text of a failure.
func commandResult(call *agent.Call, f *frame) {
	code := 0
	switch first, rest, _ := strings.Cut(call.Output, "\n"); {
	case f.ToolResult.Interrupted:
		call.Outcome = turn.OutcomeInterrupted
		return
	case f.ToolResult.TimedOutAfterMS > 0:
		call.Outcome = turn.OutcomeTimedOut
		return
	case f.ToolResult.BackgroundTaskID != "": // it is still running
		return
	case call.OK && f.ToolResult.ExitMeaning != "":
		code = 1
	case !call.OK:
		if _, err := fmt.Sscanf(first, "Exit code %d", &code); err != nil {
			return
		}
		if call.Output = rest; strings.HasPrefix(rest, "Command timed out") {
			call.Outcome = turn.OutcomeTimedOut
		}
	}
	call.Output = strings.TrimPrefix(call.Output, "(Bash completed with no output)")
	call.ExitCode = &code
}
