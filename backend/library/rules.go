package library

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"path/filepath"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/textfile"
)

// MaxText is the size of the longest rules file or playbook.
const MaxText = 256 << 10

// Text is a file that can be edited both in the app and on disk.
type Text struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Digest names this version, and is empty for a file that does not exist. Saving takes it back.
	Digest string `json:"digest"`
}

// readText confines the file to root, unless that is empty.
func readText(root, path string) (Text, error) {
	file := Text{Path: path}
	var err error
	if root != "" {
		err = textfile.Inside(root, path)
	}
	if err == nil {
		file.Text, err = textfile.Read(path, MaxText)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	file.Text = textfile.UnixLines(file.Text)
	file.Digest = digest(file.Text)
	return file, err
}

// saveText refuses to overwrite a version that the person has not seen.
func (l *Library) saveText(root string, file Text) error {
	l.saving.Lock()
	defer l.saving.Unlock()
	current, err := readText(root, file.Path)
	switch {
	case err != nil:
		return err
	case current.Digest != file.Digest:
		return fault.New(fault.Stale, "%s has changed on disk since you opened it", file.Path)
	case len(file.Text) > MaxText:
		return fault.New(fault.Invalid, "this is over the limit of %d kB. Move the details to a document in Files", MaxText>>10)
	}
	return textfile.Write(file.Path, []byte(file.Text))
}

func rulesPath(project backlog.Project) string { return filepath.Join(projectDir(project), "rules.md") }

func readRules(project backlog.Project) (Text, error) {
	return readText(project.Folder, rulesPath(project))
}

// Rules returns a project's rules file.
func (l *Library) Rules(ctx context.Context, projectID int64) (Text, error) {
	project, err := l.Backlog.Project(ctx, projectID)
	if err != nil {
		return Text{}, err
	}
	return readRules(project)
}

// SaveRules replaces the version with this digest, or gives fault.Stale.
func (l *Library) SaveRules(ctx context.Context, projectID int64, text, replaces string) error {
	project, err := l.Backlog.Project(ctx, projectID)
	if err != nil || replaces == "" && strings.TrimSpace(text) == "" {
		return err
	}
	if err := l.saveText(project.Folder, Text{Path: rulesPath(project), Text: text, Digest: replaces}); err != nil {
		return err
	}
	l.noticeRules(ctx, project)
	return l.announce(ctx, FeedLibrary, projectID)
}

// hearRules reports whether the rules differ from when it was last asked.
func (l *Library) hearRules(project backlog.Project) bool {
	rules, _ := readRules(project)
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.rulesHeard[project.ID]
	l.rulesHeard[project.ID] = rules.Digest
	return before != rules.Digest
}

func (l *Library) noticeRules(ctx context.Context, project backlog.Project) {
	if !l.hearRules(project) {
		return
	}
	for _, hook := range l.RulesChanged {
		if err := fault.Guard(func() error { return hook(ctx, project) }); err != nil {
			slog.Error("a hook on changed rules failed", "error", err)
		}
	}
}
