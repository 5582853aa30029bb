// Package agent is what every engine that drives a program shares: finding and checking it, talking to it in lines
// of JSON, and the bookkeeping of a turn.
package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"downbeat/backend/proc"
	"downbeat/backend/turn"
	"downbeat/engines/internal/memo"
	"downbeat/engines/locate"
)

// probeLimit bounds asking an agent about its sign-in or its models.
const probeLimit = 45 * time.Second

// Deps is what engines are built from.
type Deps struct {
	Supervisor *proc.Supervisor
	Finder     *locate.Finder
	// Guarded are patterns of files in a repository whose edits always ask, because they configure what may run.
	Guarded []string
}

// Spec is what an engine declares.
type Spec struct {
	Info    turn.Info
	Program locate.Program
	Install []Installer
	// SignIn holds the program's arguments; with SignInHint they start the agent, inside which the person signs in.
	SignIn     []string
	SignInHint string
	// Probe asks a program that runs whether it can take a turn. It calls no model.
	Probe func(ctx context.Context, options turn.Options) turn.Availability
	Picks func(ctx context.Context, options turn.Options) ([]turn.Pick, error)
}

// Base is an engine without its Open method.
type Base struct {
	Deps
	spec   Spec
	found  memo.Memo[locate.Result]
	checks memo.Memo[turn.Availability]
	picks  memo.Memo[picked]
}

type picked struct {
	picks []turn.Pick
	err   error
}

// NewBase does no I/O.
func NewBase(deps Deps, spec Spec) *Base { return &Base{Deps: deps, spec: spec} }

// Options are the settings that all programs have, followed by extra.
func Options(extra ...turn.Option) []turn.Option {
	return append([]turn.Option{
		{Key: turn.OptionPath, Title: "Program", Help: "The full path of the program. Leave it empty and Downbeat finds it."},
		{Key: turn.OptionModel, Title: "Model", Help: "Leave it empty for the agent's own default.", PerThread: true},
	}, extra...)
}

// Effort is the option for how hard the model thinks.
func Effort(choices ...string) turn.Option {
	return turn.Option{Key: turn.OptionEffort, Title: "Effort", Choices: choices, PerThread: true}
}

// Describe implements turn.Engine.
func (b *Base) Describe() turn.Info { return b.spec.Info }

// Check implements turn.Engine.
func (b *Base) Check(ctx context.Context, options turn.Options, refresh bool) turn.Availability {
	if refresh {
		b.picks.Forget()
	}
	key := options[turn.OptionPath] + "\x00" + options[turn.OptionModel]
	availability, err := b.checks.Get(ctx, key, refresh, func(ctx context.Context) (turn.Availability, time.Duration) {
		availability := b.check(ctx, options, refresh)
		return availability, keepIf(availability.OK, 10*time.Minute)
	})
	if err != nil {
		return turn.Availability{Need: turn.NeedService, Reason: b.spec.Info.Title + " has not answered yet. Check again."}
	}
	return availability
}

func (b *Base) check(ctx context.Context, options turn.Options, refresh bool) turn.Availability {
	found, err := b.Find(ctx, options, refresh)
	availability := Unavailable(err)
	if err == nil && b.spec.Probe != nil {
		ctx, cancel := context.WithTimeout(ctx, probeLimit)
		defer cancel()
		availability = b.spec.Probe(ctx, options)
	}
	availability.CLI = &found.CLI
	return availability
}

// Picks implements turn.Picker.
func (b *Base) Picks(ctx context.Context, options turn.Options) ([]turn.Pick, error) {
	key := options[turn.OptionPath] + "\x00" + options[turn.OptionModel]
	got, err := b.picks.Get(ctx, key, false, func(ctx context.Context) (picked, time.Duration) {
		ctx, cancel := context.WithTimeout(ctx, probeLimit)
		defer cancel()
		picks, err := b.spec.Picks(ctx, options)
		picks = slices.DeleteFunc(picks, func(pick turn.Pick) bool { return len(pick.Choices) == 0 })
		return picked{picks, err}, keepIf(err == nil, time.Hour)
	})
	return got.picks, errors.Join(err, got.err)
}

// keepIf keeps bad news only briefly, because the person is probably fixing it.
func keepIf(good bool, long time.Duration) time.Duration {
	if good {
		return long
	}
	return 2 * time.Second
}

// Find returns the program, or a *turn.Failure that says what it needs.
func (b *Base) Find(ctx context.Context, options turn.Options, refresh bool) (locate.Result, error) {
	chosen := options[turn.OptionPath]
	found, err := b.found.Get(ctx, chosen, refresh, func(ctx context.Context) (locate.Result, time.Duration) {
		found := b.Finder.Find(ctx, b.spec.Program, chosen, refresh)
		return found, keepIf(found.State == locate.Ready, 24*time.Hour)
	})
	title := b.spec.Info.Title
	switch {
	case err != nil:
		return found, err
	case found.State == locate.Ready:
		if _, err := os.Stat(found.Path); err != nil && !refresh {
			return b.Find(ctx, options, true)
		}
		return found, nil
	case found.State == locate.Broken:
		last := found.Attempts[len(found.Attempts)-1]
		message := fmt.Sprintf("%s is at %s but cannot be used: %s. Install it again.", title, last.Path, last.Outcome)
		return found, &turn.Failure{Message: message, Need: turn.NeedRepair}
	}
	sentences := append([]string{title + " was not found. Install it, or choose its program in the settings."}, found.Notes...)
	return found, &turn.Failure{Message: strings.Join(sentences, " "), Need: turn.NeedInstall}
}

// Command is the program with its environment, to be run outside any repository.
func (b *Base) Command(ctx context.Context, options turn.Options, args ...string) (proc.Command, error) {
	found, err := b.Find(ctx, options, false)
	return proc.Command{Path: found.Path, Args: args, Dir: b.Finder.NeutralDir(), Env: b.Finder.Env(found.SearchPath)}, err
}

// Getenv reads the app's environment.
func (b *Base) Getenv(name string) string { return proc.Getenv(b.Finder.Env(""), name) }

// SignedOut is the failure of an agent with no usable sign-in.
func (b *Base) SignedOut(details string) error {
	return &turn.Failure{Message: b.spec.Info.Title + " is not signed in. Sign in, then try again.", Details: details, Need: turn.NeedSignIn}
}

// Unavailable turns the error of a probe, or nil, into its answer.
func Unavailable(err error) turn.Availability {
	if err == nil {
		return turn.Availability{OK: true}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return turn.Availability{Need: turn.NeedService, Reason: "The agent started but did not answer in time. Check again."}
	}
	if failure, ok := errors.AsType[*turn.Failure](err); ok && failure.Need != "" {
		return turn.Availability{Need: failure.Need, Reason: failure.Message}
	}
	return turn.Availability{Need: turn.NeedRepair, Reason: err.Error()}
}
