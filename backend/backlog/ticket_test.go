package backlog_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/ledger"
)

func TestProjectsGetDistinctPrefixesAndAreFoundByFolder(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	inner := filepath.Join(s.Shop.Folder, "inner")
	second := must(s.CreateProject(ctx, NewProject{Name: "Shöpping list", Folder: inner, Repo: inner}))
	equal(t, second.Prefix, "SHOP2")
	equal(t, must(s.CreateProject(ctx, NewProject{Folder: filepath.Join(t.TempDir(), "商店")})).Prefix, "TASK")

	found, board, err := s.ProjectAt(ctx, filepath.Join(inner, "src"))
	equal(t, []any{found.ID, board, err}, []any{second.ID, second.Boards[0].ID, nil})
	found, _, _ = s.ProjectAt(ctx, inner+"-sibling")
	equal(t, found.ID, s.Shop.ID)
	_, _, err = s.ProjectAt(ctx, t.TempDir())
	refused(t, err, fault.NotFound, "downbeat init")
	_, err = s.CreateProject(ctx, NewProject{Folder: t.TempDir(), Prefix: "shop"})
	refused(t, err, fault.Conflict, "belongs to the project Shop")
	_, err = s.CreateProject(ctx, NewProject{Folder: t.TempDir(), Prefix: "A-B"})
	refused(t, err, fault.Invalid, "letters")

	equal(t, must(s.Create(ctx, ledger.Person(second.ID), Draft{Title: "Code"})).WorkType, WorkCoding)
	equal(t, must(s.Create(ctx, s.Person, Draft{Title: "Prose"})).WorkType, WorkGeneral)
	_, err = s.call(s.Agent(), "get_ticket", `{"key":"SHOP2-1"}`)
	refused(t, err, fault.NotFound, "in this project")
}

func TestTicketsAreTidiedAndChecked(t *testing.T) {
	s := newShop(t)
	ticket := must(s.Create(t.Context(), s.Person, Draft{Title: " Two\nlines\x1b ", Status: "In Progress", Labels: []string{"bug", "BUG", " "}}))
	equal(t, []any{ticket.Key, ticket.Title, ticket.Status, ticket.Labels, ticket.Version}, []any{"SHOP-1", "Two lines", StatusInProgress, []string{"bug"}, int64(1)})

	refused(t, s.patch(s.Person, "shop-1", Patch{Title: new(" ")}), fault.Invalid, "cannot be empty")
	refused(t, s.patch(s.Person, "SHOP-1", Patch{Body: new(strings.Repeat("x", MaxBody+1))}), fault.Invalid, "1 MB")
	refused(t, s.patch(s.Person, "SHOP-1", Patch{Priority: new(Priority("asap"))}), fault.Invalid, "none, low, medium, high, urgent")
	refused(t, s.patch(s.Person, "42", Patch{}), fault.Invalid, "not a ticket key")
	equal(t, s.get("SHOP-1"), ticket)
}

func TestAStaleWriteIsRefused(t *testing.T) {
	s := newShop(t)
	s.add("One")
	equal(t, s.edit("SHOP-1", Patch{BaseVersion: 1, Title: new("Mine")}).Version, int64(2))
	refused(t, s.patch(s.Agent(), "SHOP-1", Patch{BaseVersion: 1, Title: new("Theirs")}), fault.Stale, "now at version 2")
	equal(t, s.edit("SHOP-1", Patch{Title: new("Mine")}).Version, int64(2))
}

func TestLimitsOnAgents(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	s.add("Locked", "On a branch", "Trashed")
	s.edit("SHOP-1", Patch{Locked: new(true)})
	for tool, args := range map[string]string{
		"update_ticket": `,"title":"x"`, "delete_ticket": "", "claim_ticket": "", "add_comment": `,"body":"x"`, "add_dependency": `,"blockedBy":"SHOP-2"`,
	} {
		_, err := s.call(s.Agent(), tool, `{"key":"SHOP-1"`+args+`}`)
		refused(t, err, fault.Refused, "has locked SHOP-1")
	}
	equal(t, s.Edit(ctx, s.Person, func(e *Editor) error { return e.SetWorkplace("SHOP-2", "shop-2", "") }), nil)
	refused(t, s.patch(s.Agent(), "SHOP-2", Patch{Status: new(StatusDone)}), fault.Refused, "when its branch is merged")

	must(s.call(s.Agent(), "delete_ticket", `{"key":"SHOP-3"}`))
	purge := func(e *Editor) error { return e.Purge("SHOP-3") }
	refused(t, s.Edit(ctx, s.Agent(), purge), fault.Refused, "only the person")
	equal(t, s.list(Filter{Trashed: true}), "3")
	equal(t, s.Edit(ctx, s.Person, purge), nil)
	equal(t, must(s.Create(ctx, s.Person, Draft{Title: "Next"})).Key, "SHOP-4")
}

