package git

import (
	"context"
	"slices"
	"strings"

	"downbeat/backend/fault"
)

// Method is how a branch joins the default branch.
type Method string

// The ways to land.
const (
	Squash Method = "squash"
	Merge  Method = "merge"
	Rebase Method = "rebase"
)

// ConflictError names the files in which two lines of work collide. Nothing was changed.
type ConflictError struct {
	Files []string
}

func (e *ConflictError) Error() string { return "conflicts in " + NameFiles(e.Files) }

// TrialMerge returns the tree that merging two commits would give, or a *ConflictError. It touches no working tree.
func (r Repo) TrialMerge(ctx context.Context, ours, theirs string) (string, error) {
	records, err := r.records(ctx, "merge-tree", "-z", "--write-tree", "--name-only", "--no-messages", ours, theirs)
	// A bad ref also exits with 1, but prints no tree.
	if saidNo(err) && len(records) > 0 {
		return "", &ConflictError{Files: records[1:]}
	}
	if err != nil {
		return "", err
	}
	return records[0], nil
}

// WithConflictMarkers lists the files to which a change adds the line that git opens a conflict with.
func (r Repo) WithConflictMarkers(ctx context.Context, span Range) ([]string, error) {
	changed, err := r.records(ctx, span.args("-z", "--name-only", "--diff-filter=d", "--pickaxe-regex", "-S^<<<<<<< HEAD")...)
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	// That also found the files from which the change removes one.
	args := []string{"grep", "-z", "--files-with-matches", "--no-color", "-e", "^<<<<<<< HEAD", span.To, "--"}
	for _, path := range changed[:min(len(changed), 100)] {
		args = append(args, literal(path))
	}
	files, err := r.records(ctx, args...)
	for i := range files {
		files[i] = strings.TrimPrefix(files[i], span.To+":")
	}
	if saidNo(err) {
		return nil, nil
	}
	return files, err
}

// Landing is work to put on top of a commit.
type Landing struct {
	Method Method
	Tip    string
	Onto   string
	// Message is that of the squash or merge commit.
	Message string
	// Scratch is a folder that Compose may make, and deletes.
	Scratch string
}

// Compose makes the commit that the default branch would move to, and moves no branch. It works in a scratch worktree
// because plumbing would skip the person's commit hooks and signature.
func (r Repo) Compose(ctx context.Context, landing Landing) (string, error) {
	discard := func() { _ = r.DiscardWorktree(context.WithoutCancel(ctx), landing.Scratch) }
	discard() // after a crash
	defer discard()
	start := landing.Onto
	if landing.Method == Rebase {
		start = landing.Tip
	}
	if err := r.AddDetached(ctx, landing.Scratch, start); err != nil {
		return "", err
	}
	scratch := r.git.At(landing.Scratch)
	if err := scratch.combine(ctx, landing); err != nil {
		if files, _ := scratch.Unmerged(ctx); len(files) > 0 {
			return "", &ConflictError{Files: files}
		}
		return "", err
	}
	return scratch.Resolve(ctx, "HEAD")
}

func (r Repo) combine(ctx context.Context, landing Landing) error {
	var err error
	switch landing.Method {
	case Rebase:
		return r.do(ctx, "rebase", "--quiet", "--no-autosquash", "--no-autostash", "--no-update-refs", landing.Onto)
	case Squash:
		err = r.do(ctx, "merge", "--quiet", "--squash", "--ff", landing.Tip)
	case Merge:
		err = r.do(ctx, "merge", "--quiet", "--no-ff", "--no-commit", landing.Tip)
	default:
		err = fault.New(fault.Invalid, "%q is not a way to merge. Use squash, merge or rebase", landing.Method)
	}
	if err != nil {
		return err
	}
	return r.commit(ctx, landing.Message)
}

// Advance fast-forwards a branch to a commit. Where the branch is checked out its files follow, keeping every
// uncommitted edit; an edit to a file that would change stops it, with nothing changed.
func (r Repo) Advance(ctx context.Context, branch, commit string) error {
	worktrees, err := r.Worktrees(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(worktrees, func(w Worktree) bool { return w.Branch == branch })
	if at < 0 {
		// Unlike update-ref, fetch refuses a branch that has moved on or is being rebased.
		return r.do(ctx, "fetch", "--no-write-fetch-head", "--no-recurse-submodules", "--no-tags", ".", commit+":"+branchRef(branch))
	}
	checkout := r
	// Git lists a submodule's main checkout under the name of its git folder.
	if current, _ := r.Branch(ctx); current != branch {
		checkout = r.git.At(worktrees[at].Dir)
	}
	if err := checkout.refuseOverlap(ctx, commit); err != nil {
		return err
	}
	// Once files start to change, stopping would leave the checkout half updated.
	return checkout.do(context.WithoutCancel(ctx), "merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", commit)
}

// refuseOverlap also catches what git lets through: it would bring back a file that the person deleted.
func (r Repo) refuseOverlap(ctx context.Context, commit string) error {
	landed, err := r.records(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "HEAD", commit)
	if err != nil {
		return err
	}
	edited, err := r.records(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
	if err != nil {
		return err
	}
	slices.Sort(landed)
	var both []string
	for _, record := range edited {
		if _, found := slices.BinarySearch(landed, record[len("XY "):]); found {
			both = append(both, record[len("XY "):])
		}
	}
	if len(both) > 0 {
		return fault.New(fault.Refused, "the merge would overwrite your uncommitted changes to %s in %s. Commit or stash them, then merge again",
			NameFiles(both), r.Dir)
	}
	return nil
}

// Subjects returns the first lines of the latest commits, merges aside, that To has and From lacks, oldest first.
func (r Repo) Subjects(ctx context.Context, span Range) ([]string, error) {
	out, err := r.line(ctx, "rev-list", "--no-merges", "--reverse", "--max-count=50", "--no-commit-header", "--format=%s", span.From+".."+span.To)
	return strings.FieldsFunc(out, func(c rune) bool { return c == '\n' }), err
}
