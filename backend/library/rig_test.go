package library_test

import (
	"encoding/json"
	"strings"
	"testing"

	"downbeat/app"
	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/git/gittest"
	"downbeat/backend/ledger"
	"downbeat/backend/library"
	"downbeat/backend/proc"
	"downbeat/backend/tools"
	"downbeat/engines/enginetest"
)

func TestMain(m *testing.M) {
	proc.KeeperMain()
	m.Run()
}

// rig is the whole app on a repository, with a real agent and a scripted model.
type rig struct {
	*app.App
	t       *testing.T
	model   *enginetest.Model
	project backlog.Project
	// repo is the project's folder, and own the library in the data folder.
	repo, own gittest.Repo
}

func newRig(t *testing.T) *rig {
	t.Helper()
	model, home := enginetest.Start(t, "claude-code")
	r := &rig{t: t, model: model, repo: gittest.New(t), App: must(app.Open(t.Context(), app.Options{Home: gittest.TempDir(t), Env: home.Env}))}
	t.Cleanup(func() { _ = r.Close() })
	r.own = r.repo.At(r.Store.Path("library"))
	r.project = must(r.Backlog.CreateProject(t.Context(), backlog.NewProject{Name: "Shop", Folder: r.repo.Dir, Repo: r.repo.Dir}))
	return r
}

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

func errorOf[T any](_ T, err error) error { return err }

func (r *rig) wantFault(err error, code fault.Code, words string) {
	r.t.Helper()
	if fault.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		r.t.Errorf("got %s error %v, want %s with %q", fault.CodeOf(err), err, code, words)
	}
}

func (r *rig) call(tool string, args map[string]any) (result map[string]any, err error) {
	out, err := r.Tools.Call(r.t.Context(), tools.Call{Actor: ledger.Agent(r.project.ID, "Agent", ledger.NewID())}, tool, must(json.Marshal(args)))
	if err == nil {
		err = json.Unmarshal(out, &result)
	}
	return result, err
}

func (r *rig) shelf() library.Shelf { return must(r.Library.Playbooks(r.t.Context(), r.project.ID)) }

func (r *rig) entry(id string) library.Entry {
	r.t.Helper()
	for _, entry := range r.shelf().Entries {
		if entry.Playbook.ID == id {
			return entry
		}
	}
	r.t.Fatalf("no playbook %s; problems: %v", id, r.shelf().Problems)
	return library.Entry{}
}

func skill(id, when string, more ...string) string {
	return "---\nid: " + id + "\nwhen: " + when + "\n" + strings.Join(more, "\n") + "\n---\nSteps for " + when + "\n"
}
