package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"downbeat/backend/fault"
)

// ErrNotRepository means that no repository holds the folder.
var ErrNotRepository = errors.New("not a git repository")

// Info describes the repository that holds a folder.
type Info struct {
	// Root is the top of the working tree that holds the folder.
	Root string
	// Main is the repository's main checkout. It is Root, unless Root is a linked worktree of a checkout.
	Main string
	// Head is the commit checked out in Root; empty before the first commit.
	Head  string
	Trunk Trunk
	// RemoteURL has any password or token removed.
	RemoteURL string
}

// Trunk is the default branch, and the remote it is shared through, if any.
type Trunk struct {
	Branch string
	Remote string
}

// Ref is the full name of the local branch.
func (t Trunk) Ref() string { return branchRef(t.Branch) }

func (t Trunk) remoteRef() string { return "refs/remotes/" + t.Remote + "/" + t.Branch }

func branchRef(branch string) string { return "refs/heads/" + branch }

// Inspect describes the repository that holds dir.
func (g *Git) Inspect(ctx context.Context, dir string) (Info, error) {
	root, err := g.At(dir).with("LC_ALL=C").line(ctx, "rev-parse", "--show-toplevel")
	if failure, ok := errors.AsType[*Error](err); ok && strings.Contains(failure.Output, "not a git repository (or any") {
		return Info{}, ErrNotRepository
	}
	if err != nil {
		return Info{}, err
	}
	info := Info{Root: filepath.Clean(root)}
	repo := g.At(info.Root)
	if info.Main, err = repo.mainCheckout(ctx); err != nil {
		return Info{}, err
	}
	if info.Head, err = repo.Resolve(ctx, "HEAD"); err != nil {
		return Info{}, err
	}
	if info.Trunk, err = g.At(info.Main).Trunk(ctx); err != nil || info.Trunk.Remote == "" {
		return info, err
	}
	address, err := repo.optional(ctx, "config", "--get", "remote."+info.Trunk.Remote+".url")
	info.RemoteURL = withoutCredentials(address)
	return info, err
}

// mainCheckout keeps to r for a submodule and for a worktree of a bare repository: git lists no checkout for those.
func (r Repo) mainCheckout(ctx context.Context) (string, error) {
	worktrees, err := r.Worktrees(ctx)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(worktrees[0].Dir, ".git")); err == nil {
		return worktrees[0].Dir, nil
	}
	return r.Dir, nil
}

func withoutCredentials(address string) string {
	scheme, rest, ok := strings.Cut(address, "://")
	if at := strings.LastIndex(rest, "@"); ok && at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return address
}

// Trunk finds the default branch: the one the remote names, else one with a customary name, else the current one.
func (r Repo) Trunk(ctx context.Context) (Trunk, error) {
	out, err := r.line(ctx, "remote")
	if err != nil {
		return Trunk{}, err
	}
	var trunk Trunk
	if remotes := strings.Fields(out); len(remotes) > 0 {
		trunk.Remote = remotes[max(0, slices.Index(remotes, "origin"))]
		prefix := "refs/remotes/" + trunk.Remote + "/"
		named, err := r.optional(ctx, "symbolic-ref", "-q", prefix+"HEAD")
		if err != nil {
			return Trunk{}, err
		}
		// The name is written once, at cloning, and dangles after the remote renames its branch.
		if commit, _ := r.Resolve(ctx, named); commit != "" {
			trunk.Branch = strings.TrimPrefix(named, prefix)
			return trunk, nil
		}
	}
	current, err := r.Branch(ctx)
	if err != nil {
		return Trunk{}, err
	}
	customary := []string{"main", "master", "trunk"}
	if slices.Contains(customary, current) {
		trunk.Branch = current
		return trunk, nil
	}
	for _, name := range append(customary, "develop") {
		if commit, err := r.Resolve(ctx, branchRef(name)); err != nil || commit != "" {
			trunk.Branch = name
			return trunk, err
		}
	}
	trunk.Branch = cmp.Or(current, "main")
	return trunk, nil
}

