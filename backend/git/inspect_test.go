package git_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"downbeat/backend/fault"
	"downbeat/backend/git"
	"downbeat/backend/git/gittest"
)

func open(r gittest.Repo) git.Repo { return git.New(r.Env).At(r.Dir) }

// must panics, which fails the test with the line that called it.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want one that says %q", err, words)
	}
}

func TestInspectFindsTheMainCheckoutFromInsideAWorktree(t *testing.T) {
	t.Parallel()
	r := gittest.New(t, "src/a.txt", "a")
	linked := filepath.Join(gittest.TempDir(t), "linked")
	r.Git("worktree", "add", "-q", "-b", "feature", linked)
	r.Git("remote", "add", "origin", "https://me:s3cret@example.com/shop.git")

	got := must(git.New(r.Env).Inspect(t.Context(), filepath.Join(linked, "src")))
	want := git.Info{
		Root: linked, Main: r.Dir, Head: r.Git("rev-parse", "HEAD"),
		Trunk: git.Trunk{Branch: "main", Remote: "origin"}, RemoteURL: "https://example.com/shop.git",
	}
	if got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func TestInspectTellsAPlainFolderFromAMissingOne(t *testing.T) {
	t.Parallel()
	g := git.New(gittest.Empty(t).Env)
	if _, err := g.Inspect(t.Context(), t.TempDir()); !errors.Is(err, git.ErrNotRepository) {
		t.Fatalf("plain folder: %v", err)
	}
	_, err := g.Inspect(t.Context(), filepath.Join(t.TempDir(), "moved"))
	wantError(t, err, "moved is gone")
}

func TestTrunkIsFoundWhateverItsName(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"master", "trunk", "develop"} {
		r := gittest.New(t)
		r.Git("branch", "-m", name)
		r.Git("switch", "-q", "-c", "feature")
		if got := must(open(r).Trunk(t.Context())); got != (git.Trunk{Branch: name}) {
			t.Errorf("got %+v, want %s", got, name)
		}
	}
	r := gittest.New(t)
	r.Git("branch", "-m", "release/stable")
	clone := r.Publish()
	clone.Git("switch", "-q", "-c", "main")
	if got := must(open(clone).Trunk(t.Context())); got.Branch != "release/stable" {
		t.Errorf("got %+v, want the branch that the remote names", got)
	}
}

func TestARepositoryWithoutCommitsSaysSo(t *testing.T) {
	t.Parallel()
	r := gittest.Empty(t)
	info := must(git.New(r.Env).Inspect(t.Context(), r.Dir))
	_, err := open(r).Freshest(t.Context(), info.Trunk)
	wantError(t, err, "no commits yet")
}

func TestFreshestPrefersTheRemoteOnlyWhileTheLocalBranchIsBehind(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	other, repo, trunk := r.Publish(), open(r), git.Trunk{Branch: "main", Remote: "origin"}
	theirs := other.Commit("Theirs", "theirs.txt", "x")
	other.Git("push", "-q")
	check(repo.Fetch(t.Context(), trunk))
	if got := must(repo.Freshest(t.Context(), trunk)); got != theirs {
		t.Errorf("behind: got %s, want the remote's commit", got)
	}
	mine := r.Commit("Mine", "mine.txt", "x")
	if got := must(repo.Freshest(t.Context(), trunk)); got != mine {
		t.Errorf("diverged: got %s, want the local commit", got)
	}
	if got := must(repo.ForkPoint(t.Context(), trunk, theirs)); got != theirs {
		t.Errorf("work built on the remote's commit forks at %s", got)
	}
}

func TestFetchNeverAsksForAPassword(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	r := gittest.New(t)
	r.Write("askpass", "#!/bin/sh\ntouch asked\n")
	r.Git("config", "core.askPass", r.Path("askpass"))
	r.Git("remote", "add", "origin", server.URL)

	wantError(t, open(r).Fetch(t.Context(), git.Trunk{Branch: "main", Remote: "origin"}), "terminal prompts disabled")
	if _, err := os.Stat(r.Path("asked")); err == nil {
		t.Fatal("the password dialog was opened")
	}
}

func TestInheritedVariablesDoNotRedirectGit(t *testing.T) {
	t.Parallel()
	r, other := gittest.New(t), gittest.New(t, "other.txt", "x")
	env := append(r.Env, "GIT_DIR="+other.Path(".git"), "GIT_WORK_TREE="+other.Dir, "GIT_INDEX_FILE="+other.Path(".git/index"))
	if got := must(git.New(env).At(r.Dir).Snapshot(t.Context())); got.Tree != r.Git("rev-parse", "HEAD^{tree}") {
		t.Fatal("the snapshot is of another repository")
	}
}

func TestAnOldOrMissingGitSaysWhatToInstall(t *testing.T) {
	r := gittest.New(t)
	t.Setenv("PATH", r.Path("bin"))
	_, err := open(r).Branch(t.Context())
	wantError(t, err, "Install git 2.38 or later")

	r.Write("bin/git", "#!/bin/sh\necho git version 2.34.1\n")
	_, err = open(r).Branch(t.Context())
	wantError(t, err, "git 2.34.1 is too old")
	if fault.CodeOf(err) != fault.NotReady {
		t.Errorf("code %s", fault.CodeOf(err))
	}
}

func TestADeletedWorktreeIsRemadeAndOthersAreNotForgotten(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	repo, away := open(r), r.At(gittest.TempDir(t))
	r.Git("worktree", "add", "-q", away.Path("unmounted"))
	check(repo.CreateBranch(t.Context(), "work", "main"))
	check(repo.AddWorktree(t.Context(), away.Path("work"), "work"))
	away.Remove("work")
	away.Remove("unmounted")

	check(repo.AddWorktree(t.Context(), away.Path("work"), "work"))
	if away.Read("work/README.md") == "" || len(must(repo.Worktrees(t.Context()))) != 3 {
		t.Fatalf("worktrees:\n%s", r.Git("worktree", "list"))
	}
	away.Write("work/notes.txt", "mine")
	wantError(t, repo.AddWorktree(t.Context(), away.Path("work"), "work"), "already exists")
	if away.Read("work/notes.txt") != "mine" {
		t.Fatal("a worktree in use was deleted")
	}
}

func TestIgnoredFilesAreOnlyThoseBothNamedAndIgnored(t *testing.T) {
	t.Parallel()
	r := gittest.New(t, ".gitignore", ".env\n*.log\nlocal/\n", ".env.example", "")
	r.Write(".env", "", "api/.env", "", ".env.new", "", "debug.log", "", "local/key.pem", "", "local/cache", "")
	got := must(open(r).IgnoredFiles(t.Context(), []string{".env*", "local/key.pem"}))
	if want := []string{".env", "api/.env", "local/key.pem"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}
