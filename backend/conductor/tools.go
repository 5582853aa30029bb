package conductor

import (
	"context"
	"encoding/json"
	"slices"

	"downbeat/backend/fault"
	"downbeat/backend/store"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
)

func (c *Conductor) registerTools(registry *tools.Registry) {
	kit := tools.Kit{Name: "conversation", Description: "Ask the person a question, or show them a card.", InThread: true}
	tools.Register(registry, kit, tools.Spec{
		Name: "ask_person",
		Description: "Ask the person a question whose answer changes what you do and that you cannot look up. " +
			"Then end your turn: the answer is your next message.",
	}, c.askTool)
	tools.Register(registry, kit, tools.Spec{
		Name: "show_card",
		Description: "Show structured content that updates in place when you call again with the same id, and that the person can edit. " +
			`Schema "checklist": {rows: [{label, state: pending|running|ok|warn|fail|skip, line?}]}. ` +
			`Schema "finding": {tone: ok|warn|fail, headline, body, confidence: high|medium|low}. Any other schema is drawn as a tree.`,
	}, c.cardTool)
}

// duringRun writes to the caller's thread, after any text that its agent has streamed so far.
func (c *Conductor) duringRun(ctx context.Context, call tools.Call, fn func(tx *store.Tx, thread *Thread) error) error {
	if run := c.activeRun(call.ThreadID); run != nil {
		run.EndText()
	}
	return c.change(ctx, call.ThreadID, func(tx *store.Tx, thread *Thread) error {
		if !thread.Running || thread.LastRunID != call.Actor.RunID {
			return errNoTurn()
		}
		return fn(tx, thread)
	})
}

type askInput struct {
	Question    string   `json:"question"`
	Options     []string `json:"options,omitempty" jsonschema:"short answers to pick from, the one you recommend first"`
	Multiple    bool     `json:"multiple,omitempty" jsonschema:"several options may be picked"`
	OptionsOnly bool     `json:"optionsOnly,omitempty" jsonschema:"refuse an answer in the person's own words"`
}

type askOutput struct {
	Next string `json:"next"`
}

func (c *Conductor) askTool(ctx context.Context, call tools.Call, in askInput) (askOutput, error) {
	return askOutput{turn.AskedReply}, c.duringRun(ctx, call, func(tx *store.Tx, thread *Thread) error {
		return thread.ask(tx, call.Actor.RunID, turn.Question{Text: in.Question, Options: in.Options, Multiple: in.Multiple, FreeText: !in.OptionsOnly})
	})
}

type cardInput struct {
	ID          string         `json:"id" jsonschema:"your own short name for the card"`
	Schema      string         `json:"schema"`
	Title       string         `json:"title"`
	Data        map[string]any `json:"data"`
	BaseVersion int64          `json:"baseVersion,omitempty" jsonschema:"the version you last saw; needed to replace a card that the person has edited"`
}

type cardOutput struct {
	ID      string `json:"id"`
	Version int64  `json:"version"`
}

func (c *Conductor) cardTool(ctx context.Context, call tools.Call, in cardInput) (out cardOutput, err error) {
	// Buttons act on the app, so only Downbeat's own cards carry them.
	delete(in.Data, "buttons")
	card := turn.Card{ID: in.ID, Schema: in.Schema, Title: in.Title, Version: in.BaseVersion}
	if card.Data, err = json.Marshal(in.Data); err != nil {
		return out, err
	}
	err = c.duringRun(ctx, call, func(tx *store.Tx, thread *Thread) error {
		cards, err := readCards(tx.DB, thread.ID)
		if err != nil {
			return err
		}
		index := slices.IndexFunc(cards, func(other turn.Card) bool { return other.ID == card.ID && other.ChangedBy == ByPerson })
		if index >= 0 && cards[index].Version != card.Version {
			return fault.New(fault.Stale, "the person has edited this card, which now holds %s. Keep their edit, and call again with baseVersion %d",
				cards[index].Data, cards[index].Version)
		}
		card, err = thread.putCard(tx, call.Actor.RunID, card, call.Actor.Author.Name)
		return err
	})
	return cardOutput{card.ID, card.Version}, err
}
