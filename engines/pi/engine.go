// Package pi drives pi in RPC mode, with an extension that makes it ask before it acts.
package pi

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"

	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
	"downbeat/engines/internal/prompt"
	"downbeat/engines/locate"
)

//go:embed extension.mjs
var extension string

// RepositoryConfig lists what a repository can check in to make pi run code.
func RepositoryConfig() []string { return []string{".pi"} }

// Engine is pi.
type Engine struct{ *agent.Base }

// New does no I/O.
func New(deps agent.Deps) *Engine {
	e := &Engine{}
	e.Base = agent.NewBase(deps, agent.Spec{
		Info: turn.Info{
			ID: "pi", Title: "pi", DocsURL: "https://pi.dev",
			Purposes: []turn.Purpose{turn.Backlog, turn.Review, turn.Code, turn.General},
			Modes:    []turn.Mode{turn.ModeAsk, turn.ModeAcceptEdits, turn.ModeBypass},
			Options:  agent.Options(agent.Effort()), Takes: prompt.ImageAndTextTypes(), Steerable: true,
		},
		Program: locate.Program{Names: []string{"pi"}, MinVersion: "1.0", Places: []string{"~/.pi/agent/bin", "~/.pi/bin"}},
		Install: []agent.Installer{
			agent.Curl("https://pi.dev/install.sh", "sh"), agent.PowerShell("https://pi.dev/install.ps1"),
			agent.Npm("--ignore-scripts @earendil-works/pi-coding-agent"),
		},
		SignInHint: "Type /login and choose a provider, then /quit.",
		Probe:      e.probe, Picks: e.picks,
	})
	return e
}

func (e *Engine) probe(ctx context.Context, options turn.Options) turn.Availability {
	picks, err := e.picks(ctx, options)
	if err == nil && len(picks[0].Choices) == 0 {
		err = e.SignedOut("")
	}
	availability := agent.Unavailable(err)
	availability.ConfigDir = cmp.Or(e.Getenv("PI_CODING_AGENT_DIR"), filepath.Join(e.Finder.Home(), ".pi", "agent"))
	return availability
}

func (e *Engine) picks(ctx context.Context, options turn.Options) ([]turn.Pick, error) {
	s, err := e.open(ctx, turn.Setup{Options: options}, "--no-session", "--no-mcp")
	if err != nil {
		return nil, err
	}
	defer s.Close()
	var available struct {
		Models []struct{ Provider, ID, Name string }
		Levels []string
	}
	for _, name := range []string{"get_available_models", "get_available_thinking_levels"} {
		if err := s.Call(ctx, command(name, nil), &available); err != nil {
			return nil, err
		}
	}
	models := turn.Pick{Key: turn.OptionModel, Title: "Model", FreeText: true}
	for _, model := range available.Models {
		models.Choices = append(models.Choices, turn.Choice{Value: model.Provider + "/" + model.ID, Title: cmp.Or(model.Name, model.ID) + " (" + model.Provider + ")"})
	}
	efforts := turn.Pick{Key: turn.OptionEffort, Title: "Effort"}
	for _, level := range available.Levels {
		efforts.Choices = append(efforts.Choices, turn.Choice{Value: level, Title: level})
	}
	return []turn.Pick{models, efforts}, nil
}

// Open implements turn.Engine.
func (e *Engine) Open(ctx context.Context, setup turn.Setup) (turn.Session, error) {
	var args []string
	if setup.Resume != "" {
		args = []string{"--session-id", setup.Resume}
	}
	s, err := e.open(ctx, setup, args...)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (e *Engine) open(ctx context.Context, setup turn.Setup, args ...string) (*session, error) {
	s := &session{marker: rand.Text(), toolPrefix: "mcp__" + agent.OwnServer(setup.Tools) + "__"}
	settings, _ := json.Marshal(agent.Object{
		"marker": s.marker, "instructions": setup.Instructions,
		"server": agent.OwnServer(setup.Tools), "url": setup.Tools.URL, "token": setup.Tools.Token,
	})
	scratch, err := agent.WriteScratch(map[string]string{"downbeat.mjs": extension, "settings.json": string(settings)})
	if err != nil {
		return nil, err
	}
	settingsFile := filepath.Join(scratch, "settings.json")

	trust := "--no-approve"
	if setup.TrustDir {
		trust = "--approve"
	}
	args = append(args, "--mode", "rpc", "--extension", filepath.Join(scratch, "downbeat.mjs"), trust)
	if setup.Purpose.ReadOnly() {
		args = append(args, "--tools", "read,grep,find,ls,"+s.toolPrefix+"*")
	}
	for flag, option := range map[string]string{"--model": turn.OptionModel, "--thinking": turn.OptionEffort} {
		if value := setup.Options[option]; value != "" {
			args = append(args, flag, value)
		}
	}
	if s.Session, err = e.Start(ctx, setup, agent.Launch{Args: args, Env: []string{"DOWNBEAT_PI_SETTINGS=" + settingsFile}, Scratch: scratch}); err != nil {
		return nil, err
	}
	s.Listen(s.handle)
	return s, s.Prepare(ctx, func(ctx context.Context) error {
		if err := s.Call(ctx, command("get_state", nil), &s.opened); err != nil {
			return err
		}
		if _, err := os.Stat(settingsFile); err == nil {
			return &turn.Failure{Message: "pi did not load the extension that makes it ask for permission. Update pi.", Need: turn.NeedRepair}
		}
		if setup.Resume != "" && s.opened.MessageCount == 0 { // pi starts afresh without saying so
			return turn.ErrSessionLost
		}
		return nil
	})
}

func command(name string, fields agent.Object) func(id string) agent.Object {
	return func(id string) agent.Object {
		if fields == nil {
			fields = agent.Object{}
		}
		fields["id"], fields["type"] = id, name
		return fields
	}
}
