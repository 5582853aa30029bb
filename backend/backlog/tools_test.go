package backlog_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/tools"
)

func TestEveryToolHasAPlainSchema(t *testing.T) {
	for _, tool := range newShop(t).Tools.List(t.Context(), tools.Call{}) {
		schema := string(must(json.Marshal(tool.Schema())))
		if !strings.HasPrefix(schema, `{"type":"object"`) || strings.Contains(schema, `"null"`) || tool.Description == "" {
			t.Errorf("%s: %s", tool.Name, schema)
		}
	}
}

func TestRefusalsTellAModelWhatToDo(t *testing.T) {
	s := newShop(t)
	s.add("One")
	for _, c := range [][3]string{
		{"make_ticket", `{}`, "create_ticket"},
		{"create_ticket", `{"title":`, "one JSON object"},
		{"create_ticket", `{"name":"x"}`, "It takes: allowSimilar"},
		{"create_ticket", `{"title":"x","priority":"p1"}`, "urgent"},
		{"create_ticket", `{"title":"x","blockedBy":["SHOP-9"]}`, "Search or list"},
		{"create_ticket", `{"title":"x","board":"Web"}`, "The boards are: Shop"},
		{"update_ticket", `{"key":"SHOP-1","met":[1]}`, "has 0 criteria"},
		{"list_tickets", `{"cursor":"next"}`, "nextCursor"},
		{"apply_plan", `{"tickets":[{"title":"A","blockedBy":["b"]}]}`, `"b", which is neither`},
		{"apply_plan", `{"tickets":[{"ref":"a","title":"A","blockedBy":["b"]},{"ref":"b","title":"B","blockedBy":["a"]}]}`, `"b" → "a" → "b"`},
	} {
		if _, err := s.call(s.Agent(), c[0], c[1]); err == nil || fault.CodeOf(err) == fault.Internal || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s %s: %v", c[0], c[1], err)
		}
	}
	equal(t, s.todo(), "1")
	equal(t, must(s.call(s.Agent(), "create_ticket", `{"title":"Two","body":null}`))["key"], "SHOP-2")
}

func TestAnAgentMustSeeSimilarTicketsFirst(t *testing.T) {
	s := newShop(t)
	s.add("Retry failed payment webhooks", "Add login page", "Migrate orders, part 1", "修复登录页面的错误")
	for title, similar := range map[string]bool{
		"retry the failed payment webhook": true, "Retry failed payment webhooks automatically": true, "Add a login page": true, "修复登录页面错误": true,
		"Add logout page": false, "Migrate orders, part 2": false, "Payment webhooks dashboard": false, "!!!": false,
	} {
		if got := len(must(s.Similar(t.Context(), s.Shop.ID, title))) > 0; got != similar {
			t.Errorf("%q: similar is %v", title, got)
		}
	}
	_, err := s.call(s.Agent(), "create_ticket", `{"title":"Add the login page"}`)
	refused(t, err, fault.Conflict, `SHOP-2 "Add login page" (todo)`)
	_, err = s.call(s.Agent(), "apply_plan", `{"tickets":[{"title":"New"},{"title":"Add the login page"}]}`)
	refused(t, err, fault.Conflict, "allowSimilar")
	must(s.call(s.Agent(), "create_ticket", `{"title":"Add the login page","allowSimilar":true}`))
	must(s.call(s.Person, "create_ticket", `{"title":"Add the login page"}`))
}

func TestToolsWorkATicketFromClaimToDone(t *testing.T) {
	s := newShop(t)
	agent, rival := s.Agent(), s.Agent()
	rival.Author.Name = "Rival"
	must(s.call(agent, "create_board", `{"name":"Launch"}`))
	must(s.call(agent, "create_ticket", `{"title":"Work","criteria":["a","b"],"board":"launch","body":"<b>"}`))
	must(s.call(agent, "claim_ticket", `{"key":"SHOP-1"}`))
	must(s.call(agent, "claim_ticket", `{"key":"SHOP-1"}`))
	_, err := s.call(rival, "claim_ticket", `{"key":"SHOP-1"}`)
	refused(t, err, fault.Busy, "claimed by Agent")
	_, err = s.call(rival, "release_ticket", `{"key":"SHOP-1"}`)
	refused(t, err, fault.Refused, "Only they")
	must(s.call(agent, "release_ticket", `{"key":"SHOP-1"}`))
	must(s.call(rival, "claim_ticket", `{"key":"SHOP-1"}`))
	must(s.call(rival, "update_ticket", `{"key":"SHOP-1","met":[2]}`))
	must(s.call(rival, "update_ticket", `{"key":"SHOP-1","criteria":["b","c"],"status":"done"}`))
	must(s.call(s.Person, "add_comment", `{"key":"SHOP-1","body":"Thanks"}`))
	equal(t, s.get("SHOP-1").Criteria, []Criterion{{"b", true}, {"c", false}})

	got := must(s.call(agent, "get_ticket", `{"key":"shop-1"}`))
	equal(t, []any{got["claimedBy"], got["body"], got["comments"].([]any)[0].(map[string]any)["author"]}, []any{"Rival", "<b>", "the person"})
	equal(t, string(must(json.Marshal(must(s.call(agent, "list_tickets", `{"board":"Launch","status":"done"}`))))),
		`{"tickets":[{"key":"SHOP-1","status":"done","title":"Work","version":6}]}`)
	contains := string(must(json.Marshal(must(s.call(agent, "list_boards", ``)))))
	equal(t, strings.Contains(contains, `"done":1`), true)
	equal(t, must(s.Ledger.Undo(t.Context(), agent.RunID)).KeptKeys, []string{"SHOP-1", "Board"})
}
