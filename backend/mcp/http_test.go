package mcp_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"downbeat/backend/backlog/backlogtest"
	"downbeat/backend/ledger"
	"downbeat/backend/mcp"
	"downbeat/backend/tools"
)

func TestATokenActsAsItsSessionsCurrentRunAndDiesWithIt(t *testing.T) {
	shop := backlogtest.New(t)
	server := mcp.NewHTTP(shop.Tools, "test")
	defer server.Close()
	var current atomic.Pointer[ledger.Actor]
	endpoint, revoke, err := server.Admit(func() (tools.Call, error) { return tools.Call{Actor: *current.Load(), ThreadID: "t"}, nil })
	if err != nil {
		t.Fatal(err)
	}
	create := func(title string) (int, string) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, endpoint.URL, strings.NewReader(
			`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"create_ticket","arguments":{"title":"`+title+`"}}}`))
		request.Header = http.Header{"Authorization": {"Bearer " + endpoint.Token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return response.StatusCode, string(body)
	}
	for _, title := range []string{"First", "Second"} {
		current.Store(new(shop.Agent()))
		_, body := create(title)
		if changes, _ := shop.Ledger.Summary(shop.Store.Read(t.Context()), current.Load().RunID); changes.Created != 1 {
			t.Fatalf("%+v after %s", changes, body)
		}
	}
	revoke()
	if status, body := create("Third"); status != http.StatusUnauthorized {
		t.Fatal(status, body)
	}
}
