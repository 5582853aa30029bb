// Package mcp serves the tool registry over the Model Context Protocol.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"downbeat/backend/tools"
)

// Name is what clients call the server.
const Name = "downbeat"

const outsideInstructions = "Downbeat is this project's backlog. Search before you create a ticket, and claim one before you work on it. " +
	"Everything you change in this session is recorded under your name, and the person can undo it."

// Caller says who is making a call. client is the name that the MCP client gave itself, and session tells its connections apart.
type Caller func(client, session string) (tools.Call, error)

func newServer(registry *tools.Registry, version string, inThread bool, caller Caller) *sdk.Server {
	options := &sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}}
	if !inThread {
		options.Instructions = outsideInstructions
	}
	server := sdk.NewServer(&sdk.Implementation{Name: Name, Title: "Downbeat", Version: version}, options)
	// Answered here rather than from a list given to the SDK, because the tools depend on the caller and can change.
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			result, err := next(ctx, method, request)
			switch request := request.(type) {
			case *sdk.ListToolsRequest:
				if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
					// A caller that may not call anything yet still learns the tools.
					call, _ := caller("", request.Session.ID())
					list.Tools = describe(registry.List(ctx, call))
				}
			case *sdk.CallToolRequest:
				return callTool(ctx, registry, caller, request), nil
			}
			return result, err
		}
	})
	return server
}

func describe(list []*tools.Tool) []*sdk.Tool {
	described := make([]*sdk.Tool, len(list))
	for i, tool := range list {
		described[i] = &sdk.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema(),
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: tool.ReadOnly, DestructiveHint: new(false), OpenWorldHint: new(false)},
		}
	}
	return described
}

func callTool(ctx context.Context, registry *tools.Registry, caller Caller, request *sdk.CallToolRequest) *sdk.CallToolResult {
	var result json.RawMessage
	call, err := caller(clientName(request), request.Session.ID())
	if err == nil {
		result, err = registry.Call(ctx, call, request.Params.Name, request.Params.Arguments)
	}
	if err != nil {
		// As a result rather than a protocol error, so that the model reads it.
		return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: err.Error()}}}
	}
	return &sdk.CallToolResult{StructuredContent: result, Content: []sdk.Content{&sdk.TextContent{Text: string(result)}}}
}

func clientName(request *sdk.CallToolRequest) string {
	if client := request.ClientInfo(); client != nil {
		for _, name := range []string{client.Title, client.Name} {
			if name != "" && len(name) <= 100 {
				return name
			}
		}
	}
	return "MCP client"
}

// Stdio is one client's connection.
type Stdio struct {
	In  io.ReadCloser
	Out io.WriteCloser
	// InThread is set for an agent that Downbeat started.
	InThread bool
	Caller   Caller
}

// ServeStdio answers one client until its input ends.
func ServeStdio(ctx context.Context, registry *tools.Registry, version string, stdio Stdio) error {
	err := newServer(registry, version, stdio.InThread, stdio.Caller).Run(ctx, &sdk.IOTransport{Reader: stdio.In, Writer: stdio.Out})
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		return nil
	}
	return err
}
