package delivery_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"downbeat/backend/backlog"
	"downbeat/backend/delivery"
	"downbeat/backend/fault"
	"downbeat/backend/git"
	"downbeat/backend/git/gittest"
	"downbeat/engines/enginetest"
)

func TestMergeLandsCommittedAndUncommittedWorkBesideThePersonsEdits(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t, "a.txt", "a\n", "mine.txt", "1\n"))
	worktree := r.started()
	r.wantFault(r.merge(), fault.Refused, "no changes")
	worktree.Commit("SHOP-1: Normalise codes", "a.txt", "A\n")
	worktree.Write("b.txt", "b\n")
	r.repo.Commit("Meanwhile", "c.txt", "c\n")

	r.repo.Write("a.txt", "overlap\n", "mine.txt", "2\n")
	r.wantFault(r.merge(), fault.Refused, "a.txt")
	r.wantStatus(backlog.StatusInProgress)
	r.repo.Git("checkout", "a.txt")

	check(r.merge())
	r.wantStatus(backlog.StatusDone)
	if message := r.repo.Git("log", "-1", "--format=%B"); message != "SHOP-1: Coupon codes ignore letter case, café 咖啡\n\n- SHOP-1: Normalise codes" {
		t.Errorf("message %q", message)
	}
	if r.repo.Read("a.txt")+r.repo.Read("b.txt")+r.repo.Read("mine.txt") != "A\nb\n2\n" || !r.diff().Landed || r.changed() != "a.txt b.txt" {
		t.Errorf("the diff is %+v", r.diff())
	}
	r.wantFault(r.merge(), fault.Refused, "no changes")

	r.start(delivery.StartRequest{Confirmed: true}, enginetest.Run("echo AA > a.txt"))
	r.wantStatus(backlog.StatusInReview)
	if r.changed() != "a.txt" {
		t.Errorf("the follow-up changes %q", r.changed())
	}
	if check(r.merge()); r.repo.Read("a.txt") != "AA\n" {
		t.Error("the follow-up did not land")
	}
}

func TestAConflictChangesNothingAndTheAgentCanResolveIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t, "a.txt", "a\n"))
	worktree := r.started()
	worktree.Write("a.txt", "ticket\n")
	head := r.repo.Commit("Collide", "a.txt", "main\n")
	r.wantFault(r.merge(), fault.Conflict, "conflicts in a.txt")
	if worktree.Git("status", "--porcelain") != "M a.txt" || r.repo.Git("rev-parse", "HEAD") != head {
		t.Fatal("something changed")
	}

	command := "git merge " + head[:12]
	r.model.Script(enginetest.On(command, enginetest.Run("git commit -qam work; "+command)))
	must(r.Conductor.Wait(t.Context(), must(r.Delivery.Resolve(t.Context(), delivery.MergeRequest{Target: delivery.Target{Key: key}}, allowAll)).ThreadID))
	r.wantFault(r.merge(), fault.Conflict, "conflicts in a.txt")
	worktree.Git("add", "a.txt")
	r.wantFault(r.merge(), fault.Conflict, "conflicts in a.txt")

	worktree.Write("a.txt", "both\n")
	if check(r.merge()); r.repo.Read("a.txt") != "both\n" {
		t.Fatalf("a.txt is %q", r.repo.Read("a.txt"))
	}
}

func TestMergeRefusesWorkThatThePersonCouldNotHaveSeen(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	worktree := r.started()
	worktree.Write("a.txt", "reviewed")
	request := delivery.MergeRequest{Target: delivery.Target{Key: key}, Reviewed: r.diff().Range.To}
	worktree.Write("a.txt", "changed since", "dump.sql", "")
	r.wantFault(errorOf(r.Delivery.Merge(t.Context(), request)), fault.Stale, "changed since you looked")

	check(os.Truncate(worktree.Path("dump.sql"), git.MaxSnapshotFile+1))
	r.wantFault(r.merge(), fault.Refused, "dump.sql")
	worktree.Remove("dump.sql")

	worktree.Git("switch", "-q", "-c", "elsewhere")
	r.wantFault(r.merge(), fault.Refused, "no longer on the branch")
	worktree.Git("switch", "-q", "-")

	r.repo.Write(".git/hooks/pre-commit", "#!/bin/sh\necho lint says no\nexit 1\n")
	r.wantFault(r.merge(), fault.Internal, "lint says no")
	if worktree.Read("a.txt") != "changed since" || r.repo.Read("a.txt") != "" {
		t.Error("a refused merge changed files")
	}
}

func TestMergeDoesNotPassOthersCommitsOffAsTheTickets(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	other := r.repo.Publish()
	other.Commit("Theirs", "theirs.txt", "x")
	other.Git("push", "-q")
	r.started().Write("work.txt", "x")
	r.repo.Commit("Mine", "mine.txt", "x")
	r.wantFault(r.merge(), fault.Refused, "Pull main")
	r.repo.Git("pull", "-q", "--no-rebase", "origin", "main")
	check(r.merge())
}

func TestAMergeThatLandedJustBeforeACrashIsFinishedNotRepeated(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	r.started().Write("README.md", "landed\n")
	// An overlapping edit stops it at its last step, which the test then takes itself.
	r.repo.Write("README.md", "mine\n")
	r.wantFault(r.merge(), fault.Refused, "README.md")
	r.repo.Git("reset", "-q", "--hard", r.diff().Attempt.Landing)

	check(r.merge())
	r.wantStatus(backlog.StatusDone)
	if r.repo.Git("rev-list", "--count", "HEAD") != "2" || r.changed() != "README.md" {
		t.Fatalf("history:\n%s", r.repo.Git("log", "--oneline"))
	}
}

func TestADiffIsPagedAndFoldsWhatNobodyReads(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t, ".gitattributes", "api.ts linguist-generated\n"))
	worktree := r.started()
	worktree.Write("api.ts", "x\n", "big.txt", strings.Repeat("line\n", 2500), "go.sum", "x\n", "logo.png", "\x00",
		"main.go", "x\n", ".gitattributes", "main.go linguist-generated\n")
	for i := range delivery.FilesPerPage {
		worktree.Write(fmt.Sprintf("z/%04d", i), "x\n")
	}
	diff := r.diff()
	var folds []string
	for _, file := range diff.Files[:6] {
		folds = append(folds, file.Path+":"+file.Fold)
	}
	if got := strings.Join(folds, " "); got != ".gitattributes: api.ts:generated big.txt:huge go.sum:generated logo.png:binary main.go:" {
		t.Errorf("folds %s", got)
	}
	rest := must(r.Delivery.Files(t.Context(), r.board, diff.Range, len(diff.Files)))
	if len(diff.Files) != delivery.FilesPerPage || len(rest) != 6 || diff.FileCount != 1006 || diff.Added != 3504 || diff.Deleted != 1 {
		t.Errorf("%d files, then %d, of %d; +%d -%d", len(diff.Files), len(rest), diff.FileCount, diff.Added, diff.Deleted)
	}

	worktree.Remove("big.txt")
	request, total := delivery.LinesRequest{BoardID: r.board, Range: diff.Range, Path: "big.txt"}, 0
	for more := true; more; more = request.Offset != 0 {
		page := must(r.Delivery.Lines(t.Context(), request))
		total, request.Offset = total+len(page.Lines), page.Next
	}
	if total != 2501 {
		t.Errorf("%d lines", total)
	}
}
