package delivery_test

import (
	"strings"
	"testing"

	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/delivery"
	"downbeat/backend/fault"
	"downbeat/backend/git/gittest"
	"downbeat/backend/turn"
	"downbeat/engines/enginetest"
)

func TestStartMakesASetUpWorktreeFromTheFreshestDefaultBranch(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t, ".gitignore", ".env\n*.pem\nsecret\ninstalled\n", ".worktreeinclude", "# local\r\n.env\r\n",
		".downbeat/config.yaml", "setup: cp .env installed && echo 3 packages added\nenvFiles: '*.pem'\n"))
	r.repo.Write(".env", "KEY=1", "certs/dev.pem", "pem", "secret", "no")
	other := r.repo.Publish()
	other.Commit("Theirs", "theirs.txt", "x")
	other.Git("push", "-q")
	r.trust()

	run := r.start(delivery.StartRequest{}, enginetest.Write("coupons.ts", "new\n"))
	worktree := r.worktree()
	if worktree.Read("theirs.txt") != "x" || worktree.Read("installed") != "KEY=1" || worktree.Read("certs/dev.pem") != "pem" || worktree.Read("secret") != "" {
		t.Errorf("the worktree holds:\n%s", worktree.Git("ls-files", "-co"))
	}
	if branch := r.ticket().Branch; branch != "shop-1-coupon-codes-ignore-letter-case-cafe" || worktree.Git("branch", "--show-current") != branch {
		t.Errorf("branch %s", branch)
	}
	if !r.told(run.ThreadID, "3 packages added") || r.changed() != "coupons.ts" || r.repo.Git("status", "--porcelain") != "" {
		t.Errorf("set-up output is missing, or the changes are %q", r.changed())
	}
	r.wantStatus(backlog.StatusInReview)

	check(r.merge())
	if files := r.repo.Git("show", "--format=", "--name-only"); files != "coupons.ts" {
		t.Errorf("the squash holds more than the ticket's work: %s", files)
	}
}

func TestStartWorksOfflineAndSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	r.repo.Git("remote", "add", "origin", r.repo.Path("unreachable"))
	if run := r.start(delivery.StartRequest{}); run.Status != conductor.StatusDone || !r.told(run.ThreadID, "Could not fetch origin") {
		t.Fatalf("got %+v", run)
	}
	r.wantStatus(backlog.StatusInProgress)
}

func TestStartSaysWhyItCannotBegin(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.Empty(t))
	r.wantFault(errorOf(r.begin(delivery.StartRequest{})), fault.NotReady, "first commit")
	r.wantStatus(backlog.StatusTodo)

	r.repo.Commit("First", "a.txt", "a")
	waiting := r.add(backlog.Draft{Title: "Later", BlockedBy: []string{key}})
	r.wantFault(errorOf(r.begin(delivery.StartRequest{Key: waiting.Key})), fault.Confirm, "still waits on SHOP-1")
	if r.start(delivery.StartRequest{Key: waiting.Key, Confirmed: true}); !r.model.Last().Has("still waits on SHOP-1") {
		t.Error("the agent was not told what is open")
	}
}

func TestSetupCanBeStoppedCanFailAndIsThenRunAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	setUpWith := func(command string) {
		check(r.Delivery.SaveCommands(t.Context(), r.board, delivery.Commands{Setup: []string{command}}, false))
	}
	setUpWith("echo downloading | tr a-z A-Z; sleep 600")
	thread := must(r.begin(delivery.StartRequest{})).ThreadID
	r.awaitActivity(thread, "DOWNLOADING")
	r.wantFault(errorOf(r.begin(delivery.StartRequest{StartOver: true})), fault.Busy, "already working")
	r.wantFault(r.merge(), fault.Busy, "Stop it")
	if run := must(r.Conductor.Stop(t.Context(), thread)); run.Status != conductor.StatusCancelled {
		t.Fatalf("stopped: %+v", run)
	}

	setUpWith("echo no such package; exit 7")
	if run := r.start(delivery.StartRequest{}); !strings.Contains(run.Error, "exit code 7") || len(r.model.Requests()) != 0 {
		t.Fatalf("failed: %+v", run)
	}
	setUpWith("echo once >> count")
	r.started()
	if count := r.started().Read("count"); count != "once\n" {
		t.Fatalf("set-up wrote %q", count)
	}
}

