// Package backlogtest sets up a real backlog for tests.
package backlogtest

import (
	"testing"

	"downbeat/backend/backlog"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
	"downbeat/backend/store/storetest"
	"downbeat/backend/tools"
)

// Fixture is an empty project, SHOP, in a database of its own.
type Fixture struct {
	*backlog.Backlog
	Store  *store.Store
	Ledger *ledger.Ledger
	Tools  *tools.Registry
	Shop   backlog.Project
	Person ledger.Actor
}

// New returns a fresh fixture.
func New(t testing.TB) *Fixture { return In(t, storetest.New(t)) }

// In returns a fixture on db, whose project is made unless it is already there.
func In(t testing.TB, db *store.Store) *Fixture {
	t.Helper()
	f := &Fixture{Store: db, Ledger: ledger.New(db), Tools: tools.NewRegistry()}
	f.Backlog = backlog.New(db, f.Ledger)
	f.RegisterTools(f.Tools)
	var err error
	if f.Shop, err = f.ProjectByPrefix(t.Context(), "SHOP"); err != nil {
		f.Shop, err = f.CreateProject(t.Context(), backlog.NewProject{Name: "Shop", Folder: t.TempDir()})
	}
	if err != nil {
		t.Fatal(err)
	}
	f.Person = ledger.Person(f.Shop.ID)
	return f
}

// Agent returns an agent in a new run.
func (f *Fixture) Agent() ledger.Actor { return ledger.Agent(f.Shop.ID, "Agent", ledger.NewID()) }
