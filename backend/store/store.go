// Package store is the SQLite database that all of Downbeat's processes share, with no daemon between them.
package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/glebarez/sqlite"
	"github.com/gofrs/flock"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"downbeat/backend/clock"
	"downbeat/backend/fault"
)

const readerConnections = 4

// Store is one process's handle on the database.
type Store struct {
	Clock clock.Clock

	dir    string
	reader *gorm.DB
	user   *flock.Flock
	feed   feed

	// writeMu goes with writeLock, which does not exclude goroutines that share it.
	writeMu   sync.Mutex
	writeLock *flock.Flock
	// writer and signal are opened by the first write, so that a command that only reads starts sooner.
	writer *gorm.DB
	signal *os.File
	closed bool
}

// Open opens the database in dir, creating and migrating it as needed.
func Open(ctx context.Context, dir string, now clock.Clock) (*Store, error) {
	s := &Store{Clock: now, dir: dir}
	for _, folder := range []string{s.Path("locks", "users"), s.Path("signal")} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return nil, fault.New(fault.Refused, "cannot use the data folder: %w. Make it writable, or set DOWNBEAT_HOME to another", err)
		}
	}
	s.writeLock = flock.New(s.Path("locks", "write.lock"))

	// Processes that switch a new file to WAL or migrate it at the same moment fail one another.
	opening := flock.New(s.Path("locks", "open.lock"))
	if err := opening.Lock(); err != nil {
		return nil, fault.New(fault.Refused, "cannot use the data folder: %w. Make it writable, or set DOWNBEAT_HOME to another", err)
	}
	defer func() { _ = opening.Close() }()

	if err := s.open(ctx); err != nil {
		_ = s.Close()
		if fault.CodeOf(err) == fault.Internal {
			err = fmt.Errorf("cannot open the database %s: %w. The file was left as it is", s.File(), err)
		}
		return nil, err
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) (err error) {
	if s.reader, err = s.connect(readerConnections, "_pragma=query_only(1)"); err != nil {
		return err
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	return s.registerUser()
}

func (s *Store) connect(connections int, options string) (*gorm.DB, error) {
	file := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(s.File()), "/"),
		RawQuery: "_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=foreign_keys(1)&_time_format=sqlite&" + options,
	}
	db, err := gorm.Open(sqlite.Open(file.String()), &gorm.Config{
		Logger: logger.Discard, SkipDefaultTransaction: true, DisableAutomaticPing: true, NowFunc: s.Clock.Now,
	})
	if err != nil {
		return nil, err
	}
	pool, err := db.DB()
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return db, nil
}

// Path joins elements onto the data folder.
func (s *Store) Path(elements ...string) string {
	return filepath.Join(append([]string{s.dir}, elements...)...)
}

// File is the path of the database.
func (s *Store) File() string { return s.Path("downbeat.db") }

// Read returns a handle for single queries. It sees committed writes only.
func (s *Store) Read(ctx context.Context) *gorm.DB { return s.reader.WithContext(uninterrupted(ctx)) }

// View runs fn against one unchanging state of the database.
func (s *Store) View(ctx context.Context, fn func(db *gorm.DB) error) error {
	return s.Read(ctx).Transaction(fn)
}

// uninterrupted drops cancellation: queries are short, and the driver would start a goroutine to watch each one.
func uninterrupted(ctx context.Context) context.Context { return context.WithoutCancel(ctx) }

// Close ends subscriptions and releases the database.
func (s *Store) Close() error {
	s.feed.stop()
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	var errs []error
	for _, db := range []*gorm.DB{s.reader, s.writer} {
		if db != nil {
			pool, _ := db.DB()
			errs = append(errs, pool.Close())
		}
	}
	if s.signal != nil {
		errs = append(errs, s.signal.Close())
	}
	return errors.Join(append(errs, s.unregisterUser())...)
}