func TestAMissingWorktreeIsRemadeFromItsBranch(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	worktree := r.started()
	worktree.Commit("Work", "work.txt", "kept")
	worktree.Remove(".")
	if r.changed() != "work.txt" {
		t.Errorf("without the worktree, the changes are %q", r.changed())
	}
	if r.start(delivery.StartRequest{}, enginetest.Write("more.txt", "x")); r.changed() != "more.txt work.txt" {
		t.Fatalf("the changes are %q", r.changed())
	}
}

func TestStartingOverKeepsTheOldAttempt(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	first := r.started()
	first.Write("first.txt", "1")
	r.start(delivery.StartRequest{StartOver: true}, enginetest.Write("second.txt", "2"))
	if !strings.HasSuffix(r.ticket().Branch, "-2") || r.changed() != "second.txt" || first.Read("first.txt") != "1" {
		t.Fatalf("branch %s, changes %q", r.ticket().Branch, r.changed())
	}
	must(r.Delivery.Merge(t.Context(), delivery.MergeRequest{Target: delivery.Target{Key: key, Attempt: 1}}))
	if r.repo.Read("first.txt") != "1" || r.repo.Read("second.txt") != "" {
		t.Fatal("the wrong attempt landed")
	}
}

func TestPlanFirstChangesNothingUntilThePlanIsApproved(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	for _, approve := range []bool{false, true} {
		asked := false
		r.start(delivery.StartRequest{PlanFirst: true, Approver: func(request turn.Permission) (turn.Decision, bool) {
			asked = asked || request.Action == turn.ActionPlan
			return turn.Decision{Allow: approve}, true
		}}, enginetest.Reply{{Text: "I will add a file."}, {Native: "ExitPlanMode"}}, enginetest.Write("planned.txt", "x"))
		if !asked || (r.changed() != "") != approve {
			t.Fatalf("approved %v: asked %v, changed %q: %s", approve, asked, r.changed(), r.model.Last().Text("tool"))
		}
	}
}

func TestWorkInTheCheckoutLeavesThePersonsEditsOutAndCommitsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	r.repo.Write("README.md", "mine")
	r.start(delivery.StartRequest{InCheckout: true}, enginetest.Write("agent.txt", "x"))
	r.wantStatus(backlog.StatusInReview)
	status := r.repo.Git("status", "--porcelain")

	check(r.merge())
	r.wantStatus(backlog.StatusDone)
	if r.repo.Git("status", "--porcelain") != status || r.repo.Git("rev-list", "--count", "HEAD") != "1" {
		t.Error("accepting changed the checkout")
	}
	if r.repo.Write("later.txt", "mine"); r.changed() != "agent.txt" {
		t.Errorf("the changes are %q", r.changed())
	}
}

func TestGeneralWorkNeedsNoRepository(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.Empty(t).At(gittest.TempDir(t)))
	r.start(delivery.StartRequest{}, enginetest.Say("Here is the plan."))
	r.wantStatus(backlog.StatusInReview)
	check(r.merge())
	r.wantStatus(backlog.StatusDone)
}

func TestPlanningThreadsReadTheDefaultBranchAsItNowIs(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t, "README.md", "as committed"))
	r.repo.Write("README.md", "half typed")
	read := func(path string) string {
		thread := must(r.Conductor.CreateThread(t.Context(), conductor.NewThread{ProjectID: r.project, BoardID: r.board}))
		r.model.Script(enginetest.On("Read "+path, enginetest.Reply{{Read: path}}))
		must(r.Conductor.Send(t.Context(), conductor.Message{ThreadID: thread.ID, Text: "Read " + path}))
		must(r.Conductor.Wait(t.Context(), thread.ID))
		return r.model.Last().Text("tool")
	}
	if got := read("README.md"); !strings.Contains(got, "as committed") {
		t.Errorf("read %q", got)
	}
	r.started().Write("landed.txt", "just merged")
	check(r.merge())
	if got := read("landed.txt"); !strings.Contains(got, "just merged") {
		t.Errorf("read %q", got)
	}
}
