package flows

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
	"downbeat/backend/workflow"
)

const (
	createPlan  = "Create these tickets"
	discardPlan = "Discard it"
	planPrompt  = `Plan an epic. Read enough of the code that the plan fits it, and search the backlog so that you repeat nothing in it. Make each ticket one pull request's worth that leaves the product working, with criteria that someone can check. Add a dependency only where work cannot start sooner. Do not create any tickets yourself.

${{ round == 1 ? "The goal: " + (steps.goal?.text ?? input.goal) : "The person wants a change to the plan: " + steps.review.change + "\n\nWith their own edits, it now stands as: " + toJSON(steps.review.plan) }}`
)

// plan has the shape of apply_plan's arguments, and of the card that the person edits.
type plan struct {
	Epic struct {
		Title string `json:"title"`
		Body  string `json:"body,omitempty"`
	} `json:"epic"`
	Tickets []planned `json:"tickets"`
}

type planned struct {
	Ref       string   `json:"ref,omitempty"`
	Title     string   `json:"title"`
	Body      string   `json:"body,omitempty"`
	Criteria  []string `json:"criteria,omitempty"`
	BlockedBy []string `json:"blockedBy,omitempty"`
	// Include lets the person leave a ticket out.
	Include *bool `json:"include,omitempty"`
}

type planRound struct {
	Plan  plan `json:"plan"`
	Round int  `json:"round"`
}

func planSchema() workflow.Schema {
	text := workflow.Schema{"type": "string", "minLength": 1}
	texts := workflow.Schema{"type": "array", "items": text}
	object := func(properties workflow.Schema, required ...any) workflow.Schema {
		return workflow.Schema{"type": "object", "properties": properties, "required": required}
	}
	blockedBy := workflow.Schema{"type": "array", "items": text, "description": "refs in this plan, or keys of existing tickets"}
	ticket := object(workflow.Schema{"ref": text, "title": text, "body": text, "criteria": texts, "blockedBy": blockedBy}, "ref", "title")
	return object(workflow.Schema{
		"epic":    object(workflow.Schema{"title": text, "body": text}, "title"),
		"tickets": workflow.Schema{"type": "array", "minItems": 1, "maxItems": 40, "items": ticket},
	}, "epic", "tickets")
}

func planEpic() workflow.Workflow {
	review := workflow.NewMachine("propose", workflow.Steps[planRound, struct{}]{"propose": proposePlan, "decide": decidePlan})
	review.Input = map[string]any{"plan": "${{ steps.draft }}", "round": "${{ round }}"}
	return workflow.Workflow{
		Title:       "Plan an epic",
		Description: "An agent drafts an epic as a card that can be edited before any ticket is created.",
		Input:       optionalText("goal", "What the epic should achieve."),
		Output:      "${{ steps.review.created }}",
		Steps: []workflow.Step{
			{Name: "goal", If: `trim(input.goal ?? "") == ""`, Ask: []workflow.Question{{ID: "text", Text: "What should the epic achieve?"}}},
			{Name: "refine", Loop: &workflow.Loop{Until: "steps.review.change == nil", Steps: []workflow.Step{
				{Name: "draft", Agent: &workflow.Agent{Prompt: planPrompt, Output: planSchema(), Asks: true, ReadOnly: true, KeepSession: true}},
				{Name: "review", Machine: review},
			}}},
		},
	}
}

func planCard(round int) string { return "plan" + strconv.Itoa(round) }

func proposePlan(_ context.Context, s *workflow.Scene[planRound, struct{}]) (workflow.Next, error) {
	for i := range s.Input.Plan.Tickets {
		s.Input.Plan.Tickets[i].Include = new(true)
	}
	data, err := json.Marshal(s.Input.Plan)
	s.Emit(turn.Block{Kind: turn.KindCard, Card: &turn.Card{ID: planCard(s.Input.Round), Schema: "plan", Title: "Proposed plan", Data: data}})
	return workflow.GoTo("decide"), err
}

func decidePlan(ctx context.Context, s *workflow.Scene[planRound, struct{}]) (workflow.Next, error) {
	question := workflow.Question{ID: "verdict", Options: []string{createPlan, discardPlan}, FreeText: true,
		Text: "Edit the plan above as you like, then create it. Or say what the agent should change."}
	verdict, answered := s.Answers[question.ID].(string)
	if !answered {
		return workflow.Ask(question), nil
	}
	if verdict == discardPlan {
		tell(s, "Nothing was created.")
		return workflow.Finish(map[string]any{}), nil
	}
	edited, err := editedPlan(ctx, s)
	if err != nil || verdict != createPlan {
		return workflow.Finish(map[string]any{"change": verdict, "plan": edited}), err
	}
	created, err := callTool[struct {
		Epic    string  `json:"epic"`
		Tickets []keyed `json:"tickets"`
	}](ctx, s, "apply_plan", map[string]any{"epic": edited.Epic, "tickets": edited.Tickets, "allowSimilar": true})
	if code := fault.CodeOf(err); code != "" && code != fault.Internal {
		cause, _, _ := strings.Cut(err.Error(), ". Nothing was created")
		question.Text = "The plan could not be created: " + cause + ".\n\n" + question.Text
		return workflow.Ask(question), nil
	}
	return workflow.Finish(map[string]any{"created": created}), err
}

// editedPlan is the plan on the card, without the tickets that the person left out or what waited for them.
func editedPlan(ctx context.Context, s *workflow.Scene[planRound, struct{}]) (edited plan, err error) {
	card, err := s.Card(ctx, planCard(s.Input.Round))
	if err == nil {
		err = json.Unmarshal(card.Data, &edited)
	}
	dropped := []string{""}
	edited.Tickets = slices.DeleteFunc(edited.Tickets, func(ticket planned) bool {
		out := ticket.Include != nil && !*ticket.Include
		if out {
			dropped = append(dropped, ticket.Ref)
		}
		return out
	})
	for i := range edited.Tickets {
		ticket := &edited.Tickets[i]
		ticket.Include, ticket.BlockedBy = nil, slices.DeleteFunc(ticket.BlockedBy, func(ref string) bool { return slices.Contains(dropped, ref) })
	}
	return edited, err
}
