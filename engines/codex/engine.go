// Package codex drives the person's Codex through its app server.
package codex

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
	"downbeat/engines/internal/code"
	"downbeat/engines/internal/prompt"
	"downbeat/engines/locate"
)

const configFolder = ".codex"

// RepositoryConfig lists what a repository can check in to make Codex run commands or skip a question.
func RepositoryConfig() []string { return []string{configFolder} }

// Engine is Codex.
type Engine struct{ *agent.Base }

// New does no I/O.
func New(deps agent.Deps) *Engine {
	e := &Engine{}
	e.Base = agent.NewBase(deps, agent.Spec{
		Info: turn.Info{
			ID: "codex", Title: "Codex", DocsURL: "https://developers.openai.com/codex",
			Purposes: []turn.Purpose{turn.Backlog, turn.Review, turn.Code, turn.General},
			Modes:    []turn.Mode{turn.ModeAsk, turn.ModeAcceptEdits, turn.ModeBypass},
			Options:  agent.Options(agent.Effort()), Takes: prompt.ImageAndTextTypes(), Makes: []string{"image/png"}, Steerable: true, Suggested: true,
		},
		Program: locate.Program{
			Names: []string{"codex"}, MinVersion: "0.150", Places: []string{"~/.codex/bin", "$LOCALAPPDATA/Programs/OpenAI/Codex/bin"},
			DesktopApps: []string{"/Applications/Codex.app"},
		},
		Install: []agent.Installer{
			agent.Curl("https://chatgpt.com/codex/install.sh", "sh"), agent.PowerShell("https://chatgpt.com/codex/install.ps1"),
			agent.Npm("@openai/codex"), agent.Brew("--cask codex"),
		},
		SignIn: []string{"login"},
		Probe:  e.probe, Picks: e.picks,
	})
	return e
}

// connect starts the app server and, once it has greeted, runs then.
func (e *Engine) connect(ctx context.Context, setup turn.Setup, then func(context.Context, *session) error) (*session, error) {
	started, err := e.Start(ctx, setup, agent.Launch{Args: []string{"app-server"}})
	if err != nil {
		return nil, err
	}
	s := &session{Session: started, totals: map[string]tokenCount{}}
	s.ListenRPC(s.handle)
	return s, s.Prepare(ctx, func(ctx context.Context) error {
		hello := agent.Object{"clientInfo": agent.Object{"name": "downbeat", "version": "1"}, "capabilities": agent.Object{"experimentalApi": true}}
		if err := s.Call(ctx, agent.RPC("initialize", hello), &s.server); err != nil {
			return err
		}
		s.Notify("initialized", agent.Object{})
		return then(ctx, s)
	})
}

// ask makes one request of a server that is started for it.
func (e *Engine) ask(ctx context.Context, options turn.Options, method string, result any) (configDir string, err error) {
	s, err := e.connect(ctx, turn.Setup{Options: options}, func(ctx context.Context, s *session) error {
		return s.Call(ctx, agent.RPC(method, agent.Object{}), result)
	})
	if err != nil {
		return "", err
	}
	s.Close()
	return s.server.CodexHome, nil
}

func (e *Engine) probe(ctx context.Context, options turn.Options) turn.Availability {
	var status struct {
		Account            *struct{}
		RequiresOpenaiAuth bool
	}
	configDir, err := e.ask(ctx, options, "account/read", &status)
	if err == nil && status.Account == nil && status.RequiresOpenaiAuth {
		err = e.SignedOut("")
	}
	availability := agent.Unavailable(err)
	availability.ConfigDir = configDir
	return availability
}

