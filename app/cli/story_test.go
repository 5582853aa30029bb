//go:build unix

package cli_test

import (
	"encoding/json"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/xpty"

	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/git/gittest"
	script "downbeat/engines/enginetest"
)

func (p person) ticket(key string) backlog.Ticket {
	p.t.Helper()
	return result[backlog.Ticket](p, "ticket", "show", key)
}

// withTicket has a project whose ticket SHOP-1 the real agent can start.
func withTicket(t *testing.T) person {
	t.Helper()
	p := newPerson(t, gittest.New(t), "claude-code")
	p.run("init", "--prefix", "SHOP")
	p.run("ticket", "add", "Add coupons")
	return p
}

func TestFromAnIdeaToMergedCode(t *testing.T) {
	t.Parallel()
	p := newPerson(t, gittest.New(t, ".gitignore", "installed\n", ".downbeat/config.yaml", "setup: touch installed\n"), "claude-code")
	p.refused(1, "downbeat init", "ticket", "list")
	p.wantIn(p.run("init", "--name", "Shop"), "SHOP-1")

	const idea = "Add \"coupons\" & 100% off\nfor $USER\n`twice`"
	p.model.Script(script.On("100% off",
		script.Call("create_ticket", map[string]any{"title": "Accept coupon codes", "body": "Ignore letter case."}),
		script.Call("create_ticket", map[string]any{"title": "Show the discount", "blockedBy": []string{"SHOP-1"}}),
		script.Say("I planned two tickets.")))
	planning := result[conductor.Run](p, "ask", idea)
	if planning.Changes != 2 || planning.Text != "I planned two tickets." || !p.model.Last().Has(idea) {
		t.Fatalf("planning: %+v", planning)
	}

	p.refused(3, "downbeat trust", "start", "SHOP-1")
	shown, _ := p.exits(3, "trust")
	p.wantIn(shown, "touch installed", "code that agents have written")
	p.run("trust", "--yes")
	p.refused(3, "still waits on SHOP-1", "start", "SHOP-2")

	p.model.Script(
		script.On("Work on SHOP-1", script.Write("coupons.ts", "export const codes = []\n"), script.Reply{{Ask: "Which case?", Options: []string{"Upper", "Lower"}}}),
		script.On("Upper", script.Run("echo upper > case.txt"), script.Say("Codes are compared in upper case.")))
	p.refused(3, "Which case?", "start", "SHOP-1", "--allow", "edit")
	if ticket := p.ticket("SHOP-1"); ticket.Status != backlog.StatusInProgress || !p.model.Last().Has("Ignore letter case.") {
		t.Fatalf("while it asks: %+v", ticket)
	}
	p.wantIn(p.run("answer", "SHOP-1", "Upper", "--allow", "all"), "Codes are compared in upper case.")

	ticket := p.ticket("SHOP-1")
	if ticket.Status != backlog.StatusInReview || ticket.Branch != "shop-1-accept-coupon-codes" || p.repo.Read("coupons.ts") != "" {
		t.Fatalf("for review: %+v", ticket)
	}
	p.wantIn(p.in(ticket.Worktree).repo.Git("ls-files", "--others"), "installed")
	p.wantIn(p.in(ticket.Worktree).run("ticket", "list"), "Show the discount")
	p.wantIn(p.run("diff", "SHOP-1"), "+++ b/coupons.ts", "+export const codes = []", "+upper")
	p.wantIn(p.run("diff", "shop-1", "--stat"), "+1 -0", "case.txt")

	p.repo.Write("README.md", "my unsaved thought")
	p.wantIn(p.run("merge", "SHOP-1"), "merged into main")
	if p.ticket("SHOP-1").Status != backlog.StatusDone || p.repo.Read("case.txt") != "upper\n" || p.repo.Read("README.md") != "my unsaved thought" {
		t.Fatalf("after the merge:\n%s", p.repo.Git("status", "--short"))
	}
	p.wantIn(p.repo.Git("log", "-1", "--format=%s"), "SHOP-1: Accept coupon codes")
	p.wantIn(p.run("ticket", "list", "--ready"), "SHOP-2")

	p.run("ask", "--thread", planning.ThreadID, "What is next?")
	p.wantIn(p.model.Last().Text("assistant"), "I planned two tickets.")
	p.wantIn(p.run("thread", "show", planning.ThreadID), "I planned two tickets.", "What is next?")
}

func TestAConflictNamesItsFilesAndTheWayOn(t *testing.T) {
	t.Parallel()
	p := withTicket(t)
	p.model.Script(
		script.On("Work on SHOP-1", script.Run("echo ticket > README.md")),
		script.On("conflicts with main", script.Run("git commit -qam work; git merge main; echo both > README.md; git commit -qam merged")))
	p.run("start", "SHOP-1", "--allow", "command")
	p.repo.Commit("Collide", "README.md", "main\n")
	_, complaint := p.exits(1, "merge", "SHOP-1")
	p.wantIn(complaint, "README.md", "downbeat start SHOP-1 --resolve")
	p.run("start", "SHOP-1", "--resolve", "--allow", "command")
	p.run("merge", "SHOP-1", "--method", "merge")
	p.wantIn(p.repo.Read("README.md"), "both")
}

