package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Worktree is an entry in a repository's list of working trees. Branch is empty when HEAD is detached.
type Worktree struct {
	Dir    string
	Branch string
}

// Worktrees lists the repository's working trees, the main one first.
func (r Repo) Worktrees(ctx context.Context) ([]Worktree, error) {
	records, err := r.records(ctx, "worktree", "list", "--porcelain", "-z")
	var worktrees []Worktree
	for _, record := range records {
		switch label, value, _ := strings.Cut(record, " "); label {
		case "worktree":
			worktrees = append(worktrees, Worktree{Dir: filepath.Clean(value)})
		case "branch":
			worktrees[len(worktrees)-1].Branch = strings.TrimPrefix(value, "refs/heads/")
		}
	}
	return worktrees, err
}

// CreateBranch fails if the branch exists. The branch gets no upstream, so a plain push cannot reach the default one.
func (r Repo) CreateBranch(ctx context.Context, branch, commit string) error {
	return r.do(ctx, "branch", "--no-track", "--end-of-options", branch, commit)
}

// AddWorktree checks an existing branch out in dir, which must be missing or empty.
func (r Repo) AddWorktree(ctx context.Context, dir, branch string) error {
	return r.addWorktree(ctx, dir, "--", dir, branch)
}

// AddDetached checks a commit out in dir, on no branch.
func (r Repo) AddDetached(ctx context.Context, dir, commit string) error {
	return r.addWorktree(ctx, dir, "--detach", "--", dir, commit)
}

func (r Repo) addWorktree(ctx context.Context, dir string, args ...string) error {
	add := func() error { return r.do(ctx, append([]string{"worktree", "add", "--quiet"}, args...)...) }
	err := add()
	// Git remembers a worktree whose folder was deleted. Only that one is forgotten: `worktree prune` would also drop
	// the person's own worktrees on a drive that is not mounted.
	if entries, _ := os.ReadDir(dir); err != nil && len(entries) == 0 && ctx.Err() == nil && r.DiscardWorktree(ctx, dir) == nil {
		return add()
	}
	return err
}

// DiscardWorktree deletes a worktree with all that is in it. It is for those in which nobody has worked.
func (r Repo) DiscardWorktree(ctx context.Context, dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return r.do(ctx, "worktree", "remove", "--force", "--force", "--", dir)
}

// RepairWorktrees reconnects worktrees after the main checkout has moved.
func (r Repo) RepairWorktrees(ctx context.Context) error {
	return r.do(ctx, "worktree", "repair")
}

// MoveDetached makes a worktree in which nobody works match a commit.
func (r Repo) MoveDetached(ctx context.Context, commit string) error {
	return r.do(ctx, "checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach", commit, "--")
}

// MoveBranch points the checked-out branch at a commit, and refuses if that would lose an edit.
func (r Repo) MoveBranch(ctx context.Context, commit string) error {
	return r.do(ctx, "reset", "--quiet", "--keep", "--no-recurse-submodules", commit, "--")
}

// IgnoredFiles lists the ignored files that patterns, written as in .gitignore, pick out.
func (r Repo) IgnoredFiles(ctx context.Context, patterns []string) ([]string, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	args := []string{"ls-files", "-z", "--others", "--ignored"}
	for _, pattern := range patterns {
		args = append(args, "--exclude="+pattern)
	}
	matches, err := r.records(ctx, args...)
	if err != nil {
		return nil, err
	}
	return r.Ignored(ctx, slices.DeleteFunc(matches, isNestedRepository))
}

// Ignored returns those of paths that git ignores.
func (r Repo) Ignored(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	out, err := r.feed(ctx, joinRecords(paths), "check-ignore", "-z", "--stdin")
	if saidNo(err) {
		return nil, nil
	}
	return splitRecords(out), err
}

// isNestedRepository recognises the one kind of folder that ls-files lists in place of its files.
func isNestedRepository(listed string) bool { return strings.HasSuffix(listed, "/") }
