// Package menu is the engine that has no model. It offers the workflows that need none, so that the panel is useful
// with nothing installed.
package menu

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"downbeat/backend/turn"
)

// Engine needs nothing, and is its own session since it keeps nothing between turns.
type Engine struct{}

// Describe implements turn.Engine.
func (Engine) Describe() turn.Info {
	return turn.Info{
		ID: "menu", Title: "Menu", Purposes: []turn.Purpose{turn.Backlog}, Modes: []turn.Mode{turn.ModeAsk}, Literal: true, ReadsHistory: true,
	}
}

// Check implements turn.Engine.
func (Engine) Check(context.Context, turn.Options, bool) turn.Availability {
	return turn.Availability{OK: true}
}

// Open implements turn.Engine.
func (e Engine) Open(context.Context, turn.Setup) (turn.Session, error) { return e, nil }

// Alive implements turn.Session.
func (Engine) Alive() bool { return true }

// Close implements turn.Session.
func (Engine) Close() {}

type item struct {
	Tool, Title            string
	NeedsInput, NeedsAgent bool
}

// Turn runs the workflow whose title was picked or typed, and otherwise shows the menu.
func (Engine) Turn(ctx context.Context, input turn.Input, host turn.Host) turn.Result {
	host.Usage(turn.Usage{CostUSD: new(0.0)})
	var listed struct{ Workflows []item }
	reply, err := host.CallTool(ctx, "list_workflows", nil)
	if err == nil {
		err = json.Unmarshal(reply, &listed)
	}
	if err != nil {
		return turn.Failed(err)
	}
	var titles []string
	for _, one := range slices.DeleteFunc(listed.Workflows, func(one item) bool { return one.Tool == "" || one.NeedsInput || one.NeedsAgent }) {
		if titles = append(titles, one.Title); !strings.EqualFold(one.Title, strings.TrimSpace(input.Text)) {
			continue
		}
		if _, err := host.CallTool(ctx, one.Tool, nil); err != nil {
			return turn.Failed(err)
		}
		return turn.Result{Stop: turn.StopEnd}
	}
	host.Emit(turn.Block{
		Kind: turn.KindNote, Text: "No agent or model is answering here, so only the choices below are understood. To plan and deliver tickets, set up an agent.",
		Buttons: []turn.Button{{Label: "Set up an agent", Action: "settings", Pane: "agents"}},
	})
	const maxOptions = 50
	host.Ask(turn.Question{Text: "What would you like to do?", Options: titles[:min(len(titles), maxOptions)]})
	return turn.Result{Stop: turn.StopAsked}
}
