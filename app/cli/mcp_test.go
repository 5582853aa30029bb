//go:build unix

package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/git/gittest"
	"downbeat/backend/ledger"
	script "downbeat/engines/enginetest"
)

type mcpClient struct {
	*sdk.ClientSession
	t *testing.T
}

func (p person) connect(name string) mcpClient {
	session, err := sdk.NewClient(&sdk.Implementation{Name: name}, nil).Connect(p.t.Context(), &sdk.CommandTransport{Command: p.command("mcp")}, nil)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = session.Close() })
	return mcpClient{session, p.t}
}

// call returns the key in a tool's result, or its refusal.
func (c mcpClient) call(tool string, args map[string]any) (key, refusal string) {
	reply, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return "", err.Error()
	}
	if reply.IsError {
		return "", reply.Content[0].(*sdk.TextContent).Text
	}
	key, _ = reply.StructuredContent.(map[string]any)["key"].(string)
	return key, ""
}

func TestEightProcessesWorkOneBacklogWhileARunStreams(t *testing.T) {
	p := withProject(t, "claude-code")
	p.model.Script(script.On("Talk", script.Reply{{Text: "word ", Repeat: 300, EveryMS: 5}, {Hold: "end"}}))
	streaming := p.command("ask", "Talk", "--json")
	var streamed strings.Builder
	streaming.Stdout = &streamed
	p.want(streaming.Start(), nil)
	const workers, each = 8, 15
	clients := make([]mcpClient, workers)
	for i := range clients {
		clients[i] = p.connect(fmt.Sprint("worker ", i))
	}
	p.await("the run streams", func() bool { return len(p.model.Requests()) > 0 })

	var created, claimed sync.Map
	everyone := func(work func(c mcpClient, worker, n int), rounds int) {
		var all sync.WaitGroup
		for worker, client := range clients {
			all.Go(func() {
				for n := range rounds {
					work(client, worker, n)
				}
			})
		}
		all.Wait()
	}
	everyone(func(c mcpClient, worker, n int) {
		title := fmt.Sprint("Job ", worker*each+n)
		key, refusal := c.call("create_ticket", map[string]any{"title": title})
		if _, repeated := created.LoadOrStore(key, title); repeated || refusal != "" {
			t.Errorf("%s: %q %s", title, key, refusal)
		}
	}, each)
	everyone(func(c mcpClient, worker, n int) {
		key := fmt.Sprint("SHOP-", n+1)
		if _, refusal := c.call("claim_ticket", map[string]any{"key": key}); strings.Contains(refusal, "Pick another") {
			return
		}
		_, refusal := c.call("update_ticket", map[string]any{"key": key, "status": "done"})
		if _, twice := claimed.LoadOrStore(key, fmt.Sprint("worker ", worker)); twice || refusal != "" {
			t.Errorf("%s: claimed twice %v, %s", key, twice, refusal)
		}
	}, workers*each)

	tickets := result[[]backlog.Ticket](p, "ticket", "list", "--status", "done")
	p.want(len(tickets), workers*each)
	for _, ticket := range tickets {
		title, _ := created.Load(ticket.Key)
		claimant, _ := claimed.Load(ticket.Key)
		p.want([2]any{ticket.Title, ticket.Claim.Author.Name}, [2]any{title, claimant})
	}
	p.model.Release("end")
	p.want(streaming.Wait(), nil)
	var run conductor.Run
	p.want(json.Unmarshal([]byte(streamed.String()), &run), nil)
	p.want(strings.Count(run.Text, "word"), 300)
}

func TestAServerStartedOutsideAProjectSaysSoInItsReplies(t *testing.T) {
	t.Parallel()
	p := newPerson(t, gittest.New(t))
	client := p.connect("editor")
	_, refusal := client.call("list_tickets", nil)
	p.wantIn(refusal, "downbeat init")
	p.run("init", "--prefix", "SHOP")
	key, _ := client.call("create_ticket", map[string]any{"title": "Now it works"})
	p.want(key, "SHOP-1")
	_, refusal = client.call("ask_person", map[string]any{"question": "Anyone?"})
	p.wantIn(refusal, "ask_person")
}

func TestAnAgentInThePersonsOwnTerminalPlansInOneUndoableRun(t *testing.T) {
	p := withProject(t, "claude-code")
	p.model.Script(script.On("Plan it",
		script.Call("apply_plan", map[string]any{"epic": map[string]any{"title": "Guest checkout"}, "tickets": []any{
			map[string]any{"ref": "cart", "title": "Cart without a login"}, map[string]any{"title": "Order lookup", "blockedBy": []string{"cart"}},
		}}),
		script.Call("create_ticket", map[string]any{"title": "Offer an account", "parent": "SHOP-1"})))
	// Without alwaysLoad the model would first have to search for the tools, which the scripted one does not do.
	own := exec.CommandContext(t.Context(), "/bin/sh", "-c",
		`claude mcp add-json -s user downbeat '{"command":"downbeat","args":["mcp"],"alwaysLoad":true}' && echo "Plan it" | claude -p --allowedTools mcp__downbeat`)
	own.Dir, own.Env = p.repo.Dir, p.env
	if out, err := own.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	p.wantIn(p.model.Last().Text("tool"), `"key":"SHOP-4"`)
	runs := result[[]ledger.Run](p, "runs")
	p.want([3]any{len(runs), runs[0].Author.Kind, p.keys("--ready")}, [3]any{1, "agent", "SHOP-1 SHOP-2 SHOP-4"})
	p.wantIn(strings.ToLower(runs[0].Author.Name), "claude")

	p.run("ticket", "edit", "SHOP-3", "--title", "Mine")
	undone := result[ledger.Undone](p, "undo", runs[0].ID)
	p.want([4]any{undone.Reverted, undone.Kept, p.keys(), p.ticket("SHOP-3").Title}, [4]any{3, 1, "SHOP-3", "Mine"})
}

func TestServeAnswersOnlyItsOwnTokenHostAndOrigin(t *testing.T) {
	p := withProject(t)
	server := p.command("serve", "--json")
	out, _ := server.StdoutPipe()
	p.want(server.Start(), nil)
	var endpoint struct{ URL, Token string }
	p.want(json.NewDecoder(bufio.NewReader(out)).Decode(&endpoint), nil)
	p.wantIn(endpoint.URL, "http://127.0.0.1:")

	status := func(header, value string) int {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, endpoint.URL, strings.NewReader(
			`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}`))
		request.Header = http.Header{"Authorization": {"Bearer " + endpoint.Token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		if request.Header.Set(header, value); header == "Host" {
			request.Host = value
		}
		response, err := http.DefaultClient.Do(request)
		p.want(err, nil)
		defer response.Body.Close()
		return response.StatusCode
	}
	p.want(status("User-Agent", "test"), http.StatusOK)
	p.want(status("Authorization", ""), http.StatusUnauthorized)
	p.want(status("Authorization", "Bearer wrong"), http.StatusUnauthorized)
	p.want(status("Host", "site.example"), http.StatusForbidden)
	p.want(status("Origin", "https://site.example"), http.StatusForbidden)
	p.want(status("Origin", "null"), http.StatusForbidden)
	p.want(server.Process.Signal(syscall.SIGTERM), nil)
	p.want(server.Wait(), nil)
}
