package library

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/ledger"
	"downbeat/backend/textfile"
)

// Limits on a project's Files.
const (
	MaxIndexed      = 5000
	MaxDocumentText = 4 << 20
	MaxDocument     = 50 << 20
)

// Document is one file in a project's Files.
type Document struct {
	// Path has forward slashes.
	Path     string    `json:"path"`
	Kind     string    `json:"kind" ts_type:"'markdown'|'image'|'other'"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified" ts_type:"string"`
}

// Index lists a project's Files by path, without hidden files and links.
type Index struct {
	Dir       string     `json:"dir"`
	Documents []Document `json:"documents"`
	// Cut says that there are more than MaxIndexed files and folders.
	Cut bool `json:"cut"`
	// Digest changes when a document is added, changed or removed.
	Digest string `json:"digest"`
}

func (l *Library) filesDir(project backlog.Project) string { return l.ownDir("files", project.Prefix) }

// imageType names the pictures that are safe to show. SVG can hold a script, so it is not one of them.
func imageType(name string) string {
	return map[string]string{".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp"}[strings.ToLower(path.Ext(name))]
}

func kindOf(name string) string {
	switch extension := strings.ToLower(path.Ext(name)); {
	case extension == ".md" || extension == ".markdown":
		return "markdown"
	case imageType(name) != "":
		return "image"
	}
	return "other"
}

// Files returns the index of a project's documents.
func (l *Library) Files(ctx context.Context, projectID int64) (Index, error) {
	project, err := l.Backlog.Project(ctx, projectID)
	if err != nil {
		return Index{}, err
	}
	return l.index(project), nil
}

func (l *Library) index(project backlog.Project) Index {
	index, seen := Index{Dir: l.filesDir(project), Documents: []Document{}}, 0
	var state strings.Builder
	// What cannot be read is left out, so that one bad folder does not hide the rest.
	_ = fs.WalkDir(os.DirFS(index.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return nil
		}
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if seen++; seen > MaxIndexed {
			index.Cut = true
			return fs.SkipAll
		}
		if stat, err := entry.Info(); err == nil && stat.Mode().IsRegular() {
			index.Documents = append(index.Documents, Document{name, kindOf(name), stat.Size(), stat.ModTime().UTC()})
			fmt.Fprintln(&state, name, stat.Size(), stat.ModTime().UnixNano())
		}
		return nil
	})
	index.Digest = digest(state.String())
	return index
}

// inFiles calls fn with a project's folder, which no path or link can then lead out of.
func (l *Library) inFiles(ctx context.Context, projectID int64, name string, fn func(root *os.Root, project backlog.Project) error) error {
	hidden := slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.HasPrefix(part, ".") })
	if !fs.ValidPath(name) || !filepath.IsLocal(name) || hidden || strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return fault.New(fault.Invalid, "%.200q is not a path inside Files. Give one such as specs/checkout.md, with no part that begins with a dot", name)
	}
	project, err := l.Backlog.Project(ctx, projectID)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(l.filesDir(project), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(l.filesDir(project))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err = fn(root, project); errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.NotFound, "there is no %s in Files. List them to see what is there", name)
	}
	return err
}

func readDocument(root *os.Root, name string, limit int64) (string, error) {
	stat, err := root.Stat(name)
	switch {
	case err != nil:
		return "", err
	case !stat.Mode().IsRegular():
		return "", fault.New(fault.Invalid, "%s is not a document", name)
	case stat.Size() > limit:
		return "", fault.New(fault.Invalid, "%s is over %d MB, too large to open here", name, limit>>20)
	}
	content, err := root.ReadFile(name)
	return string(content), err
}

// ReadDocument returns a document that is text.
func (l *Library) ReadDocument(ctx context.Context, projectID int64, name string) (file Text, err error) {
	err = l.inFiles(ctx, projectID, name, func(root *os.Root, _ backlog.Project) error {
		content, err := readDocument(root, name, MaxDocumentText)
		if err == nil {
			file.Path, file.Digest = name, digest(content)
			file.Text, err = textfile.Decode(name, strings.NewReader(content), MaxDocumentText)
		}
		return err
	})
	return file, err
}

// ReadImage returns a document that is a picture, and its media type.
func (l *Library) ReadImage(ctx context.Context, projectID int64, name string) (picture []byte, mediaType string, err error) {
	err = l.inFiles(ctx, projectID, name, func(root *os.Root, _ backlog.Project) error {
		if mediaType = imageType(name); mediaType == "" {
			return fault.New(fault.Invalid, "%s is not a picture", name)
		}
		content, err := readDocument(root, name, MaxDocument)
		picture = []byte(content)
		return err
	})
	return picture, mediaType, err
}

// WriteDocument makes a document, or replaces the version with this digest. It returns the new digest.
func (l *Library) WriteDocument(ctx context.Context, projectID int64, name string, content []byte, replaces string) (string, error) {
	if len(content) > MaxDocument {
		return "", fault.New(fault.Invalid, "%s is over %d MB. Copy it into the folder instead", name, MaxDocument>>20)
	}
	l.saving.Lock()
	defer l.saving.Unlock()
	err := l.inFiles(ctx, projectID, name, func(root *os.Root, project backlog.Project) error {
		current, err := readDocument(root, name, MaxDocument)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			err = root.MkdirAll(path.Dir(name), 0o700)
		case err != nil:
		case replaces == "":
			err = fault.New(fault.Conflict, "%s is already in Files. Choose another name, or read it and then replace that version", name)
		case replaces != digest(current):
			err = fault.New(fault.Stale, "%s has changed since it was read. Read it again, and make the change to that version", name)
		default:
			err = textfile.Write(l.retiredPath(project, name), []byte(current))
		}
		if err != nil {
			return err
		}
		draft := ".saving-" + ledger.NewID()
		file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		defer func() { _ = root.Remove(draft) }()
		_, err = file.Write(content)
		if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
			return err
		}
		return root.Rename(draft, name)
	})
	if err != nil {
		return "", err
	}
	return digest(string(content)), l.announce(ctx, FeedFiles, projectID)
}

// retiredPath is where a version goes that is replaced or removed, since undo does not cover documents.
func (l *Library) retiredPath(project backlog.Project, name string) string {
	return l.ownDir("earlier", project.Prefix, l.Store.Clock.Now().Format("2006-01-02 15.04.05.000000000"), name)
}

// RemoveDocument takes a document out of Files, and returns where it is kept instead.
func (l *Library) RemoveDocument(ctx context.Context, projectID int64, name string) (kept string, err error) {
	err = l.inFiles(ctx, projectID, name, func(root *os.Root, project backlog.Project) error {
		if _, err := root.Lstat(name); err != nil {
			return err
		}
		kept = l.retiredPath(project, name)
		if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
			return err
		}
		return os.Rename(filepath.Join(root.Name(), name), kept)
	})
	if err != nil {
		return "", err
	}
	return kept, l.announce(ctx, FeedFiles, projectID)
}
