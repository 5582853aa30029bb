package backlog_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	. "downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/ledger"
)

// The property tests are seeded and quick; -rapid.seed and -rapid.checks search further.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "7")
	_ = flag.Set("rapid.checks", "30")
	os.Exit(m.Run())
}

func TestUndoRevertsAPlanButKeepsThePersonsEdit(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	s.add("Old")
	agent := s.Agent()
	must(s.call(agent, "apply_plan", `{"epic":{"title":"Epic"},"tickets":[{"ref":"a","title":"Alpha"},{"title":"Beta","blockedBy":["a"]}]}`))
	must(s.call(agent, "update_ticket", `{"key":"SHOP-1","priority":"high","parent":"SHOP-2"}`))
	s.edit("SHOP-4", Patch{Title: new("Mine")})

	undone := must(s.Ledger.Undo(ctx, agent.RunID))
	equal(t, []any{undone.Reverted, undone.Kept, undone.KeptKeys, s.todo()}, []any{3, 1, []string{"SHOP-4"}, "1 4"})
	equal(t, []any{s.get("SHOP-4").Title, s.get("SHOP-4").Parent, s.get("SHOP-1").Priority}, []any{"Mine", "", PriorityNone})
	_, err := s.Ledger.Undo(ctx, agent.RunID)
	refused(t, err, fault.Stale, "undo run "+undone.RunID)

	must(s.Ledger.Undo(ctx, undone.RunID))
	equal(t, []any{s.todo(), s.get("SHOP-4").BlockedBy, s.get("SHOP-2").Children, must(s.Ledger.Run(ctx, agent.RunID)).UndoneBy}, []any{"1 2 3 4", []string{"SHOP-3"}, 3, ""})
	equal(t, must(s.Ledger.Undo(ctx, agent.RunID)).Reverted, 3)
}

func TestUndoTakesTicketsOutOfSearchAndRedoPutsThemBack(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	agent := s.Agent()
	must(s.call(agent, "apply_plan", `{"tickets":[{"title":"Red kite"},{"title":"Blue","body":"kite"},{"title":"Green kite"}]}`))
	s.edit("SHOP-3", Patch{Priority: new(PriorityLow)})
	found := func() []any {
		return []any{keys(must(s.Search(ctx, s.Shop.ID, "kite", 0))), must(s.Counts(ctx, s.Shop.ID, Filter{}))["todo"]}
	}
	undone := must(s.Ledger.Undo(ctx, agent.RunID))
	equal(t, found(), []any{"3", 1})
	must(s.Ledger.Undo(ctx, undone.RunID))
	equal(t, found(), []any{"3 1 2", 3})
}

func TestUndoKeepsWhatOthersBuiltOn(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	agent := s.Agent()
	for _, title := range []string{"Commented on", "Waited for", "Untouched"} {
		must(s.Create(ctx, agent, Draft{Title: title}))
	}
	must(s.call(s.Person, "add_comment", `{"key":"SHOP-1","body":"Mine"}`))
	must(s.Create(ctx, s.Person, Draft{Title: "Mine", BlockedBy: []string{"SHOP-2"}}))
	equal(t, must(s.Ledger.Undo(ctx, agent.RunID)).Kept, 2)
	equal(t, s.todo(), "1 2 4")

	// Putting the dependency back would close a loop.
	agent = s.Agent()
	equal(t, s.patch(agent, "SHOP-4", Patch{BlockedBy: &[]string{}}), nil)
	s.edit("SHOP-2", Patch{AddBlockers: []string{"SHOP-4"}})
	equal(t, must(s.Ledger.Undo(ctx, agent.RunID)), ledger.Undone{Kept: 1, KeptKeys: []string{"SHOP-4"}})
}

