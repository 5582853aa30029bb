package exchange_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"downbeat/backend/backlog"
	"downbeat/backend/backlog/exchange"
	"downbeat/backend/fault"
	"downbeat/backend/ledger"
)

func (r rig) update(key string, patch backlog.Patch) {
	must(r.Update(r.t.Context(), r.Person, key, patch))
}

func TestAnImportIsPreviewedThenRepeatableWithoutDuplicates(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"jira.csv", "linear.csv", "sheet.csv", "github.json", "beads.jsonl"} {
		r := newRig(t)
		batch := must(exchange.Read(t.Context(), "testdata/"+name))
		preview := must(r.x.Preview(t.Context(), batch, r.target()))
		r.wantBoard()
		first := must(r.load(batch, nil))
		first.RunID = ""
		r.want(first, preview)

		r.update(first.Sample[0].Key, backlog.Patch{Title: new("Edited here")})
		r.update(first.Sample[1].Key, backlog.Patch{Trashed: new(true)})
		before := r.board()
		again := must(r.text("renamed copy", sample(name)))
		r.want([]any{name, again.Created, again.Skipped, again.RunID}, []any{name, 0, first.Created, ""})
		r.wantBoard(before)
	}
}

func TestSheetsThatBothCountFromOneDoNotCollide(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	must(r.text("a.csv", "ID,Title\n1,Paint\n"))
	must(r.text("b.csv", "ID,Title\n1,Sweep\n"))
	must(r.text("a.csv", "ID,Title,Blocked by\n1,Paint it blue,\n2,Dry,1\n"))
	must(r.text("c.csv", "Title\nCall\nCall\n"))
	must(r.text("c.csv", "Title\nWrite\nCall\nCall\n"))
	r.wantBoard("1 Paint: ticket todo none []", "2 Sweep: ticket todo none []", "3 Dry: ticket todo none [] after [1]",
		"4 Call: ticket todo none []", "5 Call: ticket todo none []", "6 Write: ticket todo none []")
}

func TestAnImportIsOneUndoAndCanThenBeDoneAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	run := r.path("testdata/linear.csv").RunID
	imported := r.board()
	undone := must(r.Ledger.Undo(t.Context(), run))
	r.wantBoard()
	must(r.Ledger.Undo(t.Context(), undone.RunID))
	r.wantBoard(imported)
	r.want(len(must(r.List(t.Context(), backlog.Query{ProjectID: r.Shop.ID, Filter: backlog.Filter{Text: "typos"}})).Tickets), 1)

	r.update("SHOP-3", backlog.Patch{Title: new("Mine now")})
	undone = must(r.Ledger.Undo(t.Context(), run))
	r.want([]int{undone.Reverted, undone.Kept}, "[2 1]")
	must(r.text("fixed.csv", strings.Replace(sample("linear.csv"), "Search", "Find", 1)))
	r.wantBoard(strings.NewReplacer("Search", "Find", "Typos", "Mine now").Replace(imported))
}

func TestTheKeyOfATicketDeletedForGoodIsNotUsedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.update(must(r.Create(t.Context(), r.Person, backlog.Draft{Title: "Gone"})).Key, backlog.Patch{Trashed: new(true)})
	must(0, r.Edit(t.Context(), r.Person, func(e *backlog.Editor) error { return e.Purge("SHOP-1") }))
	r.wantNotes(must(r.text("a.json", `[{"number":1,"title":"One"},{"number":2,"title":"Two"}]`)), "#1 is SHOP-3")
	r.want(must(r.Create(t.Context(), r.Person, backlog.Draft{Title: "Next"})).Key, "SHOP-4")
}

// chain is a file of tickets of which each waits for the next.
func chain(tickets int) string {
	var out strings.Builder
	out.WriteString("Issue key,Summary,Status,Labels,Description,Inward issue link (Blocks)\n")
	for i := 1; i <= tickets; i++ {
		fmt.Fprintf(&out, "A-%d,Ticket number %d of many,To Do,area%d,", i, i, i%20)
		for word := range 70 {
			fmt.Fprintf(&out, "word%d ", i*word%5000)
		}
		fmt.Fprintf(&out, ",A-%d\n", i+1)
	}
	return out.String()
}

func TestStoppingMidwayChangesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var told []int
	_, err := r.x.Import(ctx, r.Person, must(exchange.ReadFrom("many.csv", strings.NewReader("Title\n"+strings.Repeat("a\n", 2001)))), r.target(), func(done, total int) {
		told = append(told, done, total)
		stop()
	})
	if r.want(told, "[2000 2001]"); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	r.wantBoard()
}

func TestTooManyTicketsAreRefused(t *testing.T) {
	t.Parallel()
	if _, err := newRig(t).text("a.json", "["+strings.Repeat(`{"number":1,"title":"a","url":"x/y"},`, exchange.MaxTickets+1)); fault.CodeOf(err) != fault.Invalid || !strings.Contains(err.Error(), "250000 tickets") {
		t.Fatalf("got %v", err)
	}
}

func BenchmarkImport(b *testing.B) {
	for _, tickets := range []int{10_000, 100_000} {
		text := chain(tickets)
		b.Run(fmt.Sprint(tickets), func(b *testing.B) {
			for b.Loop() {
				must(newRig(b).text("many.csv", text))
			}
		})
	}
}

func BenchmarkUndoImport(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		r := newRig(b)
		run := must(r.text("many.csv", chain(10_000))).RunID
		b.StartTimer()
		must(r.Ledger.Undo(b.Context(), run))
	}
}

