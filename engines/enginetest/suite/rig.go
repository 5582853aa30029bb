// Package suite is the one set of cases that every engine passes, and the rig that engines' own tests share.
package suite

import (
	"bytes"
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"downbeat/backend/proc"
	"downbeat/backend/turn"
	"downbeat/engines"
	"downbeat/engines/enginetest"
)

// patience only turns a hang into a failure.
const patience = 90 * time.Second

// Rig is one engine, a scripted model, and a repository to work in.
type Rig struct {
	Model  *enginetest.Model
	Home   enginetest.Home
	Engine turn.Engine
	// Setup is for the next session to be opened.
	Setup turn.Setup
	// Woken receives the engine's calls to Setup.Wake.
	Woken chan struct{}

	mark    string
	notes   notes
	session turn.Session
	history []turn.Message
}

// New is the rig for one of the pinned agent programs. env is added to its environment.
func New(t *testing.T, id string, env ...string) *Rig {
	t.Helper()
	return NewWith(t, id, func(_ *Rig, deps *engines.Deps) { deps.Env = append(deps.Env, env...) }, id)
}

// NewWith lets a test adjust what the engines are built from, and choose which programs are installed.
func NewWith(t *testing.T, id string, adjust func(*Rig, *engines.Deps), installed ...string) *Rig {
	t.Helper()
	r := &Rig{Woken: make(chan struct{}, 8), mark: "TEST_RIG=" + rand.Text()}
	r.Model, r.Home = enginetest.Start(t, installed...)
	r.Setup = turn.Setup{
		Purpose: turn.Code, Dir: filepath.Join(filepath.Dir(r.Home.Dir), "my répo"), TrustDir: true,
		Instructions: "Always sign off as Marigold.", Tools: r.notes.serve(t), Env: []string{r.mark},
		Wake: func() { r.Woken <- struct{}{} },
	}
	r.Write(t, "README.md", "An aardvark lives here.\n")
	git := exec.Command("sh", "-c", "git init -q && git add . && git commit -qm Start")
	git.Dir, git.Env = r.Setup.Dir, r.Home.Env
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	deps := engines.Deps{Supervisor: proc.NewSupervisor(""), Env: slices.Clone(r.Home.Env)}
	t.Cleanup(func() { r.Close(); deps.Supervisor.Close() })
	adjust(r, &deps)
	all := engines.New(deps).All()
	at := slices.IndexFunc(all, func(e turn.Engine) bool { return e.Describe().ID == id })
	if at < 0 {
		t.Fatalf("there is no engine %q", id)
	}
	r.Engine = all[at]
	return r
}

// Session returns the warm session or, as the conductor does, opens one that resumes the thread.
func (r *Rig) Session(t *testing.T) turn.Session {
	t.Helper()
	if r.session == nil || !r.session.Alive() {
		r.Close()
		session, err := r.Engine.Open(t.Context(), r.Setup)
		if err != nil {
			t.Fatalf("could not open a session: %v %s", err, dump(err))
		}
		r.session = session
	}
	return r.session
}

// Close ends the session, so that the next turn takes up a changed Setup.
func (r *Rig) Close() {
	if r.session != nil {
		r.session.Close()
		r.session = nil
	}
}

// Begin starts a turn.
func (r *Rig) Begin(t *testing.T, input turn.Input, decide Decider) *Host {
	t.Helper()
	session := r.Session(t)
	ctx, stop := context.WithCancel(t.Context())
	h := &Host{Stop: stop, t: t, rig: r, decide: decide, history: r.history, ended: make(chan struct{})}
	t.Cleanup(func() { <-h.ended })
	go func() {
		defer close(h.ended)
		result := session.Turn(ctx, input, h)
		seen := h.Seen()
		if seen.SessionID != "" {
			r.Setup.Resume = seen.SessionID
		}
		r.history = append(r.history, turn.Message{Role: turn.RoleUser, Block: turn.Block{Kind: turn.KindText, Text: input.Text}})
		for _, block := range seen.Blocks {
			r.history = append(r.history, turn.Message{Role: turn.RoleAgent, Block: block})
		}
		h.record(func(s *Seen) { s.endText(); s.Result = result })
	}()
	return h
}

// Play scripts the model's replies to a new message and starts that turn.
func (r *Rig) Play(t *testing.T, decide Decider, replies ...enginetest.Reply) *Host {
	t.Helper()
	text := "Request " + rand.Text()
	r.Model.Script(enginetest.On(text, replies...))
	return r.Begin(t, turn.Input{Text: text}, decide)
}

// Steer gives the running turn a message.
func (r *Rig) Steer(t *testing.T, id, text string) {
	t.Helper()
	if err := r.session.(turn.Steerer).Steer(t.Context(), id, turn.Input{Text: text}); err != nil {
		t.Fatal(err)
	}
}

// Write makes a file, in the repository unless its path is absolute.
func (r *Rig) Write(t *testing.T, path, text string) {
	t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Setup.Dir, path)
	}
	if err := enginetest.WriteFile(path, text); err != nil {
		t.Fatal(err)
	}
}

// Exists reports whether the repository has a file.
func (r *Rig) Exists(name string) bool {
	_, err := os.Stat(filepath.Join(r.Setup.Dir, name))
	return err == nil
}

// Processes returns the command line of each process that this rig's sessions started, keepers aside, by id.
func (r *Rig) Processes() map[int]string {
	found := map[int]string{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if env, _ := os.ReadFile("/proc/" + entry.Name() + "/environ"); err != nil || !bytes.Contains(env, []byte(r.mark)) {
			continue
		}
		if line, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline"); !bytes.Contains(line, []byte("--keep-process-tree")) {
			found[pid] = string(bytes.ReplaceAll(line, []byte{0}, []byte{' '}))
		}
	}
	return found
}

// Eventually waits for a condition.
func Eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Want fails the test unless ok, showing what was got.
func Want(t *testing.T, ok bool, what string, got any) {
	t.Helper()
	if !ok {
		t.Fatalf("want %s; got %s", what, dump(got))
	}
}
