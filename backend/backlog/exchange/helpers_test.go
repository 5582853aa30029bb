package exchange_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"downbeat/backend/backlog"
	"downbeat/backend/backlog/backlogtest"
	"downbeat/backend/backlog/exchange"
	"downbeat/backend/proc"
)

func TestMain(m *testing.M) {
	proc.KeeperMain()
	m.Run()
}

type rig struct {
	*backlogtest.Fixture
	x *exchange.Exchange
	t testing.TB
}

func newRig(t testing.TB) rig {
	f := backlogtest.New(t)
	return rig{f, &exchange.Exchange{Store: f.Store, Backlog: f.Backlog}, t}
}

// must panics, which fails the test with the line that called it.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample(name string) string { return string(must(os.ReadFile("testdata/" + name))) }

func (r rig) target() exchange.Target { return exchange.Target{ProjectID: r.Shop.ID} }

func (r rig) load(batch *exchange.Batch, err error) (exchange.Summary, error) {
	if err != nil {
		return exchange.Summary{}, err
	}
	return r.x.Import(r.t.Context(), r.Person, batch, r.target(), nil)
}

func (r rig) text(name, text string) (exchange.Summary, error) {
	return r.load(exchange.ReadFrom(name, strings.NewReader(text)))
}

func (r rig) path(path string) exchange.Summary {
	return must(r.load(exchange.Read(r.t.Context(), path)))
}

func (r rig) get(key string) backlog.Ticket { return must(r.Get(r.t.Context(), r.Shop.ID, key)) }

func (r rig) export(format string) string {
	var out strings.Builder
	must(r.x.Export(r.t.Context(), r.Shop.ID, format, &out))
	return out.String()
}

// board describes each ticket that is not in the trash on a line, in key order.
func (r rig) board() string {
	var lines []string
	err := backlog.Dump(r.t.Context(), r.Store.Read(r.t.Context()), r.Shop.ID, func(t backlog.Record) error {
		line := fmt.Sprintf("%d %s: %s %s %s %v", t.Number, t.Title, t.Kind, t.Status, t.Priority, t.Labels)
		if t.Parent != 0 {
			line += fmt.Sprint(" under ", t.Parent)
		}
		if t.BlockedBy != nil {
			line += fmt.Sprint(" after ", t.BlockedBy)
		}
		for _, comment := range t.Comments {
			line += fmt.Sprintf(" <%s: %s>", comment.Author.Name, comment.Body)
		}
		if !t.Trashed {
			lines = append(lines, line)
		}
		return nil
	})
	return must(strings.Join(lines, "\n"), err)
}

func (r rig) wantBoard(lines ...string) {
	r.t.Helper()
	if got, want := r.board(), strings.Join(lines, "\n"); got != want {
		r.t.Fatalf("got\n%s\nwant\n%s", got, want)
	}
}

func (r rig) wantNotes(summary exchange.Summary, parts ...string) {
	r.t.Helper()
	notes := fmt.Sprint(summary.Notes)
	for _, part := range parts {
		if !strings.Contains(notes, part) {
			r.t.Errorf("%q is not reported in %s", part, notes)
		}
	}
	if len(summary.Notes) != len(parts) {
		r.t.Errorf("want %d notes, got %s", len(parts), notes)
	}
}

func (r rig) want(got, want any) {
	r.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.t.Errorf("got %q, want %q", fmt.Sprint(got), fmt.Sprint(want))
	}
}