// awkwardText is what breaks spreadsheets, JSON and parsers, mixed with anything at all.
func awkwardText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.SampledFrom([]string{"=", "+1", "-", "@", "'", `"`, ",", ";", "\t", "\n", "\r\n", " ", "é", "咖", "<b>", "Title"}), rapid.StringN(0, 4, -1))
	return rapid.Map(rapid.SliceOfN(piece, 0, 5), func(pieces []string) string { return strings.Join(pieces, "") })
}

// fill makes a backlog by random edits, of which some are refused.
func (r rig) fill(t *rapid.T) {
	text, boards := awkwardText(), []int64{0}
	key := func(label string) string { return r.Shop.Key(rapid.Int64Range(1, 6).Draw(t, label)) }
	edits := []func(e *backlog.Editor) error{
		func(e *backlog.Editor) error {
			board, err := e.CreateBoard(text.Draw(t, "board"), "")
			boards = append(boards, board.ID)
			return err
		},
		func(e *backlog.Editor) error { _, err := e.Comment(key("on"), text.Draw(t, "comment")); return err },
		func(e *backlog.Editor) error {
			return e.Update(key("child"), backlog.Patch{Parent: new(key("parent"))})
		},
		func(e *backlog.Editor) error {
			return e.Update(key("waiter"), backlog.Patch{AddBlockers: []string{key("blocker")}})
		},
		func(e *backlog.Editor) error {
			return e.Update(key("moved"), backlog.Patch{Place: &backlog.Place{Top: true}, BoardID: new(rapid.SampledFrom(boards).Draw(t, "to"))})
		},
		func(e *backlog.Editor) error {
			return e.Update(key("flagged"), backlog.Patch{Trashed: new(rapid.Bool().Draw(t, "trashed")), Locked: new(rapid.Bool().Draw(t, "locked"))})
		},
	}
	for range 6 {
		_, _ = r.Create(r.t.Context(), r.Person, backlog.Draft{
			Title: text.Draw(t, "title") + "x", Body: text.Draw(t, "body"), Labels: rapid.SliceOfN(text, 0, 3).Draw(t, "labels"),
			Criteria: []backlog.Criterion{{Text: text.Draw(t, "criterion"), Done: rapid.Bool().Draw(t, "done")}},
			Status:   rapid.SampledFrom(backlog.Statuses()).Draw(t, "status"), Priority: rapid.SampledFrom(backlog.Priorities()).Draw(t, "priority"),
			Kind: rapid.SampledFrom(backlog.Kinds()).Draw(t, "kind"), WorkType: rapid.SampledFrom(backlog.WorkTypes()).Draw(t, "work"),
		})
	}
	for range 15 {
		actor := rapid.SampledFrom([]ledger.Actor{r.Person, r.Agent()}).Draw(t, "actor")
		_ = r.Edit(r.t.Context(), actor, edits[rapid.IntRange(0, len(edits)-1).Draw(t, "edit")])
	}
}

// sibling is another project in the same database, which is far quicker to make than a database.
func (r rig) sibling(prefix string) rig {
	fixture := *r.Fixture
	fixture.Shop = must(r.CreateProject(r.t.Context(), backlog.NewProject{Name: "Shop", Prefix: prefix, Folder: prefix}))
	fixture.Person = ledger.Person(fixture.Shop.ID)
	r.Fixture = &fixture
	return r
}

func (r rig) records() (records []string) {
	boards := must(r.Project(r.t.Context(), r.Shop.ID)).Boards
	must(0, backlog.Dump(r.t.Context(), r.Store.Read(r.t.Context()), r.Shop.ID, func(record backlog.Record) error {
		for i, board := range boards {
			if board.ID == record.BoardID {
				record.Source, record.BoardID = board.Name, int64(i)
				break
			}
		}
		for i, comment := range record.Comments {
			record.Comments[i] = backlog.Comment{Author: comment.Author, Body: comment.Body, CreatedAt: comment.CreatedAt.UTC()}
		}
		records = append(records, fmt.Sprintf("%+v", record))
		return nil
	}))
	return records
}

func TestExportThenImportIsLosslessAndNoCellIsAFormula(t *testing.T) {
	t.Parallel()
	shared, projects := newRig(t), 0
	rapid.Check(t, func(t *rapid.T) {
		project := func() rig {
			projects++
			return shared.sibling(fmt.Sprint("P", projects))
		}
		original, fromJSON, fromCSV := project(), project(), project()
		original.fill(t)
		exported, sheet := original.export("json"), original.export("csv")
		must(fromJSON.text("export.json", exported))
		if got, want := strings.Join(fromJSON.records(), "\n"), strings.Join(original.records(), "\n"); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
		if again := must(original.text("export.json", exported)); again.Created != 0 {
			t.Fatalf("importing a project into itself made %d tickets", again.Created)
		}

		rows := must(csv.NewReader(strings.NewReader(sheet)).ReadAll())
		for _, row := range rows {
			for _, cell := range row {
				if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
					t.Fatalf("the cell %q is a formula", cell)
				}
			}
		}
		if len(rows) == 1 || strings.Contains(sheet, "\x00") {
			return
		}
		for _, ticket := range must(fromCSV.text("export.csv", sheet)).Sample {
			_, number, _ := backlog.SplitKey(ticket.Key)
			if want := original.get(original.Shop.Key(number)); ticket.Title != want.Title || ticket.Status != want.Status || ticket.Priority != want.Priority {
				t.Fatalf("from CSV: got %+v, want %+v", ticket, want)
			}
		}
	})
}
