package flows

import (
	"bytes"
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

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/textfile"
	"downbeat/backend/workflow"
)

const (
	// Folder holds a project's workflows, from the project's own folder.
	Folder   = ".downbeat/workflows"
	maxFiles = 200
	maxID    = 48
)

// definition is a workflow, or the reason that a file is not one.
type definition struct {
	id string
	// file is its path from the project's folder, and is empty for one that is built in.
	file, text string
	program    *workflow.Program
	err        error
	// literal ones are offered only where there is no model to do their job; hidden ones are started by Downbeat alone.
	literal, hidden bool
	// nests are the workflows that it runs.
	nests   []*definition
	loading bool
}

// catalog is a project's workflows as its files were at one moment. It does not change once built.
type catalog struct {
	project backlog.Project
	all     []*definition
	// files is what it was built from.
	files []definition
}

// catalog reads the files each time, so it is never stale, but compiles them only when one has changed.
func (f *Flows) catalog(ctx context.Context, projectID int64) (*catalog, error) {
	project, err := f.Backlog.Project(ctx, projectID)
	if err != nil {
		return nil, err
	}
	files := readFiles(project.Folder)
	f.mu.Lock()
	defer f.mu.Unlock()
	c := f.catalogs[projectID]
	if c == nil || !slices.EqualFunc(c.files, files, func(a, b definition) bool {
		return a.file == b.file && a.text == b.text && fmt.Sprint(a.err) == fmt.Sprint(b.err)
	}) {
		c = f.compile(projectID, files)
		f.catalogs[projectID] = c
	}
	return &catalog{project: project, all: c.all}, nil
}

// idOf returns a file's workflow, and whether it holds that workflow's tests.
func idOf(name string) (id string, tests, ok bool) {
	name = strings.ToLower(name)
	extension := path.Ext(name)
	id, tests = strings.CutSuffix(strings.TrimSuffix(name, extension), ".test")
	return id, tests, (extension == ".yaml" || extension == ".yml") && !strings.HasPrefix(name, ".")
}

func readFiles(projectFolder string) (files []definition) {
	entries, err := os.ReadDir(filepath.Join(projectFolder, Folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return []definition{{id: "workflows", file: Folder, err: err}}
	}
	for _, entry := range entries {
		id, tests, ok := idOf(entry.Name())
		if !ok || tests {
			continue
		}
		d := definition{id: id, file: Folder + "/" + entry.Name()}
		switch {
		case len(files) == maxFiles:
			d.err = fault.New(fault.Invalid, "%s: a project can have %d workflows, so this and those after it are left out", d.file, maxFiles)
			return append(files, d)
		case id == "" || len(id) > maxID || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "":
			d.err = fault.New(fault.Invalid, "%s: a workflow's file name can have %d letters (a to z), digits, - or _. Rename it", d.file, maxID)
		case slices.ContainsFunc(files, func(other definition) bool { return toolName(other.id) == toolName(id) }):
			d.id, d.err = entry.Name(), fault.New(fault.Invalid, "%s: another file already has the name %s. Rename or remove one", d.file, id)
		default:
			d.text, d.err = textfile.Read(filepath.Join(projectFolder, d.file), workflow.MaxFile)
		}
		files = append(files, d)
	}
	return files
}

func (f *Flows) compile(projectID int64, files []definition) *catalog {
	c := &catalog{files: files}
	for _, file := range files {
		c.all = append(c.all, &file)
	}
	// A project's file takes the place of a built-in workflow of the same name.
	for _, builtIn := range f.builtIn(projectID) {
		if !slices.ContainsFunc(files, func(file definition) bool { return toolName(file.id) == toolName(builtIn.id) }) {
			c.all = append(c.all, builtIn)
		}
	}
	for _, d := range c.all {
		f.load(c, d)
	}
	return c
}

func (f *Flows) load(c *catalog, d *definition) {
	if d.program != nil || d.err != nil {
		return
	}
	d.loading = true
	d.program, d.err = workflow.Parse(d.file, d.text, workflow.Library{
		HasTool: func(name string) bool { return f.Tools.Named(name) != nil },
		Workflow: func(id string) (*workflow.Program, error) {
			inner, err := c.find(id)
			if err != nil {
				return nil, err
			}
			if inner.loading {
				return nil, errors.New("it would end up running itself")
			}
			f.load(c, inner)
			d.nests = append(d.nests, inner)
			return inner.program, inner.err
		},
	})
	d.loading = false
}

func (c *catalog) find(id string) (*definition, error) {
	var known []string
	for _, d := range c.all {
		if d.id == strings.ToLower(id) {
			return d, nil
		}
		if !d.hidden {
			known = append(known, d.id)
		}
	}
	return nil, fault.New(fault.NotFound, "there is no workflow %.60q. There are: %s", id, strings.Join(known, ", "))
}

// board is the one whose repository the workflow files are in, or nil.
func (c *catalog) board() *backlog.Board {
	for _, board := range c.project.Boards {
		if board.Repo == c.project.Folder {
			return &board
		}
	}
	return nil
}

func (d *definition) runsCommands() bool {
	return d.program != nil && d.program.Uses(workflow.KindCommand)
}

// Scripts lists the workflow files in a board's repository that run commands, which the person must trust.
func (f *Flows) Scripts(ctx context.Context, board backlog.Board) (files []string) {
	c, err := f.catalog(ctx, board.ProjectID)
	if err != nil || c.project.Folder != board.Repo {
		return nil
	}
	for _, d := range c.all {
		if d.runsCommands() && d.file != "" {
			files = append(files, d.file)
		}
	}
	return files
}

// checkTrust vets the very text that was compiled. Outside a repository there is no trust, and each command asks instead.
func (f *Flows) checkTrust(ctx context.Context, c *catalog, d *definition) error {
	board := c.board()
	if board == nil || !d.runsCommands() {
		return nil
	}
	for _, inner := range d.nests {
		if err := f.checkTrust(ctx, c, inner); err != nil {
			return err
		}
	}
	// Reading dropped any byte order mark, which the trusted version still has.
	content, err := os.ReadFile(filepath.Join(c.project.Folder, d.file))
	if text, _ := textfile.Decode(d.file, bytes.NewReader(content), workflow.MaxFile); err != nil || text != d.text {
		return cmp.Or(err, fault.New(fault.Stale, "%s changed as it was being read. Try again", d.file))
	}
	if trusted, err := f.Trusts(ctx, board.ID, d.file, content); err != nil || trusted {
		return err
	}
	return fault.New(fault.Untrusted, "%s runs commands, and this version of it is not trusted. Review it in the project's settings, or with `downbeat trust`", d.file)
}

// runnable returns a workflow that has loaded and may run.
func (f *Flows) runnable(ctx context.Context, projectID int64, id string) (*catalog, *definition, error) {
	c, err := f.catalog(ctx, projectID)
	if err != nil {
		return nil, nil, err
	}
	d, err := c.find(id)
	if err != nil {
		return nil, nil, err
	}
	return c, d, cmp.Or(d.err, f.checkTrust(ctx, c, d))
}