// Branch returns the branch that is checked out, or "" when HEAD is detached.
func (r Repo) Branch(ctx context.Context) (string, error) {
	ref, err := r.optional(ctx, "symbolic-ref", "-q", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// Resolve returns the commit that rev names, or "" when there is none.
func (r Repo) Resolve(ctx context.Context, rev string) (string, error) {
	return r.optional(ctx, "rev-parse", "-q", "--verify", "--end-of-options", rev+"^{commit}")
}

// Tip returns the commit that a branch is at, or "" when there is no such branch.
func (r Repo) Tip(ctx context.Context, branch string) (string, error) {
	return r.Resolve(ctx, branchRef(branch))
}

// Tree returns the tree of a commit.
func (r Repo) Tree(ctx context.Context, commit string) (string, error) {
	return r.line(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
}

// Contains reports whether ancestor is commit or comes before it.
func (r Repo) Contains(ctx context.Context, commit, ancestor string) (bool, error) {
	return r.test(ctx, "merge-base", "--is-ancestor", ancestor, commit)
}

// SetRef points a ref at a commit, which keeps the commit from being collected.
func (r Repo) SetRef(ctx context.Context, ref, commit string) error {
	return r.do(ctx, "update-ref", ref, commit)
}

// Fetch brings the remote's default branch up to date, and touches no local branch.
func (r Repo) Fetch(ctx context.Context, trunk Trunk) error {
	if trunk.Remote == "" {
		return nil
	}
	return r.do(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc",
		"--end-of-options", trunk.Remote, "+"+trunk.Ref()+":"+trunk.remoteRef())
}

// tips returns the commits of the local default branch and of its remote copy, in that order, where they exist.
func (r Repo) tips(ctx context.Context, trunk Trunk) ([]string, error) {
	out, err := r.line(ctx, "for-each-ref", "--format=%(objectname) %(refname)", trunk.Ref(), trunk.remoteRef())
	if err != nil {
		return nil, err
	}
	var tips []string
	for entry := range strings.Lines(out) {
		if commit, ref, _ := strings.Cut(strings.TrimSpace(entry), " "); ref == trunk.Ref() || ref == trunk.remoteRef() {
			tips = append(tips, commit)
		}
	}
	if len(tips) == 0 {
		return nil, fault.New(fault.NotReady, "the branch %s in %s has no commits yet. Make a first commit there, then try again", trunk.Branch, r.Dir)
	}
	return slices.Compact(tips), nil
}

// Freshest returns the commit that new work builds on: the remote's when the local default branch is merely behind
// it, and otherwise the local one, which is where work lands.
func (r Repo) Freshest(ctx context.Context, trunk Trunk) (string, error) {
	tips, err := r.tips(ctx, trunk)
	if err != nil {
		return "", err
	}
	if len(tips) == 2 {
		if behind, err := r.Contains(ctx, tips[1], tips[0]); err != nil || behind {
			return tips[1], err
		}
	}
	return tips[0], nil
}

// ForkPoint returns the latest commit of tip's history that the default branch also has, here or on the remote.
func (r Repo) ForkPoint(ctx context.Context, trunk Trunk, tip string) (string, error) {
	tips, err := r.tips(ctx, trunk)
	if err != nil {
		return "", err
	}
	base, err := r.line(ctx, append([]string{"merge-base", tip}, tips...)...)
	if saidNo(err) {
		return "", fault.New(fault.Conflict, "this work shares no history with %s. Rebase it onto that branch, or start over", trunk.Branch)
	}
	return base, err
}

// Differs reports whether the working tree differs from a commit in the given paths.
func (r Repo) Differs(ctx context.Context, commit string, paths []string) (bool, error) {
	args := []string{"diff", "--quiet", "--no-ext-diff", commit, "--"}
	for _, path := range paths {
		args = append(args, literal(path))
	}
	same, err := r.test(ctx, args...)
	return !same, err
}
