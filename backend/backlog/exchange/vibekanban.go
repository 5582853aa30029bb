package exchange

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/adrg/xdg"
	"github.com/glebarez/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"downbeat/backend/fault"
)

// Found is a tracker on this machine that a project could import.
type Found struct {
	Format string `json:"format"`
	Path   string `json:"path"`
}

// Find looks in a project's folder and in the usual places. It reads no tickets.
func Find(folder string) []Found {
	found := []Found{}
	if dir := findBacklogMD(folder); dir != "" && dir != folder {
		found = append(found, Found{"Backlog.md", dir})
	}
	vibe := map[string]string{
		"darwin":  filepath.Join(xdg.DataHome, "ai.bloop.vibe-kanban"),
		"windows": filepath.Join(os.Getenv("APPDATA"), "bloop", "vibe-kanban", "data"),
	}[runtime.GOOS]
	if vibe == "" {
		vibe = filepath.Join(xdg.DataHome, "vibe-kanban")
	}
	for _, candidate := range []Found{
		{"Beads", filepath.Join(folder, ".beads", "issues.jsonl")},
		{"Vibe Kanban", filepath.Join(vibe, "db.v2.sqlite")},
		{"Vibe Kanban", filepath.Join(vibe, "db.sqlite")},
	} {
		if _, err := os.Stat(candidate.Path); err == nil && (len(found) == 0 || found[len(found)-1].Format != candidate.Format) {
			found = append(found, candidate)
		}
	}
	return found
}

func readVibeKanban(ctx context.Context, path string) (*Batch, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// Read-only alone would still create the log's files beside the database, unless they are there already.
	options := "mode=ro&immutable=1"
	if _, err := os.Stat(path + "-wal"); err == nil {
		options = "mode=ro&_pragma=busy_timeout(5000)"
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	db, err := gorm.Open(sqlite.Open(address.String()), &gorm.Config{Logger: logger.Discard})
	if err != nil {
		return nil, fault.New(fault.Invalid, "%s cannot be opened: %w", path, err)
	}
	if pool, err := db.DB(); err == nil {
		defer func() { _ = pool.Close() }()
	}
	db = db.WithContext(ctx)

	var columns []string
	if err := db.Raw("SELECT name FROM pragma_table_info('tasks')").Scan(&columns).Error; err != nil {
		return nil, fault.New(fault.Invalid, "%s cannot be read: %w", path, err)
	}
	// A subtask points at an attempt of its parent. Versions differ in what they call that.
	parent := "NULL"
	for _, column := range columns {
		if table := map[string]string{"parent_workspace_id": "workspaces", "parent_task_attempt": "task_attempts"}[column]; table != "" {
			parent = fmt.Sprintf("(SELECT task_id FROM %s WHERE id = t.%s)", table, column)
		}
	}
	var tasks []struct{ ID, Project, Title, Description, Status, Parent, Created, Updated string }
	err = db.Raw(`SELECT lower(hex(t.id)) AS id, p.name AS project, t.title, t.description, t.status, lower(hex(`+parent+`)) AS parent,
		t.created_at || '' AS created, t.updated_at || '' AS updated
		FROM tasks t JOIN projects p ON p.id = t.project_id ORDER BY t.created_at LIMIT ?`, MaxTickets+1).Scan(&tasks).Error
	if err != nil {
		return nil, fault.New(fault.Invalid, "%s is not a Vibe Kanban database that Downbeat can read: %w", path, err)
	}
	b := &Batch{name: filepath.Base(path), format: "Vibe Kanban"}
	for _, task := range tasks {
		it := &item{where: fmt.Sprintf("%s, task %.8s", b.name, task.ID), ids: []string{"", task.ID}, parent: task.Parent, part: task.Project}
		it.Source, it.Body = "vibe-kanban:"+task.ID, task.Description
		// People type a whole prompt as a title there, and cannot mend it any more.
		if it.Title = fmt.Sprintf("%.200s", strings.TrimSpace(task.Title)); it.Title != strings.TrimSpace(task.Title) {
			it.Body = strings.TrimSpace(task.Title + "\n\n" + task.Description)
		} else if it.Title == "" {
			it.Title = "Untitled"
		}
		it.CreatedAt, it.UpdatedAt = b.time(it, task.Created), b.time(it, task.Updated)
		b.setStatus(it, task.Status, "")
		if err := b.add(it); err != nil {
			return nil, err
		}
	}
	return b, nil
}