func TestDependenciesDecideWhatIsReady(t *testing.T) {
	s := newShop(t)
	s.add("A", "B", "C")
	s.edit("SHOP-2", Patch{AddBlockers: []string{"SHOP-1"}})
	s.edit("SHOP-3", Patch{BlockedBy: &[]string{"shop-2"}})
	equal(t, s.list(Filter{Ready: true}), "1")
	refused(t, s.patch(s.Person, "SHOP-1", Patch{AddBlockers: []string{"SHOP-3"}}), fault.Conflict, "SHOP-1 → SHOP-3 → SHOP-2 → SHOP-1")
	refused(t, s.patch(s.Person, "SHOP-1", Patch{AddBlockers: []string{"SHOP-1"}}), fault.Invalid, "itself")

	s.edit("SHOP-1", Patch{Status: new(StatusCancelled)})
	equal(t, s.list(Filter{Ready: true}), "2")
	equal(t, s.list(Filter{Waiting: true}), "3")
	equal(t, [][]string{s.get("SHOP-2").BlockedBy, s.get("SHOP-2").WaitingOn}, [][]string{{"SHOP-1"}, {}})
	s.edit("SHOP-2", Patch{Trashed: new(true)})
	equal(t, s.list(Filter{Ready: true}), "3")
	s.edit("SHOP-2", Patch{Trashed: new(false)})
	equal(t, s.get("SHOP-3").WaitingOn, []string{"SHOP-2"})
	equal(t, s.edit("SHOP-3", Patch{BlockedBy: &[]string{}}).BlockedBy, []string{})
}

func TestAnEpicShowsProgressAndLayers(t *testing.T) {
	s := newShop(t)
	s.add("Outside")
	must(s.call(s.Agent(), "apply_plan", `{"epic":{"title":"Epic"},"tickets":[
		{"ref":"ui","title":"Form","blockedBy":["api","SHOP-1"]},{"ref":"api","title":"Endpoint"},{"title":"Docs","blockedBy":["ui"]}]}`))
	s.edit("SHOP-4", Patch{Status: new(StatusDone)})
	epic := s.get("SHOP-2")
	equal(t, []any{epic.Kind, epic.Children, epic.ChildrenDone}, []any{KindEpic, 3, 1})
	layers := must(s.Graph(t.Context(), 0, "SHOP-2")).Layers
	equal(t, []string{keys(layers[0]), keys(layers[1]), keys(layers[2])}, []string{"1 4", "3", "5"})
	detail := must(s.Detail(t.Context(), 0, "SHOP-3"))
	equal(t, []string{keys(detail.Parent), keys(detail.Blockers), keys(detail.Dependents)}, []string{"2", "1 4", "5"})
	refused(t, s.patch(s.Person, "SHOP-2", Patch{Parent: new("SHOP-3")}), fault.Invalid, "its own children")
}

func TestManualOrderSurvivesEndlessSplitting(t *testing.T) {
	s := newShop(t)
	s.add("1", "2", "3", "4")
	s.edit("SHOP-4", Patch{Place: &Place{Top: true}})
	s.edit("SHOP-1", Patch{Place: &Place{After: "SHOP-3"}})
	equal(t, s.todo(), "4 2 3 1")
	for range 40 {
		s.edit("SHOP-3", Patch{Place: &Place{Before: "SHOP-2"}})
		equal(t, s.todo(), "4 3 2 1")
		s.edit("SHOP-2", Patch{Place: &Place{After: "SHOP-4"}})
		equal(t, s.todo(), "4 2 3 1")
	}
	for range 40 {
		s.edit("SHOP-2", Patch{Place: &Place{Before: "SHOP-1"}})
		s.edit("SHOP-3", Patch{Place: &Place{Before: "SHOP-1"}})
		equal(t, s.todo(), "4 2 3 1")
	}
	equal(t, s.UpdateMany(t.Context(), s.Person, []string{"SHOP-1", "SHOP-3"}, Patch{Place: &Place{Top: true}}), nil)
	equal(t, s.todo(), "1 3 4 2")
}

