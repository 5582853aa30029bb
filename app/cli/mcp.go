package cli

import (
	"context"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"downbeat/app"
	"downbeat/backend/ledger"
	"downbeat/backend/mcp"
	"downbeat/backend/tools"
)

// outsider signs an MCP client's writes with its own name, and makes each of its sessions one run.
func outsider(place func() (tools.Call, error)) mcp.Caller {
	server := ledger.NewID()
	return func(client, session string) (tools.Call, error) {
		call, err := place()
		run := sha256.Sum256([]byte(server + "/" + client + "/" + session))
		call.Actor = ledger.Agent(call.Actor.ProjectID, client, strings.ToLower(base32.StdEncoding.EncodeToString(run[:]))[:len(server)])
		call.Actor.Label = "MCP session"
		return call, err
	}
}

func (s *session) mcpCommand() *cobra.Command {
	command := &cobra.Command{Use: "mcp", Short: "Serve the current project's tools over MCP on standard input and output", Args: cobra.NoArgs}
	return s.does(command, func(ctx context.Context, _ []string) error {
		stdio := mcp.Stdio{In: os.Stdin, Out: os.Stdout, InThread: s.agentThread() != "", Caller: outsider(s.placeOnceFound(ctx))}
		if stdio.InThread {
			stdio.Caller = func(string, string) (tools.Call, error) { return s.caller(ctx) }
		}
		return mcp.ServeStdio(ctx, s.Tools, app.Version, stdio)
	})
}

// placeOnceFound looks for the project at each call until there is one. An agent starts this server in any folder,
// and can pass on a tool's error, whereas a server that fails to start explains nothing.
func (s *session) placeOnceFound(ctx context.Context) func() (tools.Call, error) {
	var mu sync.Mutex
	var call tools.Call
	return func() (_ tools.Call, err error) {
		mu.Lock()
		defer mu.Unlock()
		if call.Actor.ProjectID == 0 {
			call, err = s.caller(ctx)
		}
		return call, err
	}
}

func (s *session) serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the current project's tools over HTTP, and continue parked threads",
		Long:  "Serve the current project's tools over MCP on loopback HTTP, and continue parked threads, with no window.\nIt prints the address and a bearer token, which ends with the process.",
		Args:  cobra.NoArgs,
	}
	port := command.Flags().Int("port", 0, "listen on this `PORT` of 127.0.0.1 (default: a free one)")
	return s.personDoes(command, func(ctx context.Context, _ []string) error {
		call, err := s.caller(ctx)
		if err != nil {
			return err
		}
		endpoint, err := s.MCP.AdmitOutside(*port, outsider(func() (tools.Call, error) { return call, nil }))
		if err != nil {
			return err
		}
		if err := s.Conductor.Tend(); err != nil {
			return err
		}
		err = s.print(map[string]string{"url": endpoint.URL, "token": endpoint.Token}, fmt.Sprintf("MCP at %s\nAuthorization: Bearer %s", endpoint.URL, endpoint.Token))
		if err == nil {
			<-ctx.Done()
		}
		return err
	})
}
