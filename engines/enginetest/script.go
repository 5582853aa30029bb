// Package enginetest runs the real agent programs without a real model: a scripted model server on loopback,
// and a throwaway home that points each agent at it. Nothing here ships in the product.
package enginetest

import (
	"encoding/json"
	"slices"
	"strings"
)

// Rule scripts the model's side of one turn.
type Rule struct {
	// When is text to find in a user message. The latest match in the conversation wins, then the newest rule.
	// An empty When answers whatever no other rule does.
	When string `json:"when"`
	// Replies answer the turn's requests in order: the second follows the first one's tool results.
	// After the last, and with no rule at all, the model says "Done."
	Replies []Reply `json:"replies"`
	// NoTools rules answer only requests that offer no tools, such as one for a title; other rules never do.
	NoTools bool `json:"noTools,omitempty"`
}

// Reply is one response of the model. Several calls in one reply are parallel calls.
type Reply []Step

// Step is part of a reply. Set one of its groups of fields.
type Step struct {
	// Text is streamed as one delta, Repeat times if set, pausing EveryMS between them.
	Text    string `json:"text,omitempty"`
	Repeat  int    `json:"repeat,omitempty"`
	EveryMS int    `json:"everyMs,omitempty"`

	// Hold keeps the stream open until Model.Release is called with this name.
	Hold string `json:"hold,omitempty"`

	// Run, Read, Write and Ask become calls to whichever tool the asking agent has for that.
	// Paths may be relative to the agent's directory.
	Run     string   `json:"run,omitempty"`
	Read    string   `json:"read,omitempty"`
	Write   string   `json:"write,omitempty"`
	Content string   `json:"content,omitempty"`
	Ask     string   `json:"ask,omitempty"`
	Options []string `json:"options,omitempty"`

	// Tool calls one of Downbeat's tools with Args. Native calls a tool by the agent's exact name for it;
	// RawArgs, when set, are sent as they are and need not be JSON.
	Tool    string         `json:"tool,omitempty"`
	Native  string         `json:"native,omitempty"`
	Args    map[string]any `json:"args,omitempty"`
	RawArgs string         `json:"rawArgs,omitempty"`

	// Status answers with an HTTP error, and Limit with the provider's usage limit, lifting at that Unix time.
	// Either must come first in its reply. Cut drops the connection.
	Status     int    `json:"status,omitempty"`
	Message    string `json:"message,omitempty"`
	Code       string `json:"code,omitempty"`
	RetryAfter string `json:"retryAfter,omitempty"`
	Limit      int64  `json:"limit,omitempty"`
	Cut        bool   `json:"cut,omitempty"`
	// Times limits a step to the first requests that reach it, after which it is skipped.
	Times int `json:"times,omitempty"`
}

// On builds a rule.
func On(when string, replies ...Reply) Rule { return Rule{When: when, Replies: replies} }

// Say is a reply that streams text a word at a time.
func Say(text string) Reply {
	var reply Reply
	for word := range strings.SplitAfterSeq(text, " ") {
		reply = append(reply, Step{Text: word})
	}
	return reply
}

// Run is a reply that runs a shell command.
func Run(command string) Reply { return Reply{{Run: command}} }

// Write is a reply that creates a file.
func Write(path, content string) Reply { return Reply{{Write: path, Content: content}} }

// Call is a reply that calls one of Downbeat's tools.
func Call(tool string, args map[string]any) Reply { return Reply{{Tool: tool, Args: args}} }

// Tokens that every reply reports, in whatever way its wire format counts them.
const (
	InputTokens     = 60
	CacheReadTokens = 40
	OutputTokens    = 20
)

// Request is what an agent sent, in the same shape for every wire format.
type Request struct {
	Wire     string    `json:"wire"`
	Model    string    `json:"model"`
	Key      string    `json:"key"`
	System   string    `json:"system"`
	Messages []Message `json:"messages"`
	Tools    []string  `json:"tools"`
	// Body is the request as it arrived.
	Body json.RawMessage `json:"-"`
}

// Message is one message of a request, or one tool result.
type Message struct {
	// Role is user, assistant or tool.
	Role   string `json:"role"`
	Text   string `json:"text"`
	Images int    `json:"images,omitempty"`
}

// Text joins the messages of one role.
func (r Request) Text(role string) string {
	var texts []string
	for _, message := range r.Messages {
		if message.Role == role {
			texts = append(texts, message.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Has reports whether text is anywhere in the system prompt or the messages.
func (r Request) Has(text string) bool {
	return strings.Contains(r.System, text) ||
		slices.ContainsFunc(r.Messages, func(m Message) bool { return strings.Contains(m.Text, text) })
}

func (r *Request) add(role, text string, images int) {
	switch last := len(r.Messages) - 1; {
	case role == "system" || role == "developer":
		r.System += text + "\n"
	case last >= 0 && role != "tool" && r.Messages[last].Role == role:
		r.Messages[last].Text += "\n" + text
		r.Messages[last].Images += images
	default:
		r.Messages = append(r.Messages, Message{role, text, images})
	}
}

// choose keeps no state between requests, so retries, resumed sessions and parallel threads all get the right reply.
func choose(rules []Rule, request Request) Reply {
	rules = slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return r.NoTools != (len(request.Tools) == 0) })
	var fallback Reply
	round, seenUser := 0, false
	for _, message := range slices.Backward(request.Messages) {
		if message.Role == "assistant" {
			round++
		}
		if message.Role != "user" {
			continue
		}
		best, bestEnd := Rule{}, -1
		for _, rule := range rules {
			if rule.When == "" {
				if !seenUser && round < len(rule.Replies) {
					fallback = rule.Replies[round]
				}
			} else if at := strings.LastIndex(message.Text, rule.When); at >= 0 && at+len(rule.When) >= bestEnd {
				best, bestEnd = rule, at+len(rule.When)
			}
		}
		seenUser = true
		if round < len(best.Replies) {
			return best.Replies[round]
		}
		if bestEnd >= 0 {
			break
		}
	}
	if fallback != nil {
		return fallback
	}
	return Say("Done.")
}