func TestPagesCountsAndFiltersAgree(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	for i := 1; i <= 7; i++ {
		must(s.Create(ctx, s.Person, Draft{Title: fmt.Sprint("Ticket ", i), Labels: [][]string{{"a", "b"}, {"Bug"}}[i%2], Priority: Priorities()[i%3]}))
	}
	s.edit("SHOP-7", Patch{Status: new(StatusDone), RemoveLabels: []string{"bug"}})
	s.edit("SHOP-6", Patch{Trashed: new(true)})
	board := s.Shop.Boards[0].ID
	for want, filter := range map[string]Filter{
		"7 5 4 3 2 1": {BoardID: board}, "1 2 3 4 5": {Statuses: []Status{"todo"}}, "5 3 1": {Labels: []string{"bug"}},
		"7 4 1": {Priorities: []Priority{"low"}}, "": {Labels: []string{","}}, "3": {Text: "tick 3"}, "2": {Text: "SHOP-2"},
	} {
		var all []Summary
		for query := (Query{ProjectID: s.Shop.ID, Filter: filter, Limit: 2}); ; {
			page := must(s.List(ctx, query))
			if all, query.Cursor = append(all, page.Tickets...), page.NextCursor; query.Cursor == "" {
				break
			}
		}
		counts := must(s.Counts(ctx, s.Shop.ID, filter))
		equal(t, []any{keys(all), counts["todo"] + counts["done"]}, []any{want, len(all)})
	}
	equal(t, must(s.Labels(ctx, s.Shop.ID)), []string{"Bug", "a", "b"})

	view := must(s.SaveView(ctx, View{ProjectID: s.Shop.ID, Name: "Bugs", Filter: Filter{Labels: []string{"Bug"}}}))
	equal(t, must(s.Views(ctx, s.Shop.ID)), []View{view})
}

func TestAFilterOnACommonWordCountsEveryMatch(t *testing.T) {
	s := newShop(t)
	records := make([]Record, 1500)
	for i := range records {
		records[i] = Record{Number: int64(i + 1), Title: []string{"Common", "Common", "Common", "Rare"}[i%4], Position: float64(i)}
		equal(t, records[i].Clean(), nil)
	}
	equal(t, s.Edit(t.Context(), s.Person, func(e *Editor) error { return e.Load(records, nil) }), nil)
	filter := Filter{BoardID: s.Shop.Boards[0].ID, Statuses: []Status{"todo"}, Text: "comm"}
	page := must(s.List(t.Context(), Query{ProjectID: s.Shop.ID, Filter: filter, Limit: 4}))
	equal(t, []any{keys(page.Tickets), must(s.Counts(t.Context(), s.Shop.ID, filter))["todo"]}, []any{"1 2 3 5", 1125})
}

func TestSearch(t *testing.T) {
	s := newShop(t)
	s.add("Café menu: résumé upload", "修复登录页面的错误", "로그인 페이지 오류", "foo-bar crashes on NEAR(x)", "Straße", "ログインページのバグ")
	must(s.Create(t.Context(), s.Person, Draft{Title: "Other", Body: "the cafeteria", Labels: []string{"kitchen"}}))
	search := func(text string) string { return keys(must(s.Search(t.Context(), s.Shop.ID, text, 0))) }
	for text, want := range map[string]string{
		"cafe": "1 7", "RESUME up": "1", "登录": "2", "录登": "", "페이지": "3", "ページ": "6", "foo-bar": "4", `"near(x`: "4", "strasse": "5",
		"shop-3": "3", "#3": "3", "3": "3", "OTHER-3": "", "kitch": "7", "* OR ^": "", "": "", "\x00": "",
	} {
		if got := search(text); got != want {
			t.Errorf("search %q found %q, want %q", text, got, want)
		}
	}
	s.edit("SHOP-1", Patch{Title: new("Renamed")})
	s.edit("SHOP-7", Patch{Trashed: new(true)})
	equal(t, []string{search("cafe"), search("renamed")}, []string{"", "1"})
}

func TestHistorySaysWhoChangedWhat(t *testing.T) {
	s := newShop(t)
	s.add("One", "Two")
	must(s.call(s.Agent(), "update_ticket", `{"key":"SHOP-1","status":"in_review","blockedBy":["SHOP-2"]}`))
	var lines []string
	for _, event := range must(s.History(t.Context(), 0, "SHOP-1", 0)) {
		lines = append(lines, event.Author.Name+" "+event.Text)
	}
	equal(t, lines, []string{"Agent made it wait for SHOP-2", "Agent changed the status from todo to in review", "You created it"})
}
