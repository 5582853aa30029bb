// Package provider sends one streaming request to a model API. It is the only importer of the providers' SDKs.
package provider

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"downbeat/backend/turn"
)

// The ids of providers.
const (
	Anthropic  = "anthropic"
	OpenAI     = "openai"
	Compatible = "compatible"
)

const (
	// silenceLimit is generous because a local model can take minutes to read a prompt.
	silenceLimit = 10 * time.Minute
	maxResponse  = 256 << 20
)

// All lists the providers.
func All() []turn.Provider {
	return []turn.Provider{
		{ID: Anthropic, Title: "Anthropic", BaseURL: "https://api.anthropic.com"},
		{ID: OpenAI, Title: "OpenAI", BaseURL: "https://api.openai.com/v1"},
		{ID: Compatible, Title: "OpenAI-compatible"},
	}
}

// Progress receives a reply's text as it arrives, and "" for anything else that does.
type Progress func(text string)

// Send tries once. Unless ctx ended, its error is an *Error, from which the key has been removed.
// The SDKs' services are built directly, so that they take no key or address from the environment.
func Send(ctx context.Context, request turn.ModelRequest, key string, progress Progress) (turn.ModelReply, error) {
	watched, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(silenceLimit, cancel)
	defer silence.Stop()

	send := sendOpenAI
	if request.Profile.Provider == Anthropic {
		send = sendAnthropic
	}
	reply, err := send(watched, request, key, func(text string) {
		silence.Reset(silenceLimit)
		progress(text)
	})
	reply.Role = turn.RoleAgent
	if err == nil || ctx.Err() != nil {
		return reply, ctx.Err()
	}
	failure, explained := errors.AsType[*Error](err)
	if !explained {
		failure = &Error{Kind: Transient, Message: "the reply was cut short: " + err.Error()}
	}
	if key != "" {
		failure.Message = strings.ReplaceAll(failure.Message, key, "[the key]")
	}
	return reply, failure
}

// transport reads refusals itself: compatible servers word them in ways on which the SDKs lose the status.
type transport struct{}

func (transport) Do(request *http.Request) (*http.Response, error) {
	// A redirect would take the key to an address that the person never gave.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	if response.StatusCode == http.StatusOK && !strings.Contains(response.Header.Get("Content-Type"), "html") {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponse)
		return response, nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	return nil, refusal(response.StatusCode, response.Header, body)
}

// sendable replaces arguments that are not a JSON object, which a provider would refuse to be reminded of.
func sendable(args json.RawMessage) json.RawMessage {
	if json.Valid(args) && strings.HasPrefix(strings.TrimSpace(string(args)), "{") {
		return args
	}
	return json.RawMessage("{}")
}

func schemaOf(tool turn.Tool) map[string]any {
	schema := map[string]any{"type": "object", "properties": map[string]any{}}
	_ = json.Unmarshal(tool.Schema, &schema)
	return schema
}
