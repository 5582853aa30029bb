package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"downbeat/backend/turn"
)

// reasoningField is where DeepSeek and llama.cpp put a model's thinking, and expect it back beside its tool calls.
const reasoningField = "reasoning_content"

type reasoningText string

func sendOpenAI(ctx context.Context, request turn.ModelRequest, key string, progress Progress) (reply turn.ModelReply, err error) {
	base := strings.TrimSuffix(request.Profile.BaseURL, "/chat/completions")
	if strings.Count(base, "/") == 2 { // a bare host, as local servers print it
		base += "/v1"
	}
	options := []option.RequestOption{option.WithBaseURL(base), option.WithHTTPClient(transport{}), option.WithMaxRetries(0)}
	if key != "" {
		options = append(options, option.WithAPIKey(key))
	}
	completions := openai.NewChatCompletionService(options...)
	stream := completions.NewStreaming(ctx, openAIParams(request))
	defer stream.Close()

	var text, reasoning strings.Builder
	var calls openAICalls
	var finish string
	for stream.Next() {
		chunk := stream.Current()
		if used := chunk.Usage; used.PromptTokens > 0 {
			cached := used.PromptTokensDetails.CachedTokens
			reply.Tokens = &turn.Tokens{Input: used.PromptTokens - cached, CacheRead: cached, Output: used.CompletionTokens}
		}
		for _, choice := range chunk.Choices {
			finish = cmp.Or(choice.FinishReason, finish)
			var thought string
			_ = json.Unmarshal([]byte(choice.Delta.JSON.ExtraFields[reasoningField].Raw()), &thought)
			reasoning.WriteString(thought)
			calls.add(choice.Delta.ToolCalls)
			text.WriteString(choice.Delta.Content + choice.Delta.Refusal)
			progress(choice.Delta.Content + choice.Delta.Refusal)
		}
	}
	if midStream, ok := errors.AsType[*ssestream.StreamError](stream.Err()); ok {
		return reply, refusal(0, nil, midStream.Event.Data)
	}
	switch {
	case stream.Err() != nil:
		return reply, stream.Err()
	case finish == "":
		return reply, io.ErrUnexpectedEOF
	case finish == "content_filter":
		return reply, &Error{Kind: Refused, Message: "the provider's content filter stopped the reply"}
	}
	reply.Text, reply.Reasoning, reply.Truncated = text.String(), reasoningText(reasoning.String()), finish == "length"
	for _, call := range calls.all {
		reply.Calls = append(reply.Calls, turn.ToolCall{
			ID: cmp.Or(call.ID, "call_"+rand.Text()), Name: call.Name, Args: []byte(cmp.Or(string(call.Args), "{}")),
		})
	}
	return reply, nil
}

// openAICalls joins fragments by index, and also by id, because some servers give every call the index 0.
type openAICalls struct {
	all     []*turn.ToolCall
	byIndex map[int64]*turn.ToolCall
}

func (c *openAICalls) add(fragments []openai.ChatCompletionChunkChoiceDeltaToolCall) {
	for _, fragment := range fragments {
		call := c.byIndex[fragment.Index]
		if call == nil || (fragment.ID != "" && fragment.ID != call.ID && fragment.Function.Name != "") {
			if c.byIndex == nil {
				c.byIndex = map[int64]*turn.ToolCall{}
			}
			call = &turn.ToolCall{ID: fragment.ID}
			c.all, c.byIndex[fragment.Index] = append(c.all, call), call
		}
		call.Name = cmp.Or(call.Name, fragment.Function.Name)
		call.Args = append(call.Args, fragment.Function.Arguments...)
	}
}

func openAIParams(request turn.ModelRequest) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{
		Model: request.Profile.Model, StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: schemaOf(tool),
		}))
	}
	if request.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(request.System))
	}
	for _, message := range request.Messages {
		for _, result := range message.Results {
			params.Messages = append(params.Messages, openai.ToolMessage(result.Text, result.CallID))
		}
		switch {
		case message.Text == "" && len(message.Calls)+len(message.Images) == 0:
		case message.Role == turn.RoleAgent:
			params.Messages = append(params.Messages, openAIAssistant(message))
		case len(message.Images) == 0:
			params.Messages = append(params.Messages, openai.UserMessage(message.Text))
		default:
			parts := []openai.ChatCompletionContentPartUnionParam{openai.TextContentPart(message.Text)}
			for _, image := range message.Images {
				url := "data:" + image.Type + ";base64," + image.Data
				parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: url}))
			}
			params.Messages = append(params.Messages, openai.UserMessage(parts))
		}
	}
	return params
}

func openAIAssistant(message turn.ModelMessage) openai.ChatCompletionMessageParamUnion {
	param := openai.AssistantMessage(message.Text)
	for _, call := range message.Calls {
		param.OfAssistant.ToolCalls = append(param.OfAssistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{
				ID: call.ID, Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: string(sendable(call.Args))},
			},
		})
	}
	if reasoning, _ := message.Reasoning.(reasoningText); reasoning != "" {
		param.OfAssistant.SetExtraFields(map[string]any{reasoningField: string(reasoning)})
	}
	return param
}
