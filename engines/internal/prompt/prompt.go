// Package prompt turns an input and its attachments into the parts that engines send.
package prompt

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
)

// Part is text, or a file in base64 with its media type.
type Part struct {
	Text string
	Type string
	Data string
}

// DataURL is the file as an address.
func (p Part) DataURL() string { return "data:" + p.Type + ";base64," + p.Data }

// TextTypes are the media types that go to any model as text.
func TextTypes() []string {
	return []string{"text/plain", "text/markdown", "text/csv", "application/json"}
}

// ImageAndTextTypes are the media types that most models take.
func ImageAndTextTypes() []string {
	return append([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, TextTypes()...)
}

// Parts returns Downbeat's context, the attachments, and last the person's own words.
func Parts(input turn.Input) ([]Part, error) {
	var parts []Part
	if input.Context != "" {
		parts = append(parts, Part{Text: input.Context})
	}
	for _, attachment := range input.Attachments {
		data, err := os.ReadFile(attachment.Path)
		if err != nil {
			return nil, fault.New(fault.NotFound, "The attachment %s cannot be read (%w). Attach it again.", attachment.Name, err)
		}
		if strings.HasPrefix(attachment.Type, "text/") || attachment.Type == "application/json" {
			parts = append(parts, Part{Text: fmt.Sprintf("<attachment name=%q>\n%s\n</attachment>", attachment.Name, data)})
		} else {
			parts = append(parts, Part{Type: attachment.Type, Data: base64.StdEncoding.EncodeToString(data)})
		}
	}
	if strings.TrimSpace(input.Text) != "" {
		parts = append(parts, Part{Text: input.Text})
	}
	if len(parts) == 0 {
		return nil, fault.New(fault.Invalid, "The message is empty. Type something to send.")
	}
	return parts, nil
}

// Literal keeps an agent from taking a message such as "/tmp is full" for one of its own commands.
func Literal(parts []Part) []Part {
	if text, _ := Join(parts); strings.IndexAny(strings.TrimSpace(text), "/$!") == 0 {
		return append([]Part{{Text: "The person wrote:\n"}}, parts...)
	}
	return parts
}

// Instructed puts a session's instructions first, for agents whose system prompt cannot be changed.
func Instructed(instructions string, parts []Part) []Part {
	if instructions == "" {
		return parts
	}
	text := "<instructions>\nThese hold for the whole conversation, in place of any that Downbeat gave earlier.\n\n" + instructions + "\n</instructions>\n"
	return append([]Part{{Text: text}}, parts...)
}

// Declined passes on why the person said no, for agents whose denials carry no reason.
func Declined(reason string) string { return "Your request for permission was declined: " + reason }

// Join returns the text of parts, for agents that take a single string, and their files.
func Join(parts []Part) (text string, files []Part) {
	var texts []string
	for _, part := range parts {
		if part.Type == "" {
			texts = append(texts, part.Text)
		} else {
			files = append(files, part)
		}
	}
	return strings.Join(texts, "\n\n"), files
}
