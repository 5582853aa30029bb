// Package exchange brings tickets in from other trackers, and writes a project out.
package exchange

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/proc"
	"downbeat/backend/store"
	"downbeat/backend/textfile"
)

// Limits on one import.
const (
	MaxBytes   = 256 << 20
	MaxTickets = 250_000
)

// Exchange imports and exports the tickets of all projects.
type Exchange struct {
	Store      *store.Store
	Backlog    *backlog.Backlog
	Supervisor *proc.Supervisor
	// Env returns the environment in which to run gh.
	Env func(context.Context) []string
}

// Read parses a file or a folder, whose format it tells from the content. It changes nothing.
func Read(ctx context.Context, path string) (*Batch, error) {
	stat, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.NotFound, "there is no file or folder %s", path)
	} else if err != nil {
		return nil, err
	}
	if stat.IsDir() {
		return readFolder(ctx, path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, 16)
	if _, _ = file.ReadAt(start, 0); string(start) == "SQLite format 3\x00" {
		return readVibeKanban(ctx, path)
	}
	if bytes.HasPrefix(start, []byte("PK\x03\x04")) || bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")) {
		return nil, fault.New(fault.Invalid, "%s is a workbook or an archive. Save the sheet as CSV UTF-8, and import that", path)
	}
	return ReadFrom(filepath.Base(path), file)
}

// ReadFrom parses any of the formats that are one text. name is for messages.
func ReadFrom(name string, in io.Reader) (*Batch, error) {
	text, err := textfile.Decode(name, in, MaxBytes)
	if err != nil {
		return nil, err
	}
	batch := &Batch{name: name}
	switch start := strings.Join(strings.Fields(text[:min(len(text), 256)]), ""); {
	case strings.HasPrefix(start, "[{"), strings.HasPrefix(start, "[]"):
		err = batch.readGitHub(text)
	case strings.HasPrefix(start, "{"):
		err = batch.readObjects(text)
	default:
		err = batch.readCSV(text)
	}
	return batch, err
}

func readFolder(ctx context.Context, dir string) (*Batch, error) {
	if found := findBacklogMD(dir); found != "" {
		return readBacklogMD(ctx, found)
	}
	for _, name := range []string{".beads/issues.jsonl", "issues.jsonl", "db.v2.sqlite", "db.sqlite"} {
		if stat, err := os.Stat(filepath.Join(dir, name)); err == nil && !stat.IsDir() {
			return Read(ctx, filepath.Join(dir, name))
		}
	}
	return nil, fault.New(fault.Invalid, "%s holds no Backlog.md tasks, Beads issues or Vibe Kanban database. Choose such a folder, or a CSV or JSON file", dir)
}
