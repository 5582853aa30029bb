// Package claudecode drives the person's Claude Code as one long-lived stream-JSON process per session.
package claudecode

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
	"downbeat/engines/internal/prompt"
	"downbeat/engines/locate"
)

// RepositoryConfig lists what a repository can check in to make Claude Code run commands or skip a question.
func RepositoryConfig() []string {
	return []string{".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".claude/agents", ".claude/commands", ".claude/skills", ".mcp.json"}
}

// Engine is Claude Code.
type Engine struct{ *agent.Base }

// New does no I/O.
func New(deps agent.Deps) *Engine {
	e := &Engine{}
	e.Base = agent.NewBase(deps, agent.Spec{
		Info: turn.Info{
			ID: "claude-code", Title: "Claude Code", DocsURL: "https://code.claude.com/docs",
			Purposes:  []turn.Purpose{turn.Backlog, turn.Review, turn.Code, turn.General},
			Modes:     []turn.Mode{turn.ModeAsk, turn.ModeAcceptEdits, turn.ModePlan, turn.ModeBypass},
			Options:   agent.Options(agent.Effort("low", "medium", "high", "xhigh", "max")),
			Takes:     append(prompt.ImageAndTextTypes(), "application/pdf"),
			Steerable: true, Suggested: true,
		},
		Program: locate.Program{
			Names: []string{"claude"}, MinVersion: "2.1.248", Places: []string{"~/.claude/local", "~/.claude/bin"},
			DesktopApps: []string{"/Applications/Claude.app", "$LOCALAPPDATA/AnthropicClaude"},
		},
		Install: []agent.Installer{
			agent.Curl("https://claude.ai/install.sh", "bash"), agent.PowerShell("https://claude.ai/install.ps1"),
			agent.Brew("--cask claude-code"), agent.Winget("Anthropic.ClaudeCode"), agent.Npm("@anthropic-ai/claude-code"),
		},
		SignIn: []string{"auth", "login"},
		Probe:  e.probe, Picks: e.picks,
	})
	return e
}

func (e *Engine) probe(ctx context.Context, options turn.Options) turn.Availability {
	command, err := e.Command(ctx, options, "auth", "status")
	if err != nil {
		return agent.Unavailable(err)
	}
	out, err := e.Supervisor.Output(ctx, command)
	var status struct{ ConfigDirectory string }
	if err == nil && out.ExitCode != 0 {
		err = e.SignedOut(out.Stderr)
	}
	_ = json.Unmarshal([]byte(out.Stdout), &status)
	availability := agent.Unavailable(err)
	availability.ConfigDir = status.ConfigDirectory
	return availability
}

func (e *Engine) picks(ctx context.Context, options turn.Options) ([]turn.Pick, error) {
	s, err := e.open(ctx, turn.Setup{Purpose: turn.Backlog, Options: turn.Options{turn.OptionPath: options[turn.OptionPath]}})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	models := turn.Pick{Key: turn.OptionModel, Title: "Model", FreeText: true}
	efforts := turn.Pick{Key: turn.OptionEffort, Title: "Effort"}
	for _, model := range s.ready.Models {
		models.Choices = append(models.Choices, turn.Choice{Value: model.Value, Title: model.DisplayName})
		if model.Value == cmp.Or(options[turn.OptionModel], "default") {
			for _, level := range model.SupportedEffortLevels {
				efforts.Choices = append(efforts.Choices, turn.Choice{Value: level, Title: level})
			}
		}
	}
	return []turn.Pick{models, efforts}, nil
}

// Open implements turn.Engine.
func (e *Engine) Open(ctx context.Context, setup turn.Setup) (turn.Session, error) {
	s, err := e.open(ctx, setup)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (e *Engine) open(ctx context.Context, setup turn.Setup) (*session, error) {
	started, err := e.Start(ctx, setup, agent.Launch{Args: arguments(setup)})
	if err != nil {
		return nil, err
	}
	s := &session{Session: started, planning: permissionMode(setup) == "plan"}
	s.Listen(s.handle)
	err = s.Prepare(ctx, func(ctx context.Context) error { return s.Call(ctx, control(initialize(setup)), &s.ready) })
	if err != nil && s.lost {
		return nil, turn.ErrSessionLost
	}
	return s, err
}

// permissionMode is always stated, so that a permissive default in the person's settings never applies.
func permissionMode(setup turn.Setup) string {
	if setup.Mode == turn.ModePlan && !setup.Purpose.ReadOnly() {
		return "plan"
	}
	return "manual"
}

func arguments(setup turn.Setup) []string {
	args := []string{
		"--print", "--input-format=stream-json", "--output-format=stream-json", "--verbose", "--include-partial-messages",
		"--await-initialize", "--permission-prompt-tool=stdio", "--permission-mode=" + permissionMode(setup),
		// Otherwise a resumed session keeps the instructions of its first turn.
		"--system-prompt-snapshot=off",
		// Downbeat chooses the worktree and the mode.
		"--disallowedTools=EnterWorktree,ExitWorktree,EnterPlanMode",
	}
	if setup.Tools.URL != "" {
		args = append(args, "--allowedTools=mcp__"+setup.Tools.Name)
	}
	if setup.Purpose.ReadOnly() {
		// The tools are taken away rather than denied on request, because an allow rule would skip the request.
		args = append(args, "--tools=Read,Grep,Glob,WebFetch,WebSearch,AskUserQuestion", "--strict-mcp-config")
	}
	if !setup.TrustDir {
		args = append(args, "--setting-sources=user")
	}
	for _, flag := range [][2]string{
		{"--resume=", setup.Resume}, {"--model=", setup.Options[turn.OptionModel]}, {"--effort=", setup.Options[turn.OptionEffort]},
	} {
		if flag[1] != "" {
			args = append(args, flag[0]+flag[1])
		}
	}
	return args
}

// initialize carries the instructions and the token, which so stay out of argv, the environment and files.
func initialize(setup turn.Setup) agent.Object {
	instructions := setup.Instructions
	if _, err := os.Stat(filepath.Join(setup.Dir, "CLAUDE.md")); err == nil && !setup.TrustDir {
		// Leaving out the repository's settings leaves this out too.
		instructions += "\n\nThe repository's conventions are in CLAUDE.md. Read it before you start."
	}
	request := agent.Object{"subtype": "initialize", "appendSystemPrompt": instructions}
	if tools := setup.Tools; tools.URL != "" {
		request["mcpServers"] = agent.Object{tools.Name: agent.Object{
			"type": "http", "url": tools.URL, "alwaysLoad": true, "headers": agent.Object{"Authorization": "Bearer " + tools.Token},
		}}
	}
	return request
}

func control(request agent.Object) func(id string) agent.Object {
	return func(id string) agent.Object {
		return agent.Object{"type": "control_request", "request_id": id, "request": request}
	}
}
