package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"

	"downbeat/backend/fault"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// migrate runs under the open lock. The file's user_version mirrors goose's table so that the usual case costs one query.
func (s *Store) migrate(ctx context.Context) error {
	names, err := fs.Glob(migrationFiles, "migrations/*.sql")
	if err != nil {
		return err
	}
	latest, err := goose.NumericComponent(names[len(names)-1])
	if err != nil {
		return err
	}
	var current int64
	if err := s.reader.Raw("PRAGMA user_version").Scan(&current).Error; err != nil || current == latest {
		return err
	}
	if current > latest {
		return fault.New(fault.Refused, "the database %s was written by a newer Downbeat (format %d; this one reads up to %d). Update Downbeat", s.File(), current, latest)
	}
	if others := s.otherUsers(); len(others) > 0 {
		return fault.New(fault.Busy, "the database needs an upgrade, but is in use by %s. Quit that and try again", strings.Join(others, ", "))
	}
	if err := s.openWriter(); err != nil {
		return err
	}
	pool, err := s.writer.DB()
	if err != nil {
		return err
	}
	files, _ := fs.Sub(migrationFiles, "migrations")
	provider, err := goose.NewProvider(goose.DialectSQLite3, pool, files)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	return s.writer.Exec(fmt.Sprintf("PRAGMA user_version = %d", latest)).Error
}
