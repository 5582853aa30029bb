package delivery_test

import (
	"fmt"
	"os"
	"testing"

	"downbeat/backend/delivery"
	"downbeat/backend/fault"
	"downbeat/backend/git/gittest"
)

func TestSetupRunsOnlyInTheVersionThatWasTrusted(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t, ".downbeat/config.yaml", "setup: touch first\n"))
	r.wantFault(errorOf(r.begin(delivery.StartRequest{})), fault.Untrusted, "downbeat trust")

	shown := r.setup()
	r.trust()
	r.repo.Commit("Change set-up", ".downbeat/config.yaml", "setup: touch second\n")
	r.wantFault(r.Delivery.Trust(t.Context(), r.board, shown.Digest), fault.Stale, "changed")
	r.wantFault(errorOf(r.begin(delivery.StartRequest{})), fault.Untrusted, "have changed")

	if r.start(delivery.StartRequest{SkipSetup: true}); r.changed() != "" {
		t.Fatalf("without set-up: %s", r.changed())
	}
	r.trust()
	if r.start(delivery.StartRequest{StartOver: true}); r.changed() != "second" {
		t.Fatalf("once trusted: %s", r.changed())
	}
}

func TestProposedCommandsDoNotRunUntilTrusted(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t, "Makefile", "setup:\n\ttouch ran\n"))
	if run := r.start(delivery.StartRequest{}); r.changed() != "" || !r.told(run.ThreadID, "make setup") {
		t.Fatalf("changed %q", r.changed())
	}
}

func TestAnAgentsCheckedInHooksRunOnlyWhileTheyAreAsTrusted(t *testing.T) {
	t.Parallel()
	marks := gittest.New(t)
	hook := func(name string) string {
		return fmt.Sprintf(`{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"echo ran >> '%s'"}]}]}}`, marks.Path(name))
	}
	r := newRig(t, gittest.New(t, ".claude/settings.json", hook("checked in")))

	if run := r.start(delivery.StartRequest{}); marks.Read("checked in") != "" || !r.told(run.ThreadID, ".claude/settings.json") {
		t.Fatal("an untrusted hook ran, or the person was not told")
	}
	r.trust()
	if r.start(delivery.StartRequest{}); marks.Read("checked in") != "ran\n" {
		t.Fatalf("the trusted hook wrote %q", marks.Read("checked in"))
	}
	r.worktree().Write(".claude/settings.json", hook("edited"))
	if r.start(delivery.StartRequest{}); marks.Read("edited") != "" || marks.Read("checked in") != "ran\n" {
		t.Fatal("a hook ran after the worktree's configuration was edited")
	}
	if files := r.diff().Files; len(files) != 1 || !files[0].Configures {
		t.Errorf("the diff does not flag it: %+v", files)
	}
	if check(r.merge()); r.setup().Trusted {
		t.Error("merging a change trusted it")
	}
}

func TestTrustShowsTheDefaultBranchTooAndWhatLinksPointTo(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t, ".mcp.json", "on main"))
	r.repo.Git("switch", "-q", "-c", "feature")
	r.repo.Remove(".mcp.json")
	r.repo.Write("servers.json", "in the checkout")
	check(os.Symlink("servers.json", r.repo.Path(".mcp.json")))

	if files := r.setup().AgentFiles; len(files) != 2 || files[0].Text != "in the checkout" || files[1].Text != "on main" {
		t.Fatalf("got %+v", files)
	}
	r.trust()
	if r.repo.Write("servers.json", "changed"); r.setup().Trusted {
		t.Fatal("still trusted after the link's target changed")
	}
}
