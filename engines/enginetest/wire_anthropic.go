package enginetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
)

type anthropicWire struct {
	model  string
	blocks int
	inText bool
	called bool
}

func (a *anthropicWire) parse(_ *http.Request, request *Request) error {
	var body struct {
		Model    string
		System   content
		Tools    []struct{ Name string }
		Messages []struct {
			Role    string
			Content content
		}
	}
	if err := json.Unmarshal(request.Body, &body); err != nil {
		return err
	}
	a.model, request.Wire, request.Model = body.Model, "anthropic", body.Model
	request.System, _ = body.System.flatten()
	for _, tool := range body.Tools {
		request.Tools = append(request.Tools, tool.Name)
	}
	for _, message := range body.Messages {
		for _, part := range message.Content {
			if part.Type == "tool_result" {
				text, images := part.Content.flatten()
				request.add("tool", text, images)
			}
		}
		if text, images := message.Content.flatten(); text != "" || images > 0 || message.Role == "assistant" {
			request.add(message.Role, text, images)
		}
	}
	return nil
}

func (*anthropicWire) refuse(header http.Header, step Step) object {
	if step.Limit != 0 {
		header.Set("anthropic-ratelimit-unified-status", "rejected")
		header.Set("anthropic-ratelimit-unified-reset", fmt.Sprint(step.Limit))
		header.Set("anthropic-ratelimit-unified-representative-claim", "five_hour")
		header.Set("Retry-After", cmp.Or(step.RetryAfter, secondsUntil(step.Limit)))
	}
	kinds := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 403: "permission_error", 404: "not_found_error",
		413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
	}
	return object{"type": "error", "error": object{"type": cmp.Or(kinds[step.Status], "api_error"), "message": step.Message}}
}

func (a *anthropicWire) begin(out stream, id string) {
	usage := object{"input_tokens": InputTokens, "cache_read_input_tokens": CacheReadTokens, "cache_creation_input_tokens": 0, "output_tokens": 1}
	out.event("message_start", object{"message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": a.model, "content": []object{}, "usage": usage,
	}})
}

func (a *anthropicWire) text(out stream, delta string) {
	if !a.inText {
		a.inText = true
		out.event("content_block_start", object{"index": a.blocks, "content_block": object{"type": "text", "text": ""}})
	}
	out.event("content_block_delta", object{"index": a.blocks, "delta": object{"type": "text_delta", "text": delta}})
}

func (a *anthropicWire) call(out stream, id string, call toolCall) {
	a.endText(out)
	a.called = true
	out.event("content_block_start", object{"index": a.blocks, "content_block": object{"type": "tool_use", "id": id, "name": call.name, "input": object{}}})
	out.event("content_block_delta", object{"index": a.blocks, "delta": object{"type": "input_json_delta", "partial_json": call.args}})
	a.endBlock(out)
}

func (a *anthropicWire) end(out stream) {
	a.endText(out)
	reason := "end_turn"
	if a.called {
		reason = "tool_use"
	}
	out.event("message_delta", object{"delta": object{"stop_reason": reason}, "usage": object{"output_tokens": OutputTokens}})
	out.event("message_stop", object{})
}

func (a *anthropicWire) endText(out stream) {
	if a.inText {
		a.inText = false
		a.endBlock(out)
	}
}

func (a *anthropicWire) endBlock(out stream) {
	out.event("content_block_stop", object{"index": a.blocks})
	a.blocks++
}
