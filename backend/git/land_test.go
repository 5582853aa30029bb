package git_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"downbeat/backend/git"
	"downbeat/backend/git/gittest"
)

const longFile = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

// withWork returns a checkout on main, and a branch "work" of two commits that edits a.txt and adds new.txt.
func withWork(t *testing.T) gittest.Repo {
	t.Helper()
	r := gittest.New(t, "a.txt", longFile, "b.txt", "b\n", "c.txt", "c\n")
	r.Git("switch", "-q", "-c", "work")
	r.Commit("Edit a", "a.txt", "first\n"+longFile)
	r.Commit("Add new", "new.txt", "new\n")
	r.Git("switch", "-q", "main")
	return r
}

func land(t *testing.T, r gittest.Repo, method git.Method) error {
	t.Helper()
	commit, err := open(r).Compose(t.Context(), git.Landing{
		Method: method, Tip: r.Git("rev-parse", "work"), Onto: r.Git("rev-parse", "main"),
		Message: "#1 Land it\n", Scratch: filepath.Join(t.TempDir(), "scratch"),
	})
	if left := must(open(r).Worktrees(t.Context())); len(left) != 1 {
		t.Errorf("a scratch worktree is left: %+v", left)
	}
	if err != nil {
		return err
	}
	return open(r).Advance(t.Context(), "main", commit)
}

func TestEachMethodLandsAndKeepsUnrelatedEdits(t *testing.T) {
	t.Parallel()
	for method, history := range map[git.Method]string{
		git.Squash: "#1 Land it|Meanwhile|First commit",
		git.Merge:  "#1 Land it|Meanwhile|First commit",
		git.Rebase: "Add new|Edit a|Meanwhile|First commit",
	} {
		t.Run(string(method), func(t *testing.T) {
			t.Parallel()
			r := withWork(t)
			r.Commit("Meanwhile", "d.txt", "d\n")
			r.Git("config", "merge.ff", "only")
			r.Git("config", "rebase.updateRefs", "true")
			r.Write("b.txt", "staged\n", "c.txt", "unstaged\n", "notes.md", "untracked\n")
			r.Git("add", "b.txt")
			status, work := r.Git("status", "--porcelain"), r.Git("rev-parse", "work")

			check(land(t, r, method))
			if got := strings.ReplaceAll(r.Git("log", "--first-parent", "--format=%s"), "\n", "|"); got != history {
				t.Errorf("history %s", got)
			}
			if isMerge := strings.Contains(r.Git("log", "-1", "--format=%P"), " "); isMerge != (method == git.Merge) {
				t.Errorf("merge commit: %v", isMerge)
			}
			if r.Read("new.txt") != "new\n" || r.Read("c.txt") != "unstaged\n" || r.Git("status", "--porcelain") != status || r.Git("rev-parse", "work") != work {
				t.Errorf("the checkout or the branch changed:\n%s", r.Git("status", "--porcelain"))
			}
		})
	}
}

func TestAnOverlappingEditStopsTheLandingAndIsNamed(t *testing.T) {
	t.Parallel()
	for name, overlap := range map[string]struct {
		file string
		edit func(gittest.Repo)
	}{
		"another hunk": {"a.txt", func(r gittest.Repo) { r.Write("a.txt", longFile+"last\n") }},
		"staged":       {"a.txt", func(r gittest.Repo) { r.Write("a.txt", "mine\n"); r.Git("add", "a.txt") }},
		"deleted":      {"a.txt", func(r gittest.Repo) { r.Remove("a.txt") }},
		"untracked":    {"new.txt", func(r gittest.Repo) { r.Write("new.txt", "mine\n") }},
		"ignored":      {"new.txt", func(r gittest.Repo) { r.Write("new.txt", "mine\n", ".git/info/exclude", "new.txt\n") }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := withWork(t)
			r.Git("config", "merge.autoStash", "true")
			overlap.edit(r)
			head, content := r.Git("rev-parse", "main"), r.Read(overlap.file)

			wantError(t, land(t, r, git.Squash), overlap.file)
			if r.Git("rev-parse", "main") != head || r.Read(overlap.file) != content {
				t.Error("the checkout changed")
			}
		})
	}
}

func TestLandingOnABranchThatIsNotCheckedOutLeavesTheCheckoutAlone(t *testing.T) {
	t.Parallel()
	r := withWork(t)
	r.Git("switch", "-q", "-c", "elsewhere")
	check(land(t, r, git.Squash))
	if r.Git("show", "main:new.txt") != "new" || r.Read("new.txt") != "" {
		t.Fatal("main did not move, or the checkout did")
	}
	wantError(t, open(r).Advance(t.Context(), "main", r.Git("rev-parse", "work")), "non-fast-forward")
}

func TestAConflictNamesItsFilesAndChangesNothing(t *testing.T) {
	t.Parallel()
	r := withWork(t)
	head := r.Commit("Collide", "a.txt", "other\n"+longFile)
	_, trial := open(r).TrialMerge(t.Context(), "main", "work")
	for _, err := range []error{trial, land(t, r, git.Squash), land(t, r, git.Merge), land(t, r, git.Rebase)} {
		if conflict, ok := errors.AsType[*git.ConflictError](err); !ok || !slices.Equal(conflict.Files, []string{"a.txt"}) {
			t.Errorf("got %v", err)
		}
	}
	if r.Git("rev-parse", "main") != head || r.Git("status", "--porcelain") != "" {
		t.Error("the checkout changed")
	}
	_, err := open(r).TrialMerge(t.Context(), "main", "missing")
	wantError(t, err, "missing")
}

func TestARefusedCommitIsReportedInItsOwnWords(t *testing.T) {
	t.Parallel()
	for words, breakIt := range map[string]func(gittest.Repo){
		"lint found 3 problems": func(r gittest.Repo) {
			r.Write(".git/hooks/pre-commit", "#!/bin/sh\necho lint found 3 problems\nexit 1\n")
		},
		"Please tell me who you are": func(r gittest.Repo) {
			r.Git("config", "--global", "--remove-section", "user")
			r.Git("config", "user.useConfigOnly", "true")
		},
		"failed to sign": func(r gittest.Repo) {
			r.Git("config", "commit.gpgSign", "true")
			r.Git("config", "gpg.program", "false")
		},
	} {
		r := withWork(t)
		head := r.Git("rev-parse", "main")
		breakIt(r)
		wantError(t, land(t, r, git.Squash), words)
		if r.Git("rev-parse", "main") != head {
			t.Errorf("%s: main moved", words)
		}
	}
}
