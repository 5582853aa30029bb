package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
)

const (
	protocolVersion  = 1
	codeAuthRequired = -32000
)

// offers is the answer to initialize.
type offers struct {
	ProtocolVersion   int
	AgentCapabilities struct {
		LoadSession         bool
		MCPCapabilities     struct{ HTTP bool }
		PromptCapabilities  struct{ Image bool }
		SessionCapabilities struct{ Resume *struct{} }
	}
}

// opened describes a session. Agents list models and modes either as options or, the older way, by themselves.
type opened struct {
	SessionID     string
	ConfigOptions []configOption
	Models        struct {
		CurrentModelID  string
		AvailableModels []struct{ ModelID, Name string }
	}
	Modes struct {
		CurrentModeID  string
		AvailableModes []struct{ ID string }
	}
}

type configOption struct {
	ID, Category string
	CurrentValue any
	Options      []configChoice
}

// configChoice is a value, or a group of them.
type configChoice struct {
	Value, Name string
	Options     []configChoice
}

func flatten(options []configChoice) (choices []turn.Choice) {
	for _, option := range options {
		if option.Value != "" {
			choices = append(choices, turn.Choice{Value: option.Value, Title: cmp.Or(option.Name, option.Value)})
		}
		choices = append(choices, flatten(option.Options)...)
	}
	return choices
}

// setting is a session's model, effort or mode, however the agent lists it.
type setting struct {
	current string
	choices []turn.Choice
	method  string
	params  func(value string) agent.Object
}

func (o opened) setting(category string) (s setting) {
	for _, option := range o.ConfigOptions {
		if option.Category == category {
			return setting{fmt.Sprint(option.CurrentValue), flatten(option.Options), "session/set_config_option",
				func(value string) agent.Object { return agent.Object{"configId": option.ID, "value": value} }}
		}
	}
	switch category {
	case "model":
		s = setting{o.Models.CurrentModelID, nil, "session/set_model", func(value string) agent.Object { return agent.Object{"modelId": value} }}
		for _, model := range o.Models.AvailableModels {
			s.choices = append(s.choices, turn.Choice{Value: model.ModelID, Title: cmp.Or(model.Name, model.ModelID)})
		}
	case "mode":
		s = setting{o.Modes.CurrentModeID, nil, "session/set_mode", func(value string) agent.Object { return agent.Object{"modeId": value} }}
		for _, mode := range o.Modes.AvailableModes {
			s.choices = append(s.choices, turn.Choice{Value: mode.ID})
		}
	}
	return s
}

func (s setting) has(value string) bool {
	return slices.ContainsFunc(s.choices, func(choice turn.Choice) bool { return choice.Value == value })
}

func (o opened) picks() []turn.Pick {
	return []turn.Pick{
		{Key: turn.OptionModel, Title: "Model", Choices: o.setting("model").choices},
		{Key: turn.OptionEffort, Title: "Effort", Choices: o.setting("thought_level").choices},
	}
}

func (s *session) handshake(ctx context.Context) error {
	hello := agent.Object{"protocolVersion": protocolVersion, "clientCapabilities": agent.Object{}, "clientInfo": agent.Object{"name": "downbeat", "version": "1"}}
	if err := s.Call(ctx, agent.RPC("initialize", hello), &s.offers); err != nil {
		return s.failure(err)
	}
	if version := s.offers.ProtocolVersion; version != protocolVersion {
		message := fmt.Sprintf("%s speaks version %d of the Agent Client Protocol, and Downbeat speaks %d. Update the older of the two.", s.Title, version, protocolVersion)
		return &turn.Failure{Message: message, Need: turn.NeedRepair}
	}
	if err := s.openSession(ctx); err != nil {
		return err
	}
	// The agent's mode may come from the person's settings, or from the resumed session.
	if mode := cmp.Or(s.askingMode, "default"); s.askingMode != "" || s.opened.setting("mode").has(mode) {
		if err := s.choose(ctx, "mode", mode); err != nil {
			return err
		}
	}
	if err := s.choose(ctx, "model", s.Setup.Options[turn.OptionModel]); err != nil {
		return err
	}
	if effort := s.Setup.Options[turn.OptionEffort]; s.opened.setting("thought_level").has(effort) { // not every model has one
		return s.choose(ctx, "thought_level", effort)
	}
	return nil
}