func TestThePersonStepsBackAndForthThroughTheirOwnEdits(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	s.add("A")
	s.edit("SHOP-1", Patch{Title: new("B")})
	equal(t, s.patch(s.Agent(), "SHOP-1", Patch{Body: new("The agent's")}), nil)
	s.edit("SHOP-1", Patch{Title: new("C")})
	undo, redo := s.Ledger.UndoOwn, s.Ledger.RedoOwn
	for i, want := range []string{"B", "A", "B", "C", "B"} {
		must([]func(context.Context, int64) (ledger.Undone, error){undo, undo, redo, redo, undo}[i](ctx, s.Shop.ID))
		equal(t, []string{s.get("SHOP-1").Title, s.get("SHOP-1").Body}, []string{want, "The agent's"})
	}
	s.edit("SHOP-1", Patch{Priority: new(PriorityLow)})
	_, err := redo(ctx, s.Shop.ID)
	refused(t, err, fault.NotFound, "no edit of yours to redo")

	history := must(s.History(ctx, 0, "SHOP-1", 0))
	must(s.Ledger.UndoChange(ctx, history[0].ID))
	equal(t, []any{s.get("SHOP-1").Priority, must(s.History(ctx, 0, "SHOP-1", 0))[1].Undone}, []any{PriorityNone, true})
	_, err = s.Ledger.UndoChange(ctx, history[len(history)-1].ID)
	refused(t, err, fault.Stale, "built on since")
}

// world is a random backlog, in a project of its own.
type world struct {
	shop
	rt      *rapid.T
	project Project
	tickets int
	runs    []string
}

func (s shop) randomWorlds(check func(w *world)) {
	projects := 0
	rapid.Check(s.t, func(rt *rapid.T) {
		projects++
		w := &world{shop: s, rt: rt, project: must(s.CreateProject(s.t.Context(), NewProject{Name: "P", Folder: fmt.Sprint("/", projects)}))}
		for range 3 {
			w.create(ledger.Person(w.project.ID))
		}
		check(w)
	})
}

func (w *world) create(actor ledger.Actor) {
	must(w.Create(w.t.Context(), actor, Draft{Title: "New"}))
	w.tickets++
}

func (w *world) key() string {
	return w.project.Key(rapid.Int64Range(1, int64(w.tickets)).Draw(w.rt, "ticket"))
}

func (w *world) actor() ledger.Actor {
	actor := rapid.SampledFrom([]ledger.Actor{ledger.Person(w.project.ID), ledger.Agent(w.project.ID, "A", ""), ledger.Agent(w.project.ID, "B", "")}).Draw(w.rt, "author")
	actor.RunID = ledger.NewID()
	w.runs = append(w.runs, actor.RunID)
	return actor
}

// act makes one random edit, which may be refused but must not break.
func (w *world) act(actor ledger.Actor) {
	word := rapid.SampledFrom([]string{"x", "y", "z"}).Draw(w.rt, "word")
	patches := []Patch{{Title: &word}, {AddLabels: []string{word}}, {Status: new(rapid.SampledFrom(Statuses()).Draw(w.rt, "status"))},
		{AddBlockers: []string{w.key()}}, {AddBlockers: []string{w.key()}}, {BlockedBy: &[]string{}}, {Parent: new(w.key())}, {Trashed: new(word == "x")}}
	var err error
	switch choice := rapid.IntRange(0, len(patches)+1).Draw(w.rt, "edit"); choice {
	case len(patches):
		w.create(actor)
	case len(patches) + 1:
		_, err = w.call(actor, "add_comment", fmt.Sprintf(`{"key":%q,"body":%q}`, w.key(), word))
	default:
		err = w.patch(actor, w.key(), patches[choice])
	}
	if fault.CodeOf(err) == fault.Internal {
		w.rt.Fatal(err)
	}
}

func (w *world) undo(run string) ledger.Undone {
	undone, err := w.Ledger.Undo(w.t.Context(), run)
	if fault.CodeOf(err) == fault.Internal {
		w.rt.Fatal(err)
	}
	return undone
}