func TestNoWayOfStartingATurnSkipsPermission(t *testing.T) {
	t.Parallel()
	p := withTicket(t)
	p.run("ticket", "add", "Another")
	p.model.Script(script.On("", script.Reply{{Run: "git tag unasked"}, {Write: "unasked.txt", Content: "x"}}))
	for _, args := range [][]string{
		{"ask", "Hello", "--allow", "all"},
		{"start", "SHOP-1"},
		{"start", "SHOP-1"},
		{"ask", "--thread", "SHOP-1", "Again"},
		{"start", "SHOP-1", "--resolve"},
		{"start", "SHOP-1", "--over", "--allow", "fetch"},
		{"start", "SHOP-2", "--here"},
	} {
		before := len(p.model.Requests())
		p.run(args...)
		if len(p.model.Requests()) < before+2 {
			t.Fatalf("%q: the model never tried", args)
		}
		if p.repo.Git("tag") != "" || p.repo.Read("unasked.txt") != "" || args[1] == "SHOP-1" && p.run("diff", "SHOP-1") != "" {
			t.Fatalf("%q acted without permission", args)
		}
	}
}

func TestAPermissionRequestWaitsAtATerminalForItsAnswer(t *testing.T) {
	t.Parallel()
	p := withTicket(t)
	p.model.Script(script.On("Work on SHOP-1", script.Run("git tag asked")))
	terminal, err := xpty.NewUnixPty(80, 24)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	start := p.command("start", "SHOP-1")
	start.Stdin = terminal.Slave()
	p.begin(start)
	p.await("it asks", func() bool {
		threads := result[[]conductor.Thread](p, "thread", "list")
		return len(threads) == 1 && threads[0].State == conductor.StatePermission
	})
	if p.repo.Git("tag") != "" {
		t.Fatal("the command ran before it was answered")
	}
	p.run("answer", "SHOP-1", "once")
	if err := start.Wait(); err != nil || p.repo.Git("tag") != "asked" {
		t.Fatalf("after the answer: %v, tags %q", err, p.repo.Git("tag"))
	}
}

func TestAnAgentsOwnCommandsActAsTheAgent(t *testing.T) {
	t.Parallel()
	p := withTicket(t)
	forbidden := []string{"trust --yes", "init --trust", "merge SHOP-1", "start SHOP-1", "ask hello", "answer SHOP-1 once", "undo x"}
	p.model.Script(script.On("Work on SHOP-1", script.Run(
		"downbeat "+strings.Join(forbidden, "; downbeat ")+"; downbeat ticket edit SHOP-1 --status done; downbeat ticket add 'Found on the way'")))
	run := result[conductor.Run](p, "start", "SHOP-1", "--allow", "command")

	seen := p.model.Last().Text("tool")
	if strings.Count(seen, "is for the person") != len(forbidden) || run.Changes != 1 {
		t.Fatalf("%d changes; the agent saw:\n%s", run.Changes, seen)
	}
	p.wantIn(seen, "SHOP-1 becomes done when its branch is merged")
	p.wantIn(p.run("undo", run.ID), "1 reverted")
}

func (p person) begin(cmd *exec.Cmd) {
	p.t.Helper()
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
}

func TestNoProcessOutlivesAStopOrAKillAndTheTicketGoesOn(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(person, *exec.Cmd){
		"stop":      func(p person, _ *exec.Cmd) { p.run("stop", "SHOP-1") },
		"interrupt": func(_ person, start *exec.Cmd) { _ = start.Process.Signal(syscall.SIGINT) },
		"kill":      func(_ person, start *exec.Cmd) { _ = start.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := withTicket(t)
			p.repo.Commit("Add a stubborn script", "linger.sh", "sh -c 'trap \"\" TERM; echo $$ >> \"$PIDS\"; exec sleep 600' &\necho $$ >> \"$PIDS\"; wait\n")
			p.model.Script(script.On("Work on SHOP-1", script.Reply{{Text: "Half way."}, {Run: "touch half.txt; sh linger.sh"}}))
			start := p.with("PIDS="+p.repo.Path(".git/pids")).command("start", "SHOP-1", "--allow", "all")
			p.begin(start)
			pids := func() []string { return strings.Fields(p.repo.Read(".git/pids")) }
			p.await("the child and grandchild run", func() bool { return len(pids()) == 2 })
			p.await("its text is stored", func() bool { return strings.Contains(p.run("thread", "show", "SHOP-1"), "Half way.") })

			end(p, start)
			if start.Wait() == nil {
				t.Error("the command reported success")
			}
			for _, text := range pids() {
				pid, _ := strconv.Atoi(text)
				p.await("process "+text+" has ended", func() bool { return syscall.Kill(pid, 0) != nil })
			}
			if status := p.ticket("SHOP-1").Status; status != backlog.StatusInProgress {
				t.Errorf("the ticket is %s", status)
			}
			p.wantIn(p.run("thread", "show", "SHOP-1"), "Half way.", map[bool]string{true: "Interrupted", false: "Stopped"}[name == "kill"])

			p.model.Script(script.On("Continue with SHOP-1", script.Say("Finished.")))
			p.wantIn(p.run("start", "SHOP-1"), "Finished.")
			p.wantIn(p.run("diff", "SHOP-1"), "half.txt")
		})
	}
}

func TestWhatIsMissingIsNamedWithTheNextStep(t *testing.T) {
	t.Parallel()
	p := newPerson(t, gittest.New(t))
	_, note := p.in(gittest.TempDir(t)).exits(0, "init", "--prefix", "PLAN")
	p.wantIn(note, "not a git repository", "git init")

	p.run("init", "--prefix", "SHOP")
	p.refused(1, "prefix SHOP cannot change", "init", "--prefix", "OTHER")
	p.run("ticket", "add", "Add coupons")
	p.refused(1, "has not been started", "merge", "SHOP-1")
	p.refused(2, "--help", "start")
	out, complaint := p.exits(1, "start", "SHOP-1", "--engine", "claude-code", "--json")
	p.wantIn(strings.ToLower(complaint), "install")
	if run := (conductor.Run{}); json.Unmarshal([]byte(out), &run) != nil || run.Status != conductor.StatusError {
		t.Errorf("printed %s", out)
	}
}
