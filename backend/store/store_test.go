package store_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"downbeat/backend/clock"
	"downbeat/backend/store"
	"downbeat/backend/store/storetest"
)

func write(t *testing.T, db *store.Store, fn func(tx *store.Tx) error) {
	t.Helper()
	if err := db.Write(t.Context(), fn); err != nil {
		t.Fatal(err)
	}
}

func TestAnotherHandleHearsOfEveryCommitAndNoRollback(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data é #1?%20")
	writer, reader := storetest.At(t, dir, clock.System{}), storetest.At(t, dir, clock.System{})
	heard := make(chan store.Entry, 1000)
	if _, err := reader.Subscribe(func(entries []store.Entry) {
		for _, entry := range entries {
			heard <- entry
		}
	}); err != nil {
		t.Fatal(err)
	}
	for i := range 100 {
		_ = writer.Write(t.Context(), func(tx *store.Tx) error { return errors.Join(tx.SetSetting("rolled back", i), errors.New("no")) })
		write(t, writer, func(tx *store.Tx) error { return tx.SetSetting(fmt.Sprint(i), i+1) })
		select {
		case entry := <-heard:
			if value, _ := store.Setting[int](reader.Read(t.Context()), entry.ID); value != i+1 {
				t.Fatalf("write %d: heard %+v, and read %d", i, entry, value)
			}
		case <-time.After(30 * time.Second):
			t.Fatalf("write %d was not heard", i)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "downbeat.db")); err != nil {
		t.Fatal(err)
	}
}

func TestABulkWriteAddsABoundedNumberOfEntries(t *testing.T) {
	db := storetest.New(t)
	write(t, db, func(tx *store.Tx) error {
		for i := range 50_000 {
			tx.Touch("ticket", 1, fmt.Sprint(i))
		}
		return nil
	})
	var ids []string
	db.Read(t.Context()).Raw("SELECT id FROM feed ORDER BY seq").Scan(&ids)
	if len(ids) != 101 || ids[100] != "" {
		t.Fatalf("%d entries", len(ids))
	}
}

func refusesToOpen(t *testing.T, dir, says string) {
	t.Helper()
	if db, err := store.Open(t.Context(), dir, clock.System{}); err == nil {
		_ = db.Close()
		t.Fatal("it opened")
	} else if !strings.Contains(err.Error(), says) {
		t.Fatal(err)
	}
}

func TestFormatsAreGuarded(t *testing.T) {
	db := storetest.New(t)
	write(t, db, func(tx *store.Tx) error { return tx.Exec("PRAGMA user_version = 9999").Error })
	refusesToOpen(t, db.Path(), "newer Downbeat")
	write(t, db, func(tx *store.Tx) error { return tx.Exec("PRAGMA user_version = 1").Error })
	refusesToOpen(t, db.Path(), fmt.Sprintf("(process %d)", os.Getpid()))
	_ = db.Close()
	storetest.At(t, db.Path(), clock.System{})
}

func TestADamagedFileIsLeftAlone(t *testing.T) {
	dir, damaged := t.TempDir(), strings.Repeat("not a database ", 500)
	file := filepath.Join(dir, "downbeat.db")
	if err := os.WriteFile(file, []byte(damaged), 0o600); err != nil {
		t.Fatal(err)
	}
	refusesToOpen(t, dir, "left as it is")
	if after, _ := os.ReadFile(file); string(after) != damaged {
		t.Fatal("the file was changed")
	}
}