func (e *Engine) picks(ctx context.Context, options turn.Options) ([]turn.Pick, error) {
	var list struct {
		Data []struct {
			ID, DisplayName           string
			IsDefault                 bool
			SupportedReasoningEfforts []struct{ ReasoningEffort string }
		}
	}
	_, err := e.ask(ctx, options, "model/list", &list)
	models := turn.Pick{Key: turn.OptionModel, Title: "Model", FreeText: true}
	efforts := turn.Pick{Key: turn.OptionEffort, Title: "Effort"}
	for _, model := range list.Data {
		// Codex has web search on unless the person turned it off.
		models.Choices = append(models.Choices, turn.Choice{Value: model.ID, Title: model.DisplayName, SearchesWeb: true})
		if chosen := options[turn.OptionModel]; model.ID == chosen || (chosen == "" && model.IsDefault) {
			for _, level := range model.SupportedReasoningEfforts {
				efforts.Choices = append(efforts.Choices, turn.Choice{Value: level.ReasoningEffort, Title: level.ReasoningEffort})
			}
		}
	}
	return []turn.Pick{models, efforts}, err
}

// Open implements turn.Engine.
func (e *Engine) Open(ctx context.Context, setup turn.Setup) (turn.Session, error) {
	s, err := e.connect(ctx, setup, func(ctx context.Context, s *session) error {
		method, params := "thread/start", threadParams(s.Setup)
		if setup.Resume != "" {
			method, params["threadId"], params["excludeTurns"] = "thread/resume", setup.Resume, true
			s.instructions = setup.Instructions // on a resumed thread, Codex ignores new developer instructions
		}
		var opened struct{ Thread struct{ ID string } }
		err := s.Call(ctx, agent.RPC(method, params), &opened)
		s.threadID = opened.Thread.ID
		if err != nil && strings.Contains(err.Error(), "no rollout found") {
			return turn.ErrSessionLost
		}
		if err != nil && strings.Contains(err.Error(), "active writer") {
			return &turn.Failure{Message: "Another Codex has this conversation open. Close it there, then try again.", Details: err.Error()}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

func threadParams(setup turn.Setup) agent.Object {
	config := agent.Object{"features.unbounded_connection_retries": false}
	// A thread that starts with a writable sandbox marks its repository as trusted in the person's config.toml.
	// So it starts read-only, and each turn widens it.
	params := agent.Object{"cwd": setup.Dir, "sandbox": "read-only", "developerInstructions": setup.Instructions, "config": config}
	if model := setup.Options[turn.OptionModel]; model != "" {
		params["model"] = model
	}
	if tools := setup.Tools; tools.URL != "" {
		config["mcp_servers."+agent.OwnServer(tools)] = agent.Object{
			"url": tools.URL, "http_headers": agent.Object{"Authorization": "Bearer " + tools.Token},
			"required": true, "default_tools_approval_mode": "approve",
		}
	}
	if _, err := os.Stat(filepath.Join(setup.Dir, configFolder)); err == nil {
		level := "untrusted"
		if setup.TrustDir {
			level = "trusted"
		}
		config["projects"] = agent.Object{setup.Dir: agent.Object{"trust_level": level}}
	}
	if setup.Purpose.ReadOnly() {
		// A command that one of the person's rules allows would run outside the sandbox, so the shell has to go.
		// It was also how Codex read files.
		config["features.shell_tool"], config["features.unified_exec"] = false, false
		var tools []agent.Object
		for _, tool := range code.NewReader(setup).Tools() {
			tools = append(tools, agent.Object{"type": "function", "name": tool.Name, "description": tool.Description, "inputSchema": tool.Schema})
		}
		params["dynamicTools"] = tools
	}
	return params
}

// sandbox is sent with every turn, so that nothing in the person's own configuration loosens it.
func sandbox(setup turn.Setup) (approvalPolicy, kind string) {
	switch {
	case setup.Purpose.ReadOnly():
		return "never", "readOnly"
	case setup.Mode == turn.ModeBypass:
		return "on-request", "dangerFullAccess"
	case setup.Mode == turn.ModeAcceptEdits:
		return "on-request", "workspaceWrite"
	}
	return "on-request", "readOnly"
}
