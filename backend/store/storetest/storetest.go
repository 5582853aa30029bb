// Package storetest opens real databases for tests.
package storetest

import (
	"testing"

	"downbeat/backend/clock"
	"downbeat/backend/store"
)

// New opens an empty database that is closed when the test ends.
func New(t testing.TB) *store.Store { return At(t, t.TempDir(), clock.System{}) }

// At opens the database in dir. A second call on the same folder stands for another process.
func At(t testing.TB, dir string, now clock.Clock) *store.Store {
	t.Helper()
	db, err := store.Open(t.Context(), dir, now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}
