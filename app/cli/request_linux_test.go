package cli_test

import (
	"testing"

	"downbeat/app"
	"downbeat/backend/forge"
	"downbeat/backend/git/gittest"
	"downbeat/backend/proc"
	"downbeat/engines/enginetest"
)

func TestMergeOnABoardThatLandsByRequestPushesInstead(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Publish()
	p := newPerson(t, repo, "claude-code")
	p.run("init", "--prefix", "SHOP", "--trust")
	p.run("ticket", "add", "Cart")
	p.model.Script(enginetest.On("Work on SHOP-1", enginetest.Write("cart.js", "one\n")))
	p.run("start", "SHOP-1", "--allow", "all")
	window, err := app.Open(t.Context(), app.Options{Home: proc.Getenv(p.env, "DOWNBEAT_HOME"), Env: p.env})
	if err != nil {
		t.Fatal(err)
	}
	defer window.Close()
	if err := window.Forge.SetLanding(t.Context(), 1, forge.GitHub); err != nil {
		t.Fatal(err)
	}

	before := repo.Git("rev-parse", "HEAD")
	p.refused(1, "was pushed, but no request was opened: the remote origin is not on a host", "merge", "SHOP-1")
	if repo.Git("show", "origin/shop-1-cart:cart.js") != "one" || repo.Git("rev-parse", "HEAD") != before {
		t.Error("it should have pushed the branch and left the checkout alone")
	}
}
