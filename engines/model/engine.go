// Package model is the built-in engine: a tool loop on a model API, for people who have a key or a local model.
package model

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
	"downbeat/engines/internal/prompt"
)

const (
	optionSteps  = "max-steps"
	optionTokens = "max-tokens"
)

// Engine runs in this process.
type Engine struct {
	profiles turn.Profiles
	hooks    func() []turn.ModelHook
}

// New does no I/O. hooks is asked at the start of each turn, and may be nil.
func New(profiles turn.Profiles, hooks func() []turn.ModelHook) *Engine {
	if hooks == nil {
		hooks = func() []turn.ModelHook { return nil }
	}
	return &Engine{profiles: profiles, hooks: hooks}
}

// Describe implements turn.Engine.
func (*Engine) Describe() turn.Info {
	return turn.Info{
		ID: "model", Title: "Built-in model",
		Purposes: []turn.Purpose{turn.Backlog, turn.Review, turn.General}, Modes: []turn.Mode{turn.ModeAsk},
		Steerable: true, ReadsHistory: true, UsesProfiles: true, Suggested: true, Takes: prompt.ImageAndTextTypes(),
		Options: []turn.Option{
			{Key: turn.OptionModel, Title: "Model", Help: "One of your models, by name. Leave it empty for the conversation model.", PerThread: true},
			{Key: optionSteps, Title: "Requests per turn", Help: "50 unless set.", Choices: []string{"10", "25", "50", "100", "200"}},
			{
				Key: optionTokens, Title: "Tokens per turn", Help: "1000000 unless set. Tokens read from a cache do not count.",
				Choices: []string{"100000", "250000", "1000000", "5000000"},
			},
		},
	}
}

// Check implements turn.Engine. It leaves the keychain alone, where a look could raise an unlock prompt.
func (e *Engine) Check(ctx context.Context, options turn.Options, _ bool) turn.Availability {
	profile, err := e.choose(ctx, options[turn.OptionModel])
	if err == nil && profile.KeyEnv != "" {
		_, err = e.profiles.Key(ctx, profile)
	}
	if err != nil {
		return turn.Availability{Need: turn.NeedModel, Reason: err.Error()}
	}
	if address, err := url.Parse(profile.BaseURL); err == nil && (address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()) {
		dialer := net.Dialer{Timeout: time.Second}
		connection, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), address.Scheme)))
		if err != nil {
			return turn.Availability{Need: turn.NeedService, Reason: fmt.Sprintf("Nothing answers at %s. Start that model server.", address.Host)}
		}
		_ = connection.Close()
	}
	return turn.Availability{OK: true}
}

// Picks implements turn.Picker.
func (e *Engine) Picks(ctx context.Context, _ turn.Options) ([]turn.Pick, error) {
	profiles, err := e.profiles.List(ctx)
	if err != nil || len(profiles) == 0 {
		return nil, err
	}
	pick := turn.Pick{Key: turn.OptionModel, Title: "Model"}
	for _, profile := range profiles {
		// Providers mark the models that search by themselves only in their names.
		searches := slices.ContainsFunc([]string{"-search", ":online", "sonar"}, func(mark string) bool { return strings.Contains(profile.Model, mark) })
		pick.Choices = append(pick.Choices, turn.Choice{Value: profile.Name, Title: profile.Name, SearchesWeb: searches})
	}
	return []turn.Pick{pick}, nil
}

// choose returns the profile with that name, or with "" the one for conversations.
func (e *Engine) choose(ctx context.Context, name string) (turn.Profile, error) {
	if name == "" {
		return e.first(ctx, "No model is chosen for conversations.", func(p turn.Profile) bool { return p.Conversation })
	}
	return e.first(ctx, fmt.Sprintf("There is no model called %q.", name), func(p turn.Profile) bool { return strings.EqualFold(p.Name, name) })
}

func (e *Engine) first(ctx context.Context, problem string, wanted func(turn.Profile) bool) (turn.Profile, error) {
	profiles, err := e.profiles.List(ctx)
	if err != nil {
		return turn.Profile{}, err
	}
	if at := slices.IndexFunc(profiles, wanted); at >= 0 {
		return profiles[at], nil
	}
	return turn.Profile{}, &turn.Failure{Message: problem + " Add or choose one in the model settings.", Need: turn.NeedModel}
}

// Open implements turn.Engine.
func (e *Engine) Open(_ context.Context, setup turn.Setup) (turn.Session, error) {
	steps, stepsErr := strconv.Atoi(cmp.Or(setup.Options[optionSteps], "50"))
	tokens, tokensErr := strconv.ParseInt(cmp.Or(setup.Options[optionTokens], "1000000"), 10, 64)
	if stepsErr != nil || tokensErr != nil {
		return nil, fault.New(fault.Invalid, "The built-in model's limits must be whole numbers. Correct them in its settings.")
	}
	return &session{engine: e, setup: setup, maxSteps: steps, maxTokens: tokens, room: defaultRoom}, nil
}

// Complete asks the worker model one question, with no tools.
func (e *Engine) Complete(ctx context.Context, system, text string) (string, error) {
	profile, err := e.first(ctx, "No worker model is chosen.", func(p turn.Profile) bool { return p.Worker })
	if err != nil {
		return "", err
	}
	sender := sender{profiles: e.profiles, hooks: e.hooks(), profile: profile, room: defaultRoom, watcher: unwatched{}}
	reply, err := sender.send(ctx, turn.ModelRequest{Step: 1, System: system, Messages: []turn.ModelMessage{{Role: turn.RoleUser, Text: text}}})
	return reply.Text, err
}
