package store

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"gorm.io/gorm"
)

// Tx is a write transaction.
type Tx struct {
	*gorm.DB
	// Now is the time of everything written in the transaction.
	Now     time.Time
	touched touched
}

// Write runs fn in a transaction that is on disk when Write returns. fn must not call Write.
func (s *Store) Write(ctx context.Context, fn func(tx *Tx) error) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	if err := s.openWriter(); err != nil {
		return err
	}
	// SQLite's own busy timeout starves writers under load; a blocking file lock queues them.
	if err := s.writeLock.Lock(); err != nil {
		return err
	}
	defer func() { _ = s.writeLock.Unlock() }()

	err := s.writer.WithContext(uninterrupted(ctx)).Transaction(func(db *gorm.DB) error {
		tx := &Tx{DB: db, Now: s.Clock.Now()}
		if err := fn(tx); err != nil || len(tx.touched.entries) == 0 {
			return err
		}
		if err := tx.appendFeed(); err != nil {
			return err
		}
		// Signalled before the commit, so that dying between the two cannot hide a write from other processes.
		_, err := s.signal.WriteAt([]byte{1}, 0)
		return err
	})
	if err == nil {
		s.feed.wakeUp()
	}
	return err
}

// InsertMany inserts rows in statements of a size that costs least: binding slows as a statement's values grow.
func InsertMany[T any](db *gorm.DB, rows []T) error {
	for batch := range slices.Chunk(rows, 25) {
		if err := db.Create(&batch).Error; err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) openWriter() (err error) {
	if s.closed {
		return errors.New("the database is closed")
	}
	if s.signal == nil {
		if s.signal, err = os.OpenFile(s.Path("signal", "changed"), os.O_WRONLY|os.O_CREATE, 0o600); err != nil {
			return err
		}
	}
	if s.writer == nil {
		s.writer, err = s.connect(1, "_txlock=immediate&_pragma=synchronous(FULL)")
	}
	return err
}
