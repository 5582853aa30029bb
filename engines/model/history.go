package model

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"downbeat/backend/turn"
)

const (
	// defaultRoom is about 100,000 tokens. A model that takes less says so, and the room is halved.
	defaultRoom = 400 << 10
	imageSize   = 6 << 10
	leftOut     = "[Left out to make room. Call the tool again if you need this.]"
)

// replay turns a transcript, which any engine may have written, into a model's conversation.
func replay(history []turn.Message) (messages []turn.ModelMessage) {
	unsafeInName := regexp.MustCompile(`[^\w-]`)
	say := func(role turn.Role, text string) {
		if last := len(messages) - 1; last >= 0 && messages[last].Role == role && messages[last].Results == nil {
			messages[last].Text += "\n\n" + text
		} else if last >= 0 || role == turn.RoleUser {
			messages = append(messages, turn.ModelMessage{Role: role, Text: text})
		}
	}
	for i, entry := range history {
		switch block := entry.Block; {
		case block.Kind == turn.KindText && entry.Role != turn.RoleSystem:
			for _, file := range block.Attachments {
				block.Text += fmt.Sprintf("\n[Attached: %s]", file.Name)
			}
			say(entry.Role, block.Text)
		case block.Question != nil:
			say(turn.RoleAgent, strings.Join(append([]string{block.Question.Text}, block.Question.Options...), "\n- "))
		case block.Trace != nil && len(messages) > 0:
			if messages[len(messages)-1].Role != turn.RoleAgent {
				say(turn.RoleAgent, "")
			}
			name := cmp.Or(unsafeInName.ReplaceAllString(block.Trace.Name, "_"), "tool")
			id := fmt.Sprint("earlier_", max(entry.Seq, int64(i)))
			messages[len(messages)-1].Calls = []turn.ToolCall{{ID: id, Name: name[:min(len(name), 64)], Args: []byte(block.Trace.Args)}}
			result := turn.ToolResult{CallID: id, Text: clip(block.Trace.Output, 4<<10), Failed: !block.Trace.OK}
			messages = append(messages, turn.ModelMessage{Role: turn.RoleUser, Results: []turn.ToolResult{result}})
		}
	}
	return messages
}

// fit drops the oldest exchanges from before this turn, then this turn's oldest tool results, until the rest fits.
// It never parts a call from its result. What the person wrote in this turn always stays.
func fit(messages []turn.ModelMessage, earlier, room int) []turn.ModelMessage {
	over := size(messages) - room
	if over <= 0 {
		return messages
	}
	// Dropping a quarter of the room at a time keeps the start of the conversation, and so the cache, stable.
	step := max(1, room/4)
	start := 0
	for excess := (over/step + 1) * step; start < earlier; start++ {
		if excess <= 0 && messages[start].Role == turn.RoleUser && messages[start].Results == nil {
			break
		}
		excess -= size(messages[start : start+1])
	}
	kept := slices.Clone(messages[start:])
	over = size(kept) - room
	for i := range kept {
		kept[i].Results = slices.Clone(kept[i].Results)
		for j, result := range kept[i].Results {
			if over > 0 && len(result.Text) > len(leftOut) {
				kept[i].Results[j].Text = leftOut
				if spare := len(result.Text) - over - 100; spare > 1<<10 {
					kept[i].Results[j].Text = clip(result.Text, spare)
				}
				over -= len(result.Text) - len(kept[i].Results[j].Text)
			}
		}
	}
	return kept
}

func size(messages []turn.ModelMessage) (bytes int) {
	for _, message := range messages {
		bytes += len(message.Text) + imageSize*len(message.Images)
		for _, call := range message.Calls {
			bytes += len(call.Name) + len(call.Args)
		}
		for _, result := range message.Results {
			bytes += len(result.Text)
		}
	}
	return bytes
}