// churn interleaves the edits of several runs with undos and redos.
func (w *world) churn() {
	actors := []ledger.Actor{w.actor(), w.actor(), w.actor()}
	for range rapid.IntRange(1, 14).Draw(w.rt, "steps") {
		if rapid.IntRange(0, 4).Draw(w.rt, "undo") > 0 {
			w.act(rapid.SampledFrom(actors).Draw(w.rt, "run"))
		} else if undone := w.undo(rapid.SampledFrom(w.runs).Draw(w.rt, "undone")); undone.RunID != "" {
			w.runs = append(w.runs, undone.RunID)
		}
	}
}

// state names every visible value, as in "P-1 title".
func (w *world) state() map[string]string {
	state := map[string]string{}
	for number := range int64(w.tickets) {
		detail := must(w.Detail(w.t.Context(), 0, w.project.Key(number+1)))
		t, comments := detail.Ticket, detail.Comments
		for name, value := range map[string]any{"title": t.Title, "labels": t.Labels, "status": t.Status, "parent": t.Parent, "trashed": t.Trashed} {
			state[t.Key+" "+name] = fmt.Sprint(value)
		}
		for _, blocker := range t.BlockedBy {
			state[t.Key+" waits for "+blocker] = "true"
		}
		for _, comment := range comments {
			state[fmt.Sprint(t.Key, " comment ", comment.ID)] = comment.Body
		}
	}
	return state
}

func TestUndoThenRedoRestoresTheSameState(t *testing.T) {
	newShop(t).randomWorlds(func(w *world) {
		w.churn()
		for _, run := range w.runs {
			before := w.state()
			if undone := w.undo(run); undone.RunID != "" {
				w.undo(undone.RunID)
			}
			if after := w.state(); !maps.Equal(before, after) {
				w.rt.Fatalf("before %v\nafter  %v", before, after)
			}
		}
	})
}

func TestUndoNeverRemovesALaterEdit(t *testing.T) {
	newShop(t).randomWorlds(func(w *world) {
		w.churn()
		earlier := slices.Clone(w.runs)
		later := w.actor()
		var edits [][2]string
		for range 3 {
			key, word := w.key(), rapid.SampledFrom([]string{"x", "y", "z"}).Draw(w.rt, "word")
			if blocker := w.key(); w.state()[key+" waits for "+blocker] == "" && w.patch(later, key, Patch{AddBlockers: []string{blocker}}) == nil {
				edits = append(edits, [2]string{key + " waits for " + blocker, "true"}, [2]string{key + " trashed", "false"})
			}
			if key = w.key(); w.state()[key+" title"] != word && w.patch(later, key, Patch{Title: &word}) == nil {
				edits = slices.DeleteFunc(edits, func(edit [2]string) bool { return edit[0] == key+" title" })
				edits = append(edits, [2]string{key + " title", word}, [2]string{key + " trashed", "false"})
			}
		}
		for _, run := range rapid.Permutation(earlier).Draw(w.rt, "order") {
			w.undo(run)
			state := w.state()
			for _, edit := range edits {
				if state[edit[0]] != edit[1] {
					w.rt.Fatalf("%s is %q, but the later edit made it %q", edit[0], state[edit[0]], edit[1])
				}
			}
		}
	})
}

func TestDependenciesAndParentsNeverLoop(t *testing.T) {
	newShop(t).randomWorlds(func(w *world) {
		w.churn()
		w.churn()
		for _, links := range []string{"SELECT ticket_id AS a, blocker_id AS b FROM dependencies", "SELECT id AS a, parent_id AS b FROM tickets"} {
			var loops int
			err := w.Store.Read(w.t.Context()).Raw(`WITH RECURSIVE link AS (`+links+`), path(a, b) AS (
				SELECT a, b FROM link WHERE a IN (SELECT id FROM tickets WHERE project_id = ?) UNION SELECT path.a, link.b FROM path JOIN link ON link.a = path.b)
				SELECT count(*) FROM path WHERE a = b`, w.project.ID).Scan(&loops).Error
			if err != nil || loops > 0 {
				w.rt.Fatal(links, loops, err)
			}
		}
	})
}
