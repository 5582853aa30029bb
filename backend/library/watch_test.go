package library_test

import (
	"context"
	"os"
	"sync"
	"testing"
	"time"

	"downbeat/backend/backlog"
	"downbeat/backend/library"
	"downbeat/backend/store"
)

func TestEveryWayOfChangingAFileIsAnnounced(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t), t.Context()
	// view is what a window shows: it reads only when the feed tells it to.
	var view sync.Map
	r.Library.RulesChanged = append(r.Library.RulesChanged, func(context.Context, backlog.Project) error {
		view.Store("hook: "+must(r.Library.Rules(ctx, r.project.ID)).Text, true)
		return nil
	})
	defer must(r.Store.Subscribe(func(entries []store.Entry) {
		for _, entry := range entries {
			if index, _ := r.Library.Files(ctx, r.project.ID); entry.Kind == library.FeedFiles && len(index.Documents) > 0 {
				view.Store(index.Documents[0].Path, true)
			}
			if shelf, _ := r.Library.Playbooks(ctx, r.project.ID); entry.Kind == library.FeedLibrary {
				for _, entry := range shelf.Entries {
					view.Store(entry.Playbook.When, true)
				}
				view.Store(len(shelf.Entries), true)
			}
		}
	}))()
	check(r.Library.Follow(ctx, r.project.ID))
	shows := func(want any, change func()) {
		t.Helper()
		view.Clear()
		change()
		for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(5 * time.Millisecond) {
			if _, seen := view.Load(want); seen {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("%v was never announced", want)
			}
		}
	}
	const file = ".downbeat/playbooks/ship/SKILL.md"
	save := func(when string) { shows(when, func() { r.repo.Write(file, skill("ship", when)) }) }

	save("in a folder made later")
	save("saved in place")
	shows("saved by rename", func() {
		r.repo.Write("draft", skill("ship", "saved by rename"))
		check(os.Rename(r.repo.Path("draft"), r.repo.Path(file)))
	})
	r.repo.Commit("Add a playbook")
	shows(6, func() { r.repo.Git("checkout", "-q", "HEAD~") })
	shows("saved by rename", func() { r.repo.Git("checkout", "-q", "main") })
	shows("deleted and remade", func() {
		r.repo.Remove(".downbeat")
		r.repo.Write(file, skill("ship", "deleted and remade"))
	})
	save("saved after that")
	shows("moved away and remade", func() {
		check(os.Rename(r.repo.Path(".downbeat"), r.repo.Path("old")))
		r.repo.Write(file, skill("ship", "moved away and remade"))
	})
	save("saved once more")
	shows("mine", func() { r.own.Write("playbooks/mine/SKILL.md", skill("mine", "mine")) })
	shows("hook: Be kind.", func() { r.repo.Write(".downbeat/rules.md", "Be kind.") })
	shows("specs/a.md", func() { r.own.Write("files/SHOP/specs/a.md", "a") })
}
