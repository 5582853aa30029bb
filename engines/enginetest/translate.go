package enginetest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// ServerName is the name under which agents know Downbeat's MCP server.
const ServerName = "downbeat"

// Sandboxed ends a command that Codex should run in its sandbox; it asks to run any other outside, as the other
// agents ask. To a shell it is a comment.
const Sandboxed = " #sandboxed"

type toolCall struct {
	name string
	// args is JSON, or JavaScript for Codex.
	args   string
	script bool
}

// dialect is one agent's names for its tools and their arguments.
type dialect struct {
	run, read, write, pathArg string
}

// translate turns a neutral step into a call in the asking agent's dialect. It makes the call even when the request
// does not offer that tool, as a real model might, so that tests can see it refused.
func translate(step Step, request Request) (toolCall, bool) {
	if step.Native != "" {
		return toolCall{name: step.Native, args: cmp.Or(step.RawArgs, encodeArgs(step.Args))}, true
	}
	if request.Wire == "responses" {
		return codexCall(step)
	}
	d := dialectOf(request)
	call := func(name string, args object) (toolCall, bool) {
		return toolCall{name: name, args: cmp.Or(step.RawArgs, encodeArgs(args))}, true
	}
	switch {
	case step.Run != "":
		return call(d.run, object{"command": step.Run})
	case step.Read != "":
		return call(d.read, object{d.pathArg: step.Read})
	case step.Write != "":
		return call(d.write, object{d.pathArg: step.Write, "content": step.Content})
	case step.Tool != "":
		return call(offeredName(request, step.Tool), step.Args)
	case step.Ask != "":
		var options []object
		for _, label := range step.Options {
			options = append(options, object{"label": label, "description": label})
		}
		question := object{"question": step.Ask, "header": "Question", "options": options, "multiSelect": false}
		return call("AskUserQuestion", object{"questions": []object{question}})
	}
	return toolCall{}, false
}

func dialectOf(request Request) dialect {
	offers := func(tool string) bool { return slices.Contains(request.Tools, tool) }
	switch {
	case request.Wire == "gemini":
		return dialect{"run_shell_command", "read_file", "write_file", "file_path"}
	case offers("Read"): // Claude Code
		return dialect{"Bash", "Read", "Write", "file_path"}
	case offers("glob"): // OpenCode
		return dialect{"bash", "read", "write", "filePath"}
	case offers("read"): // pi
		return dialect{"bash", "read", "write", "path"}
	default: // the built-in engine
		return dialect{"run_command", "read_code", "write_code", "path"}
	}
}

// offeredName finds a tool under the prefix that the agent gives to MCP tools.
func offeredName(request Request, tool string) string {
	for _, name := range request.Tools {
		if strings.Contains(name, ServerName) && strings.HasSuffix(name, "_"+tool) {
			return name
		}
	}
	return tool
}

// codexCall writes JavaScript, through which Codex's models call every tool.
func codexCall(step Step) (toolCall, bool) {
	var call string
	switch {
	case step.Run != "":
		args := object{"cmd": step.Run, "login": false}
		if !strings.HasSuffix(step.Run, Sandboxed) {
			args["sandbox_permissions"], args["justification"] = "require_escalated", "It needs more than the sandbox allows."
		}
		call = fmt.Sprintf("exec_command(%s)", encode(args))
	case step.Read != "":
		call = fmt.Sprintf("read_code(%s)", encode(object{"path": step.Read}))
	case step.Write != "":
		added := "+" + strings.ReplaceAll(strings.TrimSuffix(step.Content, "\n"), "\n", "\n+")
		call = fmt.Sprintf("apply_patch(%s)", encode("*** Begin Patch\n*** Add File: "+step.Write+"\n"+added+"\n*** End Patch"))
	case step.Tool != "":
		call = fmt.Sprintf("mcp__%s_session__%s(%s)", ServerName, step.Tool, encodeArgs(step.Args))
	default:
		return toolCall{}, false
	}
	return toolCall{name: "exec", args: "text(await tools." + call + ")", script: true}, true
}

func encodeArgs(args object) string {
	if args == nil {
		return "{}"
	}
	return encode(args)
}
