package claudecode

import (
	"encoding/json"

	"downbeat/backend/turn"
)

// frame holds the fields that Downbeat reads, of every type of line that Claude Code prints.
type frame struct {
	Type      string
	Subtype   string
	SessionID string `json:"session_id"`
	// Parent is set on what a subagent does.
	Parent string `json:"parent_tool_use_id"`

	// control_request, control_response, control_cancel_request
	RequestID string `json:"request_id"`
	Request   struct {
		Subtype   string
		ToolName  string `json:"tool_name"`
		ToolUseID string `json:"tool_use_id"`
		Input     json.RawMessage
	}
	Response struct {
		Subtype   string
		RequestID string `json:"request_id"`
		Response  json.RawMessage
		Error     string
	}

	// stream_event
	Event struct {
		Type    string
		Delta   struct{ Type, Text string }
		Message struct{ Usage usage }
		Usage   usage
	}

	// assistant, user
	Message    struct{ Content []block }
	IsAPIError bool `json:"is_api_error_message"`
	ToolResult struct {
		ExitMeaning      string
		Interrupted      bool
		BackgroundTaskID string
		TimedOutAfterMS  int64
	} `json:"tool_use_result"`
	ToolResultMeta []struct {
		NonExecutionKind string `json:"non_execution_kind"`
	} `json:"tool_result_meta"`

	// command_lifecycle
	CommandUUID string `json:"command_uuid"`
	State       string

	// system
	PermissionMode string
	Status         string
	MaxRetries     int     `json:"max_retries"`
	RetryDelayMS   float64 `json:"retry_delay_ms"`
	Error          string

	// rate_limit_event
	RateLimit struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	// result
	IsError        bool `json:"is_error"`
	Result         string
	Errors         []string
	APIError       string                `json:"api_error"`
	APIErrorStatus int                   `json:"api_error_status"`
	StartupFailure string                `json:"startup_failure_reason"`
	ModelUsage     map[string]modelUsage `json:"model_usage_since_last_result"`
}

type block struct {
	Type      string
	Text      string
	ID        string
	Name      string
	Input     json.RawMessage
	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   json.RawMessage
}

// resultText reads a tool result, which is a string or a list of blocks.
func (b block) resultText() (text string) {
	if json.Unmarshal(b.Content, &text) == nil {
		return text
	}
	var blocks []block
	_ = json.Unmarshal(b.Content, &blocks)
	for _, inner := range blocks {
		text += inner.Text
	}
	return text
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

type modelUsage struct {
	InputTokens, CacheReadInputTokens, CacheCreationInputTokens, OutputTokens int64
	CostUSD                                                                   float64
}

func (m modelUsage) tokens() turn.Tokens {
	return turn.Tokens{Input: m.InputTokens, CacheRead: m.CacheReadInputTokens, CacheWrite: m.CacheCreationInputTokens, Output: m.OutputTokens}
}
