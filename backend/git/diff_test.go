package git_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"downbeat/backend/git"
	"downbeat/backend/git/gittest"
)

func uncommitted(t *testing.T, r gittest.Repo) git.Range {
	t.Helper()
	return git.Range{From: "HEAD", To: must(open(r).Snapshot(t.Context())).Tree}
}

func TestSnapshotHoldsUncommittedWorkAndTouchesNothing(t *testing.T) {
	t.Parallel()
	r := gittest.New(t, ".gitignore", ".env\n", "edited.txt", "1\n", "gone.txt", "x\n", "old name.txt", "stays the same\n", "run.sh", "ls\n")
	r.Write("edited.txt", "2\n3\n", "né[w]*.txt", "new\n", ".env", "secret", "logo.png", "\x00\x01", "huge.bin", "")
	r.Remove("gone.txt")
	r.Git("mv", "old name.txt", "new\tname.txt")
	r.Git("init", "-q", "nested")
	check(os.Chmod(r.Path("run.sh"), 0o700))
	check(os.Truncate(r.Path("huge.bin"), 2<<30))
	r.Git("config", "user.name", "")
	r.Git("config", "commit.gpgSign", "true")
	before := r.Git("status", "--porcelain")

	snapshot := must(open(r).Snapshot(t.Context()))
	got := must(open(r).Changes(t.Context(), git.Range{From: "HEAD", To: snapshot.Commit}))
	want := []git.Change{
		{Path: "edited.txt", Status: "modified", Added: 2, Deleted: 1},
		{Path: "gone.txt", Status: "deleted", Deleted: 1},
		{Path: "logo.png", Status: "added", Binary: true},
		{Path: "new\tname.txt", OldPath: "old name.txt", Status: "renamed"},
		{Path: "né[w]*.txt", Status: "added", Added: 1},
		{Path: "run.sh", Status: "modified", Mode: "100755"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if len(snapshot.Skipped) != 2 || snapshot.Skipped[0].Path != "huge.bin" || snapshot.Skipped[1].Path != "nested" {
		t.Errorf("skipped %+v", snapshot.Skipped)
	}
	if after := r.Git("status", "--porcelain"); after != before {
		t.Errorf("status was\n%s\nand is\n%s", before, after)
	}
}

func TestSnapshotReportsEditsInsideASubmodule(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Git("submodule", "-q", "add", gittest.New(t).Dir, "my lib")
	r.Commit("Add a library")
	if skipped := must(open(r).Snapshot(t.Context())).Skipped; len(skipped) != 0 {
		t.Fatalf("clean: skipped %+v", skipped)
	}
	r.Write("my lib/README.md", "edited")
	if skipped := must(open(r).Snapshot(t.Context())).Skipped; len(skipped) != 1 || skipped[0].Path != "my lib" {
		t.Fatalf("edited: skipped %+v", skipped)
	}
	if info := must(git.New(r.Env).Inspect(t.Context(), r.Path("my lib"))); info.Main != r.Path("my lib") {
		t.Fatalf("a submodule's main checkout is %s", info.Main)
	}
}

func TestLinesAreNumberedAndContentThatLooksLikeAPatchIsContent(t *testing.T) {
	t.Parallel()
	r := gittest.New(t, "[a].txt", "one\n\n-- two\n", "a.txt", "x\n")
	r.Git("config", "diff.suppressBlankEmpty", "true")
	r.Write("[a].txt", "one\n\n++ b/two\r\n@@ -1 +1 @@\ndiff --git", "a.txt", "y\n")

	got, more, err := open(r).Lines(t.Context(), uncommitted(t, r), git.Change{Path: "[a].txt"}, 0, 100)
	want := []git.Line{
		{Kind: "hunk", Text: "@@ -1,3 +1,5 @@"},
		{Kind: "context", Old: 1, New: 1, Text: "one"},
		{Kind: "context", Old: 2, New: 2},
		{Kind: "deleted", Old: 3, Text: "-- two"},
		{Kind: "added", New: 3, Text: "++ b/two"},
		{Kind: "added", New: 4, Text: "@@ -1 +1 @@"},
		{Kind: "added", New: 5, Text: "diff --git"},
		{Kind: "note", Text: "No newline at end of file"},
	}
	if err != nil || more || !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v, %v, %v\nwant %+v", got, more, err, want)
	}
}

func TestLinesOfAFileReplacedByAFolderLeaveOutTheFolder(t *testing.T) {
	t.Parallel()
	r := gittest.New(t, "docs", "old\n")
	r.Remove("docs")
	r.Write("docs/index.md", "new\n")
	if got, _, err := open(r).Lines(t.Context(), uncommitted(t, r), git.Change{Path: "docs"}, 0, 100); err != nil || len(got) != 2 || got[1].Text != "old" {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestLinesArePagedAndCut(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Write("big.txt", strings.Repeat("x", 5<<20)+"\n"+strings.Repeat("line\n", 200_000))
	repo, span, file := open(r), uncommitted(t, r), git.Change{Path: "big.txt"}

	first, more, err := repo.Lines(t.Context(), span, file, 0, 3)
	if err != nil || !more || len(first) != 3 || !first[1].Cut || len(first[1].Text) > git.MaxLineBytes || first[2].New != 2 {
		t.Fatalf("first page: %d lines, more %v, %v", len(first), more, err)
	}
	last, more, err := repo.Lines(t.Context(), span, file, 200_000, 2)
	if err != nil || more || len(last) != 2 || last[1].New != 200_001 {
		t.Fatalf("last page: %+v, more %v, %v", last, more, err)
	}
	_, _, err = repo.Lines(t.Context(), git.Range{From: "--output=x", To: "HEAD"}, file, 0, 1)
	if _, statErr := os.Stat(r.Path("x")); err == nil || statErr == nil {
		t.Fatalf("a revision was taken as an option: %v", err)
	}
}
