package delivery

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"downbeat/backend/fault"
	"downbeat/backend/git"
)

// Limits on what one call returns.
const (
	FilesPerPage = 1000
	LinesPerPage = 1000
	// foldPast is the number of changed lines past which a file starts folded.
	foldPast = 1500
)

// Diff is what an attempt has changed, committed or not.
type Diff struct {
	Attempt Attempt `json:"attempt"`
	// Range pins this state of the work: pass it on to read files and lines, and its To to Merge.
	Range git.Range `json:"range"`
	// Files is the first page of FileCount files. Added and Deleted count lines in all of them.
	Files     []File `json:"files"`
	FileCount int    `json:"fileCount"`
	Added     int    `json:"added"`
	Deleted   int    `json:"deleted"`
	// Skipped is uncommitted work that cannot be shown, and that stops a merge.
	Skipped []git.Skipped `json:"skipped"`
	// Landed says that this is what was merged, and that nothing has changed since.
	Landed bool `json:"landed"`
}

// File is one changed file.
type File struct {
	git.Change
	// Fold is the reason not to show its lines until asked, if there is one.
	Fold string `json:"fold,omitempty" ts_type:"'binary'|'generated'|'huge'"`
	// Configures marks a file that decides what Downbeat or agents run, which deserves a careful look.
	Configures bool `json:"configures,omitempty"`
}

// LinesRequest names a page of one file's diff.
type LinesRequest struct {
	BoardID int64     `json:"boardId"`
	Range   git.Range `json:"range"`
	Path    string    `json:"path"`
	OldPath string    `json:"oldPath,omitempty"`
	Offset  int       `json:"offset"`
}

// Lines is a page of one file's diff. Next is the offset of the following page, or 0 at the end.
type Lines struct {
	Lines []git.Line `json:"lines"`
	Next  int        `json:"next"`
}

// Diff compares an attempt's work with the default branch as it was where the work left it.
func (d *Delivery) Diff(ctx context.Context, target Target) (Diff, error) {
	attempt, err := d.attempt(ctx, target)
	diff := Diff{Attempt: attempt, Files: []File{}, Skipped: []git.Skipped{}}
	if err != nil || attempt.Place == InFiles || attempt.Stage == unmade {
		return diff, err
	}
	board, err := d.repoBoard(ctx, attempt.BoardID)
	if err != nil {
		return diff, err
	}
	repo := d.Git.At(board.Repo)
	work, err := d.workOf(ctx, attempt, repo)
	if err != nil {
		return diff, err
	}
	diff.Range, diff.Skipped = git.Range{From: work.base, To: work.Tree}, append(diff.Skipped, work.Skipped...)
	if diff.Landed = attempt.LandedTo != "" && !work.changed; diff.Landed {
		diff.Range = git.Range{From: attempt.LandedFrom, To: attempt.LandedTo}
	}
	changes, err := repo.Changes(ctx, diff.Range)
	if err != nil {
		return diff, err
	}
	diff.FileCount = len(changes)
	for _, change := range changes {
		diff.Added, diff.Deleted = diff.Added+change.Added, diff.Deleted+change.Deleted
	}
	diff.Files, err = d.describe(ctx, repo, changes, 0)
	return diff, err
}

// work is the present state of an attempt.
type work struct {
	git.Snapshot
	base    string
	changed bool
}

func (d *Delivery) workOf(ctx context.Context, attempt Attempt, repo git.Repo) (w work, err error) {
	inCheckout := attempt.Place == InCheckout
	switch {
	case inCheckout && attempt.LandedTo != "":
		// What the checkout holds after the work was accepted is the person's own.
		return w, nil
	case attempt.hasWorktree():
		w.Snapshot, err = d.Git.At(attempt.Dir).Snapshot(ctx)
	default:
		if w.Commit, err = repo.Tip(ctx, attempt.Branch); err != nil || w.Commit == "" && attempt.LandedTo != "" {
			return w, err
		}
		if w.Commit == "" {
			return w, fault.New(fault.NotFound, "the worktree and the branch %s are both gone. Start %s over", attempt.Branch, attempt.Key)
		}
		w.Tree, err = repo.Tree(ctx, w.Commit)
	}
	if w.base = attempt.Base; err == nil && !inCheckout {
		w.base, err = repo.ForkPoint(ctx, attempt.trunk(), w.Commit)
	}
	if err != nil {
		return w, err
	}
	baseTree, err := repo.Tree(ctx, w.base)
	w.changed = baseTree != w.Tree || len(w.Skipped) > 0 && !inCheckout
	return w, err
}

// Files returns a further page of a Diff's files.
func (d *Delivery) Files(ctx context.Context, boardID int64, span git.Range, offset int) ([]File, error) {
	board, err := d.repoBoard(ctx, boardID)
	if err != nil {
		return nil, err
	}
	repo := d.Git.At(board.Repo)
	changes, err := repo.Changes(ctx, span)
	if err != nil {
		return nil, err
	}
	return d.describe(ctx, repo, changes, offset)
}

// describe asks the person's checkout what is generated, so that a change cannot fold itself out of sight.
func (d *Delivery) describe(ctx context.Context, repo git.Repo, changes []git.Change, offset int) ([]File, error) {
	changes = changes[min(max(offset, 0), len(changes)):]
	changes = changes[:min(len(changes), FilesPerPage)]
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	marked, err := repo.Generated(ctx, paths)
	files := make([]File, len(changes))
	for i, change := range changes {
		files[i] = File{Change: change, Configures: d.configures(change.Path) || d.configures(change.OldPath)}
		generated, stated := marked[change.Path]
		switch {
		case change.Binary:
			files[i].Fold = "binary"
		case generated || !stated && usuallyGenerated(path.Base(change.Path)):
			files[i].Fold = "generated"
		case change.Added+change.Deleted > foldPast:
			files[i].Fold = "huge"
		}
	}
	return files, err
}

func usuallyGenerated(name string) bool {
	return name == "go.sum" || slices.ContainsFunc([]string{".lock", "-lock.json", "-lock.yaml", ".min.js", ".min.css", ".js.map", ".pb.go"},
		func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// Lines returns a page of one file's diff.
func (d *Delivery) Lines(ctx context.Context, request LinesRequest) (Lines, error) {
	board, err := d.repoBoard(ctx, request.BoardID)
	if err != nil {
		return Lines{}, err
	}
	file := git.Change{Path: request.Path, OldPath: request.OldPath}
	lines, more, err := d.Git.At(board.Repo).Lines(ctx, request.Range, file, request.Offset, LinesPerPage)
	if !more {
		return Lines{Lines: lines}, err
	}
	return Lines{Lines: lines, Next: request.Offset + len(lines)}, err
}

// WritePatch writes a whole Diff as git would.
func (d *Delivery) WritePatch(ctx context.Context, diff Diff, out io.Writer) error {
	if diff.FileCount == 0 {
		return nil
	}
	board, err := d.repoBoard(ctx, diff.Attempt.BoardID)
	if err != nil {
		return err
	}
	return d.Git.At(board.Repo).WritePatch(ctx, diff.Range, out)
}
