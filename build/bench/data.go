package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"downbeat/app"
	"downbeat/backend/backlog"
	"downbeat/backend/ledger"
	"downbeat/engines/enginetest"
)

// One word in a hundred tickets, and one in all of them.
const (
	rareWord   = "zeppelin"
	commonWord = "customer"
)

// writer makes up text whose words are as unevenly common as those of a language.
type writer struct {
	words []string
	pick  *rand.Zipf
}

func newWriter(seed, stream uint64) *writer {
	random := rand.New(rand.NewPCG(seed, 0))
	w := &writer{words: make([]string, 20_000)}
	for i := range w.words {
		for range 2 + random.IntN(3) {
			w.words[i] += string("bcdfghklmnprstvw"[random.IntN(16)]) + string("aeiou"[random.IntN(5)])
		}
	}
	w.pick = rand.NewZipf(rand.New(rand.NewPCG(seed, stream+1)), 1.1, 8, uint64(len(w.words)-1))
	return w
}

func (w *writer) text(words int) string {
	out := make([]string, words)
	for i := range out {
		out[i] = w.words[w.pick.Uint64()]
	}
	return strings.Join(out, " ")
}

// ticket n, from 1: three are in progress, three in ten are done, and every fifth waits for the one before.
func (w *writer) ticket(n int) backlog.Draft {
	draft := backlog.Draft{Title: w.text(5), Body: commonWord + " " + w.text(69), Status: backlog.StatusTodo}
	for range 3 {
		draft.Criteria = append(draft.Criteria, backlog.Criterion{Text: w.text(6)})
	}
	if n%100 == 0 {
		draft.Body += " " + rareWord
	}
	if n%5 == 0 {
		draft.BlockedBy = []string{fmt.Sprint("TASK-", n-1)}
	}
	if n <= 3 {
		draft.Status = backlog.StatusInProgress
	} else if n%10 >= 7 {
		draft.Status = backlog.StatusDone
	}
	return draft
}

// place is a folder to run a program in, with an environment built from nothing.
type place struct {
	dir string
	env []string
}

func (p place) run(program string, args ...string) []byte {
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stderr = p.dir, p.env, os.Stderr
	return must(command.Output())
}

// repository returns a throwaway home, whose agents talk to modelURL, and a repository with one commit.
func (b *bench) repository(dir, modelURL string, agents ...string) place {
	p := place{dir: dir, env: must(enginetest.NewHome(b.folder(), modelURL, agents...)).Env}
	if os.Mkdir(dir, 0o700) == nil {
		p.run("git", "init", "-q")
		p.run("git", "commit", "-q", "--allow-empty", "-m", "Start")
	}
	return p
}

// nowhere is a model address for parts that run no agent.
const nowhere = "http://127.0.0.1:9"

// ours returns a place with its own copy of a data folder that holds this many tickets, and that folder.
func (b *bench) ours(tickets int, modelURL string, agents ...string) (place, string) {
	p := b.repository(filepath.Join(b.dir, "project"), modelURL, agents...)
	if b.backlogs[tickets] == "" {
		b.backlogs[tickets] = b.seedBacklog(p, tickets)
	}
	home := b.folder()
	check(os.CopyFS(home, os.DirFS(b.backlogs[tickets])))
	p.env = append(p.env, "DOWNBEAT_HOME="+home)
	return p, home
}

func (b *bench) seedBacklog(p place, tickets int) string {
	ctx, home := context.Background(), b.folder()
	a := must(app.Open(ctx, app.Options{Home: home, Env: p.env}))
	defer a.Close()
	project := must(a.Backlog.CreateProject(ctx, backlog.NewProject{Name: "Bench", Prefix: "TASK", Folder: p.dir, Repo: p.dir}))
	w := newWriter(b.seed, 0)
	check(a.Backlog.Edit(ctx, ledger.Person(project.ID), func(e *backlog.Editor) error {
		for n := 1; n <= tickets; n++ {
			must(e.Create(w.ticket(n)))
		}
		return nil
	}))
	return home
}

// peerProgram is Backlog.md's own binary, without the Node.js launcher that npm puts before it.
func (b *bench) peerProgram() string {
	found := must(filepath.Glob(filepath.Join(b.root, "build", "bench", "peer", "node_modules", "backlog.md-*", "backlog")))
	if len(found) == 0 {
		panic("the peer is not installed; run `make bench`")
	}
	return found[0]
}

// peer returns a Backlog.md project with the same tickets, and with its slow scan of branches turned off.
func (b *bench) peer(tickets int) place {
	p := b.repository(filepath.Join(b.folder(), "peer"), nowhere)
	p.run(b.peerProgram(), "init", "Bench", "--defaults", "--integration-mode", "none",
		"--check-branches", "false", "--include-remote", "false", "--auto-open-browser", "false")
	statuses := map[backlog.Status]string{backlog.StatusTodo: "To Do", backlog.StatusInProgress: "In Progress", backlog.StatusDone: "Done"}
	w := newWriter(b.seed, 0)
	for n := 1; n <= tickets; n++ {
		t := w.ticket(n)
		text := fmt.Sprintf("---\nid: TASK-%d\ntitle: %s\nstatus: %s\nassignee: []\ncreated_date: '2027-01-01 12:00'\nlabels: []\ndependencies: [%s]\nordinal: %d\n---\n\n"+
			"## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\n%s\n<!-- SECTION:DESCRIPTION:END -->\n\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n",
			n, t.Title, statuses[t.Status], strings.Join(t.BlockedBy, ", "), n*1000, t.Body)
		for i, criterion := range t.Criteria {
			text += fmt.Sprintf("- [ ] #%d %s\n", i+1, criterion.Text)
		}
		name := fmt.Sprintf("task-%d - %s.md", n, strings.ReplaceAll(t.Title, " ", "-"))
		check(os.WriteFile(filepath.Join(p.dir, "backlog", "tasks", name), []byte(text+"<!-- AC:END -->\n"), 0o600))
	}
	return p
}
