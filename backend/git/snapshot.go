package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MaxSnapshotFile is the size past which an uncommitted file is left out of a snapshot.
const MaxSnapshotFile = 20 << 20

// Snapshot is a working tree as it was at one moment, committed or not, without its ignored files.
type Snapshot struct {
	Tree string
	// Commit holds Tree on top of HEAD. No ref points at it.
	Commit string
	// Skipped lists uncommitted work that Tree does not hold.
	Skipped []Skipped
}

// Skipped is a path that a snapshot leaves out, and why.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Snapshot records the working tree without touching it, its index or any ref. It works in the middle of a conflict.
func (r Repo) Snapshot(ctx context.Context) (Snapshot, error) {
	scratch, err := os.MkdirTemp("", "downbeat-index-")
	if err != nil {
		return Snapshot{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	staged, err := r.withIndexCopy(ctx, filepath.Join(scratch, "index"))
	if err != nil {
		return Snapshot{}, err
	}
	var snapshot Snapshot
	if snapshot.Skipped, err = staged.stageAll(ctx); err != nil {
		return Snapshot{}, err
	}
	inSubmodules, err := r.submoduleEdits(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	snapshot.Skipped = append(snapshot.Skipped, inSubmodules...)
	if snapshot.Tree, err = staged.line(ctx, "write-tree"); err != nil {
		return Snapshot{}, err
	}
	snapshot.Commit, err = r.commitTree(ctx, snapshot.Tree)
	return snapshot, err
}

// withIndexCopy starts from the real index, whose cached file times spare git from reading every file.
func (r Repo) withIndexCopy(ctx context.Context, path string) (Repo, error) {
	index, err := r.line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return Repo{}, err
	}
	copied := r.with("GIT_INDEX_FILE=" + path)
	stat, err := os.Stat(index)
	if errors.Is(err, fs.ErrNotExist) {
		return copied, nil
	}
	if err != nil {
		return Repo{}, err
	}
	content, err := os.ReadFile(index)
	if err != nil {
		return Repo{}, err
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		return Repo{}, err
	}
	// Git rereads files that are as new as the index; a later time would hide an edit made in that same instant.
	return copied, os.Chtimes(path, stat.ModTime(), stat.ModTime())
}

func (r Repo) stageAll(ctx context.Context) ([]Skipped, error) {
	changed, err := r.records(ctx, "ls-files", "-z", "--others", "--modified", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	var skipped []Skipped
	pathspecs := []string{"."}
	for _, path := range slices.Compact(changed) {
		var reason string
		if isNestedRepository(path) {
			reason = "a git repository of its own"
		} else if stat, err := os.Lstat(filepath.Join(r.Dir, path)); err == nil && stat.Size() > MaxSnapshotFile {
			reason = "over 20 MB and not committed"
		} else {
			continue
		}
		path = strings.TrimSuffix(path, "/")
		skipped = append(skipped, Skipped{Path: path, Reason: reason})
		pathspecs = append(pathspecs, ":(exclude,literal)"+path)
	}
	return skipped, r.stream(ctx, joinRecords(pathspecs), nil, "add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul")
}

// submoduleEdits finds uncommitted work inside submodules, which no commit of this repository can hold.
func (r Repo) submoduleEdits(ctx context.Context) ([]Skipped, error) {
	if _, err := os.Stat(filepath.Join(r.Dir, ".gitmodules")); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	records, err := r.records(ctx, "status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=untracked")
	var skipped []Skipped
	for _, record := range records {
		// The third field is "S<c><m><u>" for a submodule, with m set when its tracked files have changed.
		if fields := strings.SplitN(record, " ", 9); fields[0] == "1" && fields[2][0] == 'S' && fields[2][2] == 'M' {
			skipped = append(skipped, Skipped{Path: fields[8], Reason: "a submodule with uncommitted changes"})
		}
	}
	return skipped, err
}

// commitTree makes the commit that committing tree would make, but with no hooks, signature or need for an identity.
func (r Repo) commitTree(ctx context.Context, tree string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "Downbeat snapshot", tree}
	for _, name := range []string{"HEAD", "MERGE_HEAD"} {
		parent, err := r.Resolve(ctx, name)
		if err != nil {
			return "", err
		}
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return r.with("GIT_AUTHOR_NAME=Downbeat", "GIT_AUTHOR_EMAIL=downbeat@localhost",
		"GIT_COMMITTER_NAME=Downbeat", "GIT_COMMITTER_EMAIL=downbeat@localhost").line(ctx, args...)
}

// Unmerged lists the files that a merge or rebase in progress has left in conflict.
func (r Repo) Unmerged(ctx context.Context) ([]string, error) {
	return r.records(ctx, "diff", "-z", "--name-only", "--diff-filter=U")
}

// CommitAll commits every change, concluding a merge in progress, with the person's hooks, identity and signature.
func (r Repo) CommitAll(ctx context.Context, message string) error {
	if err := r.do(ctx, "add", "--all"); err != nil {
		return err
	}
	clean, err := r.test(ctx, "diff-index", "--quiet", "--cached", "HEAD", "--")
	if err != nil {
		return err
	}
	if merging, err := r.Resolve(ctx, "MERGE_HEAD"); err != nil || clean && merging == "" {
		return err
	}
	return r.commit(ctx, message)
}

func (r Repo) commit(ctx context.Context, message string) error {
	return r.stream(ctx, message, nil, "commit", "--quiet", "--cleanup=whitespace", "--file=-")
}
