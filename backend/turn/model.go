package turn

import (
	"context"
	"encoding/json"
)

// Provider is a kind of model API.
type Provider struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// BaseURL is the provider's own address. With none, a profile must give one and may do without a key.
	BaseURL string `json:"baseUrl"`
}

// Profile names a model at an address. It never holds the key.
type Profile struct {
	Name     string `json:"name"`
	Provider string `json:"provider"`
	BaseURL  string `json:"baseUrl"`
	Model    string `json:"model"`
	// KeyEnv names the environment variable that holds the key, where that is not in the keychain.
	KeyEnv    string `json:"keyEnv"`
	StoredKey bool   `json:"storedKey"`
	// Conversation and Worker mark the profile used for turns, and the one for titles and workflow steps.
	Conversation bool `json:"conversation"`
	Worker       bool `json:"worker"`
}

// Profiles is where the built-in engine gets its models.
type Profiles interface {
	List(ctx context.Context) ([]Profile, error)
	// Key returns "" for a profile that has none, and refuses one whose address is not the one the key was given for.
	Key(ctx context.Context, profile Profile) (string, error)
}

// ModelRequest is one request of the built-in engine.
type ModelRequest struct {
	RunID string
	// Step counts a turn's requests from 1.
	Step     int
	Profile  Profile
	System   string
	Tools    []Tool
	Messages []ModelMessage
}

// ModelMessage is from RoleUser, with Text, Images or Results, or from RoleAgent, with Text or Calls.
type ModelMessage struct {
	Role    Role
	Text    string
	Images  []Image
	Calls   []ToolCall
	Results []ToolResult
	// Reasoning is what a provider wants back with the next request. Only that provider reads it.
	Reasoning any
}

// Image is a picture in base64.
type Image struct{ Type, Data string }

// ToolCall is a model's request for a tool. Args are as the model wrote them, so they may not be JSON.
type ToolCall struct {
	ID, Name string
	Args     json.RawMessage
}

// ToolResult answers a ToolCall.
type ToolResult struct {
	CallID, Text string
	Failed       bool
}

// ModelReply is a model's whole answer to a request.
type ModelReply struct {
	ModelMessage
	// Tokens is nil when the server did not count.
	Tokens *Tokens
	// Truncated replies ran into the model's output limit.
	Truncated bool
}

// ModelSender sends a request, with its retries.
type ModelSender func(ctx context.Context, request ModelRequest) (ModelReply, error)

// ModelHook extends the built-in engine. Any field may be nil. Among several hooks, the first to reply wins.
type ModelHook struct {
	// Around wraps each request. What it changes holds for that request alone.
	Around func(ctx context.Context, request ModelRequest, next ModelSender) (ModelReply, error)
	// Failed may return a request to try instead. A change of Profile holds for the rest of the turn.
	Failed func(ctx context.Context, request ModelRequest, err error) *ModelRequest
	// Ending may return a message with which the turn goes on.
	Ending func(ctx context.Context, request ModelRequest, reply ModelReply) string
}
