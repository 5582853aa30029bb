package provider

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"downbeat/backend/turn"
)

// maxOutputTokens must be stated, and is within what every current model allows.
const maxOutputTokens = 32_000

func sendAnthropic(ctx context.Context, request turn.ModelRequest, key string, progress Progress) (reply turn.ModelReply, err error) {
	base := strings.TrimSuffix(strings.TrimSuffix(request.Profile.BaseURL, "/messages"), "/v1")
	messages := anthropic.NewMessageService(option.WithBaseURL(base), option.WithAPIKey(key),
		option.WithHTTPClient(transport{}), option.WithMaxRetries(0), option.WithoutOpenTelemetry())
	stream := messages.NewStreaming(ctx, anthropicParams(request))
	defer stream.Close()

	// The SDK's accumulator is not used: it copies the whole text for every delta.
	var blocks []*anthropicBlock
	var stop anthropic.StopReason
	var tokens turn.Tokens
	for stream.Next() {
		event := stream.Current()
		switch event.Type {
		case "message_start":
			used := event.Message.Usage
			tokens = turn.Tokens{Input: used.InputTokens, CacheRead: used.CacheReadInputTokens, CacheWrite: used.CacheCreationInputTokens}
			reply.Tokens = &tokens
		case "content_block_start":
			start := event.ContentBlock
			blocks = append(blocks, &anthropicBlock{kind: start.Type, id: start.ID, name: start.Name, signature: start.Data})
		case "content_block_delta":
			if event.Index >= 0 && int(event.Index) < len(blocks) {
				block := blocks[event.Index]
				block.body.WriteString(event.Delta.Text + event.Delta.PartialJSON + event.Delta.Thinking)
				block.signature += event.Delta.Signature
			}
		case "message_delta":
			stop, tokens.Output = event.Delta.StopReason, event.Usage.OutputTokens
			tokens.Input = cmp.Or(event.Usage.InputTokens, tokens.Input)
		}
		progress(event.Delta.Text)
	}
	if midStream, ok := errors.AsType[*anthropic.Error](stream.Err()); ok {
		return reply, refusal(0, nil, []byte(midStream.RawJSON()))
	}
	switch {
	case stream.Err() != nil:
		return reply, stream.Err()
	case stop == "":
		return reply, io.ErrUnexpectedEOF
	case stop == anthropic.StopReasonRefusal:
		return reply, &Error{Kind: Refused, Message: "the model declined to answer"}
	case stop == anthropic.StopReasonModelContextWindowExceeded:
		return reply, &Error{Kind: TooLong, Message: "the reply ran past the context window"}
	}
	reply.ModelMessage, reply.Truncated = anthropicReply(blocks), stop == anthropic.StopReasonMaxTokens
	return reply, nil
}

type anthropicBlock struct {
	kind, id, name, signature string
	body                      strings.Builder
}

func anthropicReply(blocks []*anthropicBlock) (message turn.ModelMessage) {
	var thoughts []anthropic.ContentBlockParamUnion
	for _, block := range blocks {
		switch body := block.body.String(); block.kind {
		case "text":
			message.Text += body
		case "tool_use":
			message.Calls = append(message.Calls, turn.ToolCall{ID: block.id, Name: block.name, Args: []byte(cmp.Or(body, "{}"))})
		case "thinking":
			thoughts = append(thoughts, anthropic.NewThinkingBlock(block.signature, body))
		case "redacted_thinking":
			thoughts = append(thoughts, anthropic.NewRedactedThinkingBlock(block.signature))
		}
	}
	message.Reasoning = thoughts
	return message
}

func anthropicParams(request turn.ModelRequest) anthropic.MessageNewParams {
	// One mark caches the tools and instructions across threads; the one on the request moves with the conversation.
	cached := anthropic.NewCacheControlEphemeralParam()
	params := anthropic.MessageNewParams{Model: request.Profile.Model, MaxTokens: maxOutputTokens, CacheControl: cached}
	if request.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: request.System, CacheControl: cached}}
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description), InputSchema: anthropic.ToolInputSchemaParam{ExtraFields: schemaOf(tool)},
		}})
	}
	for _, message := range request.Messages {
		thoughts, _ := message.Reasoning.([]anthropic.ContentBlockParamUnion)
		blocks := append([]anthropic.ContentBlockParamUnion{}, thoughts...)
		for _, result := range message.Results {
			blocks = append(blocks, anthropic.NewToolResultBlock(result.CallID, result.Text, result.Failed))
		}
		for _, image := range message.Images {
			blocks = append(blocks, anthropic.NewImageBlockBase64(image.Type, image.Data))
		}
		if strings.TrimSpace(message.Text) != "" {
			blocks = append(blocks, anthropic.NewTextBlock(message.Text))
		}
		for _, call := range message.Calls {
			blocks = append(blocks, anthropic.NewToolUseBlock(call.ID, sendable(call.Args), call.Name))
		}
		if len(blocks) == 0 {
			continue
		}
		if message.Role == turn.RoleAgent {
			params.Messages = append(params.Messages, anthropic.NewAssistantMessage(blocks...))
		} else {
			params.Messages = append(params.Messages, anthropic.NewUserMessage(blocks...))
		}
	}
	return params
}
