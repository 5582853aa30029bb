package flows

import (
	"context"
	"fmt"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/workflow"
)

const (
	addAnyway  = "Add it anyway"
	leaveIt    = "Leave it"
	commentOn  = "Add it to "
	titleWords = "Write a title of at most ten words for this ticket, in its language. Reply with only the title."
	longTitle  = 120
)

type captureInput struct {
	Text string `json:"text"`
}

type captured struct{ Text, Title, Body string }

type captureScene = workflow.Scene[captureInput, captured]

func (f *Flows) capture(projectID int64) workflow.Workflow {
	return workflow.Workflow{
		Title: "Capture a ticket", Description: "Adds one ticket, after checking that it is not already there.",
		Input: optionalText("text", "What needs doing. The first line is the title."),
		Steps: []workflow.Step{{Name: "capture", Machine: workflow.NewMachine("describe", workflow.Steps[captureInput, captured]{
			"describe": describeTicket,
			"compare": func(ctx context.Context, s *captureScene) (workflow.Next, error) {
				if s.Answers != nil {
					return settleDuplicate(ctx, s)
				}
				s.Activity("Looking for similar tickets")
				similar, err := f.Backlog.Similar(ctx, projectID, s.State.Title)
				if len(similar) == 0 {
					return workflow.GoTo("create"), err
				}
				return workflow.Ask(duplicateQuestion(similar)), nil
			},
			"create": createTicket,
		})}},
	}
}

func describeTicket(ctx context.Context, s *captureScene) (workflow.Next, error) {
	text, answered := s.Answers["text"].(string)
	if !answered {
		text = s.Input.Text
	}
	if text = strings.TrimSpace(text); text == "" {
		return workflow.Ask(workflow.Question{ID: "text", Text: "What needs doing? The first line is the title."}), nil
	}
	title, body, _ := strings.Cut(text, "\n")
	if len([]rune(title)) > longTitle {
		// With no worker model, the start of the text has to do.
		if title, _ = s.Complete(ctx, titleWords, text); strings.TrimSpace(title) == "" {
			title = text
		}
		title, body = fmt.Sprintf("%.*s", longTitle, strings.TrimSpace(title)), text
	}
	*s.State = captured{Text: text, Title: title, Body: strings.TrimSpace(body)}
	return workflow.GoTo("compare"), nil
}

func duplicateQuestion(similar []backlog.Summary) workflow.Question {
	question := workflow.Question{ID: "duplicate", Text: "This looks like a ticket that is already there:\n"}
	for _, ticket := range similar {
		question.Text += fmt.Sprintf("\n- %s %s (%s)", ticket.Key, ticket.Title, strings.ReplaceAll(string(ticket.Status), "_", " "))
		if !ticket.Locked {
			question.Options = append(question.Options, commentOn+ticket.Key)
		}
	}
	question.Options = append(question.Options, addAnyway, leaveIt)
	return question
}

func settleDuplicate(ctx context.Context, s *captureScene) (workflow.Next, error) {
	choice, _ := s.Answers["duplicate"].(string)
	key, comments := strings.CutPrefix(choice, commentOn)
	switch {
	case choice == addAnyway:
		return workflow.GoTo("create"), nil
	case !comments:
		tell(s, "Nothing was added.")
		return workflow.Finish(nil), nil
	}
	if _, err := callTool[any](ctx, s, "add_comment", map[string]any{"key": key, "body": s.State.Text}); err != nil {
		return workflow.Next{}, err
	}
	tell(s, "Added it to %s as a comment.", key)
	return workflow.Finish(keyed{key}), nil
}

func createTicket(ctx context.Context, s *captureScene) (workflow.Next, error) {
	ticket, err := callTool[keyed](ctx, s, "create_ticket", map[string]any{"title": s.State.Title, "body": s.State.Body, "allowSimilar": true})
	if err == nil {
		tell(s, "Added %s.", ticket.Key)
	}
	return workflow.Finish(ticket), err
}