func (s *session) openSession(ctx context.Context) error {
	can, servers := s.offers.AgentCapabilities, []agent.Object{}
	if tools := s.Setup.Tools; tools.URL != "" && can.MCPCapabilities.HTTP {
		servers = append(servers, agent.Object{
			"type": "http", "name": tools.Name, "url": tools.URL, "headers": []agent.Object{{"name": "Authorization", "value": "Bearer " + tools.Token}},
		})
	}
	s.toolless = s.Setup.Tools.URL != "" && len(servers) == 0
	params := agent.Object{"cwd": s.Setup.Dir, "mcpServers": servers}
	if s.Setup.Resume == "" {
		return s.failure(s.Call(ctx, agent.RPC("session/new", params), &s.opened))
	}

	method := "session/resume"
	if can.SessionCapabilities.Resume == nil {
		if method = "session/load"; !can.LoadSession {
			return turn.ErrSessionLost
		}
	}
	s.opened.SessionID, params["sessionId"] = s.Setup.Resume, s.Setup.Resume
	err := s.Call(ctx, agent.RPC(method, params), &s.opened)
	// Agents have no agreed way to say that a session is gone, and a new one cures any other refusal to resume too.
	if refusal, ok := errors.AsType[*agent.RPCError](err); ok && refusal.Code != codeAuthRequired {
		return turn.ErrSessionLost
	}
	return s.failure(err)
}

func (s *session) choose(ctx context.Context, category, value string) error {
	setting := s.opened.setting(category)
	if value == "" || value == setting.current {
		return nil
	}
	params := setting.params(value)
	params["sessionId"] = s.opened.SessionID
	var changed opened
	err := s.Call(ctx, agent.RPC(setting.method, params), &changed)
	if _, refused := errors.AsType[*agent.RPCError](err); refused {
		failure := &turn.Failure{Message: fmt.Sprintf("%s refused the %s %q: %s", s.Title, category, value, err), Need: turn.NeedRepair}
		if category == "model" {
			failure.Need, failure.Message = turn.NeedModel, failure.Message+". Choose another."
		}
		return failure
	}
	if changed.ConfigOptions != nil {
		s.opened.ConfigOptions = changed.ConfigOptions
	}
	return err
}

// unchosen keeps the person's code from going to a hosted model that they never picked.
func (s *session) unchosen() error {
	model := s.opened.setting("model").current
	if s.unchosenModel == nil || s.Setup.Options[turn.OptionModel] != "" || !s.unchosenModel(model) {
		return nil
	}
	message := fmt.Sprintf("%s would send your work to %s, a hosted model that you have not chosen. Sign in, or choose a model.", s.Title, model)
	return &turn.Failure{Message: message, Need: turn.NeedSignIn}
}

// failure explains an agent's refusal. Some give the provider's HTTP status as the code, others only its words.
func (s *session) failure(err error) error {
	refusal, ok := errors.AsType[*agent.RPCError](err)
	if !ok {
		return err
	}
	text := refusal.Message
	if refusal.Data != nil {
		text += " " + string(refusal.Data)
	}
	status := refusal.Code
	switch matches := func(pattern string) bool { return regexp.MustCompile("(?i)" + pattern).MatchString(text) }; {
	case matches(`rate.limit|usage.limit|quota|too many requests`):
		status = http.StatusTooManyRequests
	case refusal.Code == codeAuthRequired || matches(`unauthorized|(invalid|incorrect) (x-)?api.key`):
		status = http.StatusUnauthorized
	}
	return s.Failure(status, text)
}
