package enginetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// chatWire is OpenAI's Chat Completions format, which most compatible servers speak.
type chatWire struct {
	id, model string
	calls     int
}

func (c *chatWire) parse(_ *http.Request, request *Request) error {
	var body struct {
		Model    string
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct {
			Role    string
			Content content
		}
	}
	if err := json.Unmarshal(request.Body, &body); err != nil {
		return err
	}
	c.model, request.Wire, request.Model = body.Model, "chat", body.Model
	for _, tool := range body.Tools {
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	for _, message := range body.Messages {
		text, images := message.Content.flatten()
		request.add(message.Role, text, images)
	}
	return nil
}

func (*chatWire) refuse(header http.Header, step Step) object {
	if step.Limit != 0 {
		header.Set("Retry-After", secondsUntil(step.Limit))
		step.Code, step.Message = "insufficient_quota", "You exceeded your current quota, please check your plan and billing details."
	}
	return object{"error": object{"message": step.Message, "type": cmp.Or(step.Code, "api_error"), "code": step.Code}}
}

func (c *chatWire) chunk(out stream, fields object) {
	fields["id"], fields["object"], fields["model"], fields["created"] = "chatcmpl-"+c.id, "chat.completion.chunk", c.model, 1
	out.data(encode(fields))
}

func (c *chatWire) delta(out stream, delta object, finish any) {
	c.chunk(out, object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
}

func (c *chatWire) begin(out stream, id string) {
	c.id = id
	c.delta(out, object{"role": "assistant"}, nil)
}

func (c *chatWire) text(out stream, delta string) { c.delta(out, object{"content": delta}, nil) }

func (c *chatWire) call(out stream, id string, call toolCall) {
	function := object{"name": call.name, "arguments": call.args}
	c.delta(out, object{"tool_calls": []object{{"index": c.calls, "id": id, "type": "function", "function": function}}}, nil)
	c.calls++
}

func (c *chatWire) end(out stream) {
	reason := "stop"
	if c.calls > 0 {
		reason = "tool_calls"
	}
	c.delta(out, object{}, reason)
	c.chunk(out, object{"choices": []object{}, "usage": object{
		"prompt_tokens": InputTokens + CacheReadTokens, "prompt_tokens_details": object{"cached_tokens": CacheReadTokens},
		"completion_tokens": OutputTokens, "total_tokens": InputTokens + CacheReadTokens + OutputTokens,
	}})
	out.data("[DONE]")
}

// responsesWire is OpenAI's Responses format, as Codex uses it.
type responsesWire struct {
	id, said string
	items    int
}

func (*responsesWire) parse(_ *http.Request, request *Request) error {
	type tools []struct{ Name, Type string }
	var body struct {
		Model, Instructions string
		Tools               tools
		Input               []struct {
			Type, Role      string
			Content, Output content
			Tools           tools
		}
	}
	if err := json.Unmarshal(request.Body, &body); err != nil {
		return err
	}
	request.Wire, request.Model, request.System = "responses", body.Model, body.Instructions
	for _, item := range body.Input {
		body.Tools = append(body.Tools, item.Tools...)
		switch item.Type {
		case "message":
			text, images := item.Content.flatten()
			request.add(item.Role, text, images)
		case "custom_tool_call", "function_call":
			request.add("assistant", "", 0)
		case "custom_tool_call_output", "function_call_output":
			text, images := item.Output.flatten()
			request.add("tool", text, images)
		}
	}
	for _, tool := range body.Tools {
		request.Tools = append(request.Tools, cmp.Or(tool.Name, tool.Type))
	}
	return nil
}

func (*responsesWire) refuse(header http.Header, step Step) object {
	if step.Limit == 0 {
		return (&chatWire{}).refuse(header, step)
	}
	header.Set("x-codex-primary-used-percent", "100")
	header.Set("x-codex-primary-window-minutes", "300")
	header.Set("x-codex-primary-reset-at", fmt.Sprint(step.Limit))
	return object{"error": object{"type": "usage_limit_reached", "plan_type": "plus", "resets_at": step.Limit}}
}

func (r *responsesWire) begin(out stream, id string) {
	r.id = id
	out.event("response.created", object{"response": object{"id": "resp_" + id}})
}

func (r *responsesWire) message() object {
	return object{
		"type": "message", "role": "assistant", "id": fmt.Sprintf("msg_%s_%d", r.id, r.items),
		"content": []object{{"type": "output_text", "text": r.said}},
	}
}

func (r *responsesWire) text(out stream, delta string) {
	if r.said == "" {
		out.event("response.output_item.added", object{"item": r.message()})
	}
	r.said += delta
	out.event("response.output_text.delta", object{"delta": delta})
}

func (r *responsesWire) endText(out stream) {
	if r.said != "" {
		out.event("response.output_item.done", object{"item": r.message()})
		r.said = ""
		r.items++
	}
}

func (r *responsesWire) call(out stream, id string, call toolCall) {
	r.endText(out)
	item := object{"type": "function_call", "call_id": id, "name": call.name, "arguments": call.args}
	if call.script {
		item = object{"type": "custom_tool_call", "call_id": id, "name": call.name, "input": call.args}
	}
	out.event("response.output_item.done", object{"item": item})
}

func (r *responsesWire) end(out stream) {
	r.endText(out)
	out.event("response.completed", object{"response": object{"id": "resp_" + r.id, "usage": object{
		"input_tokens": InputTokens + CacheReadTokens, "input_tokens_details": object{"cached_tokens": CacheReadTokens},
		"output_tokens": OutputTokens, "total_tokens": InputTokens + CacheReadTokens + OutputTokens,
	}}})
}

func secondsUntil(unix int64) string { return fmt.Sprint(max(1, unix-time.Now().Unix())) }
