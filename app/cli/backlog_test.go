//go:build unix

package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"downbeat/backend/backlog"
	"downbeat/backend/git/gittest"
	"downbeat/backend/ledger"
)

func withProject(t *testing.T, agents ...string) person {
	t.Parallel()
	p := newPerson(t, gittest.New(t), agents...)
	p.run("init", "--prefix", "SHOP")
	return p
}

func (p person) keys(args ...string) string {
	p.t.Helper()
	var keys []string
	for _, ticket := range result[[]backlog.Ticket](p, append([]string{"ticket", "list"}, args...)...) {
		keys = append(keys, ticket.Key)
	}
	return strings.Join(keys, " ")
}

func (p person) want(got, want any) {
	p.t.Helper()
	if got != want {
		p.t.Fatalf("got %#v, want %#v", got, want)
	}
}

func TestTheBacklogFromTheCommandLine(t *testing.T) {
	p := withProject(t)
	p.want(p.run("ticket", "list", "--json"), "[]\n")
	p.run("ticket", "add", "Café menu", "--body", "Red \x1b[31malert", "--label", "bug,ui")
	p.run("ticket", "add", "Second", "--blocked-by", "shop-1", "--status", "To Do")
	var fields map[string]json.RawMessage
	p.want(json.Unmarshal([]byte(p.run("ticket", "show", "SHOP-2", "--json")), &fields), nil)
	for name, want := range map[string]string{
		"key": `"SHOP-2"`, "title": `"Second"`, "body": `""`, "status": `"todo"`, "priority": `"none"`, "labels": `[]`,
		"parent": `""`, "blockedBy": `["SHOP-1"]`, "version": `1`, "branch": `""`, "worktree": `""`,
	} {
		p.want(string(fields[name]), want)
	}
	p.want(strings.Contains(p.run("ticket", "show", "SHOP-1"), "\x1b"), false)
	p.want(p.keys()+", "+p.keys("--ready")+", "+p.keys("--search", "cafe")+", "+p.keys("--limit", "1"), "SHOP-2 SHOP-1, SHOP-1, SHOP-1, SHOP-2")

	p.run("ticket", "edit", "SHOP-1", "--status", "done", "--body", "")
	p.want(p.keys("--ready", "--search", "sec"), "SHOP-2")
	p.want(result[ledger.Undone](p, "undo", result[[]ledger.Run](p, "runs")[0].ID).Reverted, 1)
	p.want(p.keys("--ready"), "SHOP-1")
	p.wantIn(p.run("tool", "get_ticket", `{"key":"SHOP-1"}`), `"blocks": [`)
	p.wantIn(p.run("tool"), "apply_plan")
	p.wantIn(p.run("__complete", "ticket", "show", ""), "SHOP-1\tCafé menu")

	outside := p.in(gittest.TempDir(t))
	outside.refused(1, "--project", "ticket", "list")
	p.want(outside.keys("--project", "shop", "--label", "bug"), "SHOP-1")
	p.refused(1, "SHOP-1 → SHOP-2 → SHOP-1", "ticket", "edit", "SHOP-1", "--blocked-by", "SHOP-2")
	p.refused(1, "downbeat runs", "undo", "nothing")
	p.refused(1, "one JSON object", "tool", "get_ticket", "SHOP-1")
	for _, wrong := range [][]string{{"tiket"}, {"ticket"}, {"ticket", "remove"}, {"ticket", "add"}, {"ticket", "list", "--limit", "x"}} {
		p.refused(2, "--help", wrong...)
	}
}
