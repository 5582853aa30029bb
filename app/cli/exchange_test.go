//go:build unix

package cli_test

import (
	"strings"
	"testing"

	"downbeat/backend/backlog"
	"downbeat/backend/backlog/exchange"
	"downbeat/backend/git/gittest"
)

func TestTicketsAreImportedUndoneAndCarriedToAnotherMachine(t *testing.T) {
	t.Parallel()
	p := newPerson(t, gittest.New(t, "plan.csv", "Title;Status;Owner\n=1+1;Done;dev\nSecond;;\n", "bad.csv", "Title,Status\nFine,\n,Done\n"))
	p.run("init", "--prefix", "SHOP")
	p.refused(1, "bad.csv, line 3", "import", "bad.csv")
	p.refused(2, "--help", "import")
	p.wantIn(p.run("import", "plan.csv", "--dry-run"), "Would import", "2 new", `"Owner" is not imported`)

	p.wantIn(p.run("undo", result[exchange.Summary](p, "import", "plan.csv").RunID), "2 reverted")
	p.wantIn(p.run("import", "plan.csv"), "2 new")
	p.wantIn(p.run("import", "plan.csv"), "0 new, 2 already here")
	p.wantIn(p.run("export", "--format", "csv"), `"SHOP-1","'=1+1","done"`)

	other := newPerson(t, gittest.New(t))
	other.run("init", "--prefix", "SHOP")
	piped := other.command("import", "-")
	piped.Stdin = strings.NewReader(p.run("export"))
	if out, err := piped.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	other.run("export", "--output", "copy.json")
	if ticket := other.ticket("SHOP-1"); ticket.Title != "=1+1" || ticket.Status != backlog.StatusDone || other.repo.Read("copy.json") != p.run("export") {
		t.Fatalf("got %+v from\n%s", ticket, other.repo.Read("copy.json"))
	}
}
