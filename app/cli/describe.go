package cli

import (
	"fmt"
	"strings"

	"downbeat/backend/conductor"
	"downbeat/backend/turn"
)

const failedOutputShown = 2000

func describeBlock(block turn.Block) string {
	switch {
	case block.Trace != nil:
		return describeTrace(*block.Trace)
	case block.Question != nil:
		return describeQuestion(*block.Question)
	case block.Card != nil && block.Card.Schema == "checklist":
		return "[" + block.Card.Title + "]"
	case block.Card != nil:
		return fmt.Sprintf("[%s] %s", block.Card.Title, block.Card.Data)
	case block.Media != nil:
		return fmt.Sprintf("[%s] %s", block.Media.Name, block.Text)
	case block.Retry != nil:
		return fmt.Sprintf("· retried %d times: %s", block.Retry.Attempt, block.Retry.Reason)
	case block.Changes != nil:
		text := fmt.Sprintf("%d created, %d updated, %d deleted", block.Changes.Created, block.Changes.Updated, block.Changes.Deleted)
		for _, item := range block.Changes.Items {
			text += fmt.Sprintf("\n  %s %s  %s", item.Verb, item.Key, item.Title)
		}
		return text
	}
	return strings.TrimSpace(block.Text + "\n" + block.Details)
}

func describeTrace(trace turn.Trace) string {
	text := strings.TrimSpace("· " + trace.Name + " " + trace.Summary)
	if trace.Outcome != turn.OutcomeSuccess {
		text += " (" + string(trace.Outcome) + ")"
	}
	if trace.Outcome == turn.OutcomeFailed && trace.Output != "" {
		text += "\n" + strings.ToValidUTF8(strings.TrimSpace(trace.Output[max(0, len(trace.Output)-failedOutputShown):]), "")
	}
	return text
}

func describeQuestion(question turn.Question) string {
	text := question.Text
	for i, option := range question.Options {
		text += fmt.Sprintf("\n  %d. %s", i+1, option)
	}
	return text
}

func describePending(pending conductor.Pending) string {
	request := pending.Permission
	if request == nil {
		return describeQuestion(pending.Question)
	}
	text := pending.Question.Text + ":"
	for _, part := range []string{request.Command, strings.Join(request.Paths, "\n"), request.URL, request.Diff, request.Detail} {
		if part != "" {
			text += "\n  " + strings.ReplaceAll(strings.TrimSpace(part), "\n", "\n  ")
		}
	}
	for _, rule := range pending.Rules {
		if rule.Pattern != request.Command {
			text += "\nticket or always would allow: " + rule.Pattern
		}
	}
	return text + "\n" + strings.Join(pending.Question.Options, ", ") + " [reason]"
}
