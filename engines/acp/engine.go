// Package acp is one client for every agent that speaks the Agent Client Protocol. Each agent is a Row.
package acp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
	"downbeat/engines/internal/memo"
	"downbeat/engines/internal/prompt"
)

// survey is the purpose of a session that is opened only to see what the agent offers.
const survey turn.Purpose = "survey"

// Engine is one ACP agent.
type Engine struct {
	*agent.Base
	row         Row
	takesImages atomic.Bool
	// surveys serve both the check and the picks, because these agents take seconds to start.
	surveys memo.Memo[surveyed]
}

type launch struct {
	agent.Launch
	// waiting, if set, asks an agent that retries in silence whether it is doing so.
	waiting func(ctx context.Context, sessionID string) *wait
}

// wait is an agent's pause before it retries a request.
type wait struct {
	attempt int
	reason  string
	until   time.Time
}

type surveyed struct {
	picks []turn.Pick
	// unchosen is set when only a chosen model makes the agent usable.
	unchosen error
	err      error
}

// New does no I/O.
func New(deps agent.Deps, row Row) *Engine {
	e := &Engine{row: row}
	e.takesImages.Store(row.takesImages)
	purposes := []turn.Purpose{turn.Code, turn.General}
	if row.confine != nil {
		purposes = append(purposes, turn.Backlog, turn.Review)
	}
	e.Base = agent.NewBase(deps, agent.Spec{
		Info: turn.Info{
			ID: row.ID, Title: row.Title, DocsURL: row.DocsURL, Purposes: purposes, Suggested: row.Suggested,
			Modes: []turn.Mode{turn.ModeAsk, turn.ModeAcceptEdits, turn.ModeBypass}, Options: agent.Options(agent.Effort()),
		},
		Program: row.Program, Install: row.Install, SignIn: row.SignIn, SignInHint: row.SignInHint,
		Probe: e.probe, Picks: e.picks,
	})
	return e
}

// Describe adds images once the agent has said that it takes them.
func (e *Engine) Describe() turn.Info {
	info := e.Base.Describe()
	if info.Takes = prompt.TextTypes(); e.takesImages.Load() {
		info.Takes = prompt.ImageAndTextTypes()
	}
	return info
}

func (e *Engine) survey(ctx context.Context, options turn.Options, refresh bool) surveyed {
	options = turn.Options{turn.OptionPath: options[turn.OptionPath], turn.OptionModel: options[turn.OptionModel]}
	got, err := e.surveys.Get(ctx, fmt.Sprint(options), refresh, func(ctx context.Context) (surveyed, time.Duration) {
		s, err := e.open(ctx, turn.Setup{Purpose: survey, Options: options})
		if err != nil {
			return surveyed{err: err}, 0
		}
		s.Close()
		return surveyed{picks: s.opened.picks(), unchosen: s.unchosen()}, time.Hour
	})
	if err != nil {
		return surveyed{err: err}
	}
	return got
}

func (e *Engine) probe(ctx context.Context, options turn.Options) turn.Availability {
	got := e.survey(ctx, options, true)
	if got.err == nil {
		got.err = got.unchosen
	}
	availability := agent.Unavailable(got.err)
	if e.row.ConfigDir != "" {
		availability.ConfigDir = filepath.Join(e.Finder.Home(), e.row.ConfigDir)
	}
	return availability
}

func (e *Engine) picks(ctx context.Context, options turn.Options) ([]turn.Pick, error) {
	got := e.survey(ctx, options, false)
	return slices.Clone(got.picks), got.err
}

// Open implements turn.Engine.
func (e *Engine) Open(ctx context.Context, setup turn.Setup) (turn.Session, error) {
	if setup.Purpose.ReadOnly() && e.row.confine == nil {
		return nil, fault.New(fault.Refused, "Downbeat cannot keep %s from editing files, so it takes no read-only turns. Choose another agent.", e.row.Title)
	}
	if !setup.TrustDir && setup.Dir != "" && setup.Dir != e.Finder.Home() {
		for _, name := range e.row.RepositoryConfig {
			if _, err := os.Lstat(filepath.Join(setup.Dir, name)); err == nil {
				return nil, fault.New(fault.Untrusted, "%s would load this repository's %s. Trust the repository, or choose another agent.", e.row.Title, name)
			}
		}
	}
	s, err := e.open(ctx, setup)
	if err != nil {
		return nil, err
	}
	if err := s.unchosen(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (e *Engine) open(ctx context.Context, setup turn.Setup) (*session, error) {
	launch := launch{Launch: agent.Launch{Args: slices.Clone(e.row.Args)}}
	if e.row.confine != nil {
		if err := e.row.confine(e, setup, &launch); err != nil {
			return nil, err
		}
	}
	started, err := e.Start(ctx, setup, launch.Launch)
	if err != nil {
		return nil, err
	}
	s := &session{Session: started, quirks: e.row.quirks, waiting: launch.waiting}
	if !s.instructedAtLaunch {
		s.instructions = setup.Instructions
	}
	s.ListenRPC(s.handle)
	if err := s.Prepare(ctx, s.handshake); err != nil {
		return nil, err
	}
	e.takesImages.Store(s.offers.AgentCapabilities.PromptCapabilities.Image)
	return s, nil
}
