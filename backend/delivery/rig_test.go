package delivery_test

import (
	"strings"
	"testing"

	"downbeat/app"
	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/delivery"
	"downbeat/backend/fault"
	"downbeat/backend/git/gittest"
	"downbeat/backend/ledger"
	"downbeat/backend/proc"
	"downbeat/backend/turn"
	"downbeat/engines/enginetest"
)

func TestMain(m *testing.M) {
	proc.KeeperMain()
	m.Run()
}

// rig is the whole app on a repository with one ticket, SHOP-1, with a real agent and a scripted model.
type rig struct {
	*app.App
	t       *testing.T
	model   *enginetest.Model
	repo    gittest.Repo
	project int64
	board   int64
}

const key = "SHOP-1"

func newRig(t *testing.T, repo gittest.Repo) *rig {
	t.Helper()
	model, home := enginetest.Start(t, "claude-code")
	r := &rig{t: t, model: model, repo: repo, App: must(app.Open(t.Context(), app.Options{Home: gittest.TempDir(t), Env: home.Env}))}
	t.Cleanup(func() { _ = r.Close() })
	opened := must(r.Delivery.Open(t.Context(), delivery.OpenRequest{Folder: repo.Dir, Prefix: "SHOP", WithoutRepository: true}))
	r.project, r.board = opened.Project.ID, opened.BoardID
	r.add(backlog.Draft{Title: "Coupon codes ignore letter case, café 咖啡"})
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
		r.t.Fatalf("got %s error %v, want %s with %q", fault.CodeOf(err), err, code, words)
	}
}

func (r *rig) add(draft backlog.Draft) backlog.Ticket {
	return must(r.Backlog.Create(r.t.Context(), ledger.Person(r.project), draft))
}

func (r *rig) ticket() backlog.Ticket { return must(r.Backlog.Get(r.t.Context(), r.project, key)) }

func (r *rig) wantStatus(status backlog.Status) {
	r.t.Helper()
	if got := r.ticket().Status; got != status {
		r.t.Fatalf("%s is %s, want %s", key, got, status)
	}
}

func allowAll(turn.Permission) (turn.Decision, bool) { return turn.Decision{Allow: true}, true }

func (r *rig) begin(request delivery.StartRequest) (delivery.Started, error) {
	if request.Key == "" {
		request.Key = key
	}
	if request.Approver == nil {
		request.Approver = allowAll
	}
	return r.Delivery.Start(r.t.Context(), request)
}

// start runs SHOP-1 to the end of a turn in which the model gives these replies.
func (r *rig) start(request delivery.StartRequest, replies ...enginetest.Reply) conductor.Run {
	r.t.Helper()
	request.Text = ledger.NewID()
	r.model.Script(enginetest.On(request.Text, replies...))
	return must(r.Conductor.Wait(r.t.Context(), must(r.begin(request)).ThreadID))
}

// started returns the worktree of SHOP-1, after a turn that changed nothing.
func (r *rig) started() gittest.Repo {
	r.t.Helper()
	if run := r.start(delivery.StartRequest{}); run.Status != conductor.StatusDone {
		r.t.Fatalf("the run ended %s: %s", run.Status, run.Error)
	}
	return r.worktree()
}

func (r *rig) worktree() gittest.Repo { return r.repo.At(r.ticket().Worktree) }

func (r *rig) setup() delivery.Setup { return must(r.Delivery.Setup(r.t.Context(), r.board)) }

func (r *rig) trust() { check(r.Delivery.Trust(r.t.Context(), r.board, r.setup().Digest)) }

func (r *rig) diff() delivery.Diff {
	return must(r.Delivery.Diff(r.t.Context(), delivery.Target{Key: key}))
}

func (r *rig) changed() string {
	var paths []string
	for _, file := range r.diff().Files {
		paths = append(paths, file.Path)
	}
	return strings.Join(paths, " ")
}

func (r *rig) merge() error {
	return errorOf(r.Delivery.Merge(r.t.Context(), delivery.MergeRequest{Target: delivery.Target{Key: key}}))
}

// told reports whether a thread's notes or command output hold some words.
func (r *rig) told(threadID, words string) bool {
	for _, message := range must(r.Conductor.Snapshot(r.t.Context(), conductor.Window{ThreadID: threadID})).Messages {
		if block := message.Block; strings.Contains(block.Text, words) || block.Trace != nil && strings.Contains(block.Trace.Output, words) {
			return true
		}
	}
	return false
}

func (r *rig) awaitActivity(threadID, words string) {
	check(r.Conductor.Follow(r.t.Context(), threadID, func() (bool, error) {
		thread, err := r.Conductor.Thread(r.t.Context(), threadID)
		return strings.Contains(thread.Activity, words) || !thread.Running, err
	}))
}
