package suite

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"downbeat/backend/turn"
	"downbeat/engines/enginetest"
)

// NoteTool stands for Downbeat's tools. It takes a title and answers with the key NOTE-1.
const NoteTool = "add_note"

const (
	noteDescription = "Adds a note."
	noteSchema      = `{"type":"object","properties":{"title":{"type":"string"}},"required":["title"]}`
	toolToken       = "made-up-tool-token"
)

type notes struct {
	mu     sync.Mutex
	titles []string
}

func (n *notes) add(args json.RawMessage) (json.RawMessage, error) {
	var note struct{ Title string }
	if err := json.Unmarshal(args, &note); err != nil || note.Title == "" {
		return nil, errors.New("a note needs a title")
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.titles = append(n.titles, note.Title)
	return json.RawMessage(`{"key":"NOTE-1"}`), nil
}

// Notes returns the titles that agents have added.
func (r *Rig) Notes() []string {
	r.notes.mu.Lock()
	defer r.notes.mu.Unlock()
	return slices.Clone(r.notes.titles)
}

func (n *notes) serve(t *testing.T) turn.Endpoint {
	tools := mcp.NewServer(&mcp.Implementation{Name: enginetest.ServerName, Version: "1"}, nil)
	tool := &mcp.Tool{Name: NoteTool, Description: noteDescription, InputSchema: json.RawMessage(noteSchema)}
	tools.AddTool(tool, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result, err := n.add(call.Params.Arguments)
		if err != nil {
			result = []byte(err.Error())
		}
		return &mcp.CallToolResult{IsError: err != nil, Content: []mcp.Content{&mcp.TextContent{Text: string(result)}}}, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: true})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+toolToken {
			http.Error(w, "wrong token", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return turn.Endpoint{Name: enginetest.ServerName, URL: server.URL + "/mcp", Token: toolToken}
}
