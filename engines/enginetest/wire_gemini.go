package enginetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

type geminiWire struct{}

func (*geminiWire) parse(r *http.Request, request *Request) error {
	type message struct {
		Role  string
		Parts []struct {
			Text             string
			InlineData       *struct{}
			FunctionResponse *struct{ Response json.RawMessage }
		}
	}
	var body struct {
		SystemInstruction message
		Contents          []message
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
	}
	model, method, _ := strings.Cut(r.PathValue("call"), ":")
	if method != "streamGenerateContent" {
		return fmt.Errorf("%s is not scripted", method)
	}
	if err := json.Unmarshal(request.Body, &body); err != nil {
		return err
	}
	request.Wire, request.Model = "gemini", model
	for _, group := range body.Tools {
		for _, tool := range group.FunctionDeclarations {
			request.Tools = append(request.Tools, tool.Name)
		}
	}
	body.SystemInstruction.Role = "system"
	for _, message := range append(body.Contents, body.SystemInstruction) {
		role := strings.Replace(message.Role, "model", "assistant", 1)
		for _, part := range message.Parts {
			switch {
			case part.FunctionResponse != nil:
				request.add("tool", string(part.FunctionResponse.Response), 0)
			case part.InlineData != nil:
				request.add(role, "", 1)
			default:
				request.add(role, part.Text, 0)
			}
		}
	}
	return nil
}

func (*geminiWire) refuse(_ http.Header, step Step) object {
	failure := object{"code": step.Status, "message": step.Message}
	if step.Limit != 0 {
		failure["status"], failure["message"] = "RESOURCE_EXHAUSTED", "You have exhausted your daily quota on this model."
		failure["details"] = []object{{
			"@type":      "type.googleapis.com/google.rpc.QuotaFailure",
			"violations": []object{{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}},
		}}
	}
	return object{"error": failure}
}

func (*geminiWire) begin(stream, string) {}

func candidate(part object) object {
	return object{"index": 0, "content": object{"role": "model", "parts": []object{part}}}
}

func (*geminiWire) text(out stream, delta string) {
	out.data(encode(object{"candidates": []object{candidate(object{"text": delta})}}))
}

func (*geminiWire) call(out stream, id string, call toolCall) {
	function := object{"id": id, "name": call.name, "args": json.RawMessage(call.args)}
	out.data(encode(object{"candidates": []object{candidate(object{"functionCall": function})}}))
}

func (*geminiWire) end(out stream) {
	last := candidate(object{"text": ""})
	last["finishReason"] = "STOP"
	out.data(encode(object{"candidates": []object{last}, "usageMetadata": object{
		"promptTokenCount": InputTokens + CacheReadTokens, "cachedContentTokenCount": CacheReadTokens,
		"candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + CacheReadTokens + OutputTokens,
	}}))
}
