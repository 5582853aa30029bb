package conductor

import (
	"fmt"
	"slices"
	"strings"

	"downbeat/backend/turn"
)

const (
	maxRecap        = 48 << 10
	maxRecapMessage = 8 << 10
)

// recap tells a new session the conversation so far: the latest of it, and always the first thing the person said.
func recap(history []turn.Message) string {
	return "This conversation began before your session did. So far:\n\n" + retell(history)
}

func retell(history []turn.Message) string {
	var lines []string
	room := maxRecap
	for i, message := range slices.Backward(history) {
		line := clip(recapLine(message), maxRecapMessage)
		if line == "" {
			continue
		}
		if room -= len(line); room < 0 {
			lines = append(lines, "[earlier messages left out]")
			if first := slices.IndexFunc(history[:i+1], func(m turn.Message) bool { return m.Role == turn.RoleUser }); first >= 0 {
				lines = append(lines, clip(recapLine(history[first]), maxRecapMessage))
			}
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n\n")
}

func recapLine(message turn.Message) string {
	switch block := message.Block; {
	case block.Kind == turn.KindText && message.Role == turn.RoleUser:
		text := "Person: " + block.Text
		for _, focus := range block.Focus {
			text += fmt.Sprintf(" [on screen: %s %s]", focus.Kind, focus.Key)
		}
		for _, attachment := range block.Attachments {
			text += " [attached: " + attachment.Name + "]"
		}
		return text
	case block.Kind == turn.KindText:
		return "Agent: " + block.Text
	case block.Question != nil:
		return "Agent asked: " + block.Question.Text
	case block.Trace != nil:
		return fmt.Sprintf("[%s: %s: %s]", block.Trace.Name, oneLine(block.Trace.Summary, maxTitle), block.Trace.Outcome)
	case block.Changes != nil:
		var items []string
		for _, item := range block.Changes.Items {
			items = append(items, fmt.Sprintf("%s %s %q", item.Verb, item.Key, item.Title))
		}
		return "[" + strings.Join(items, "; ") + "]"
	case block.Text != "":
		return "[" + block.Text + "]"
	}
	return ""
}
