package agent

import (
	"encoding/json"
	"strings"

	"downbeat/backend/turn"
)

// Message is a JSON-RPC request or, with no ID, a notification.
type Message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
}

// RPCError is a JSON-RPC error.
type RPCError struct {
	Code    int
	Message string
	Data    json.RawMessage
}

func (e *RPCError) Error() string { return e.Message }

// RPC builds a request for Request or Call.
func RPC(method string, params Object) func(id string) Object {
	return func(id string) Object { return Object{"jsonrpc": "2.0", "id": id, "method": method, "params": params} }
}

// Notify sends a notification.
func (s *Session) Notify(method string, params Object) {
	s.Send(Object{"jsonrpc": "2.0", "method": method, "params": params})
}

// Respond answers a request of the agent's.
func (s *Session) Respond(id json.RawMessage, result Object) {
	s.Send(Object{"jsonrpc": "2.0", "id": id, "result": result})
}

// ListenRPC is Listen for JSON-RPC. What handle does not know is skipped, and refused if it is a request,
// so that a newer agent never waits for an answer.
func (s *Session) ListenRPC(handle func(message Message, t *Turn) (known bool)) {
	s.Listen(func(line []byte, t *Turn) {
		var frame struct {
			Message
			Result json.RawMessage
			Error  *RPCError
		}
		switch {
		case !s.Decode(line, &frame):
		case frame.Method == "":
			reply := Reply{Data: frame.Result}
			if frame.Error != nil {
				reply.Err = frame.Error
			}
			s.Resolve(strings.Trim(string(frame.ID), `"`), reply)
		case !handle(frame.Message, t):
			s.Skip(frame.Method)
			if frame.ID != nil {
				s.Send(Object{"jsonrpc": "2.0", "id": frame.ID, "error": Object{"code": -32601, "message": "Method not found"}})
			}
		}
	})
}

// OwnServer names a session's MCP server for agents that would merge it with, or replace it by, one of the same name
// that the person has set up.
func OwnServer(tools turn.Endpoint) string { return tools.Name + "_session" }
