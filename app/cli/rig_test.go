//go:build unix

package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"downbeat/backend/git/gittest"
	"downbeat/engines/enginetest"
)

// programVariable hands the built program from TestMain to the tests.
const programVariable = "DOWNBEAT_TEST_PROGRAM"

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "downbeat-cli-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "downbeat")
	if out, err := exec.Command("go", "build", "-o", program, "downbeat").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	if err := os.Setenv(programVariable, program); err != nil {
		panic(err)
	}
	m.Run()
}

// person types commands in a repository, with a throwaway home in which the given agents talk to a scripted model.
type person struct {
	t     *testing.T
	model *enginetest.Model
	repo  gittest.Repo
	env   []string
}

func newPerson(t *testing.T, repo gittest.Repo, agents ...string) person {
	t.Helper()
	model, home := enginetest.Start(t, agents...)
	if err := os.Symlink(os.Getenv(programVariable), filepath.Join(home.Bin, "downbeat")); err != nil {
		t.Fatal(err)
	}
	return person{t: t, model: model, repo: repo, env: append(home.Env, "DOWNBEAT_HOME="+gittest.TempDir(t))}
}

func (p person) in(dir string) person {
	p.repo = p.repo.At(dir)
	return p
}

func (p person) with(env ...string) person {
	p.env = slices.Concat(p.env, env)
	return p
}

func (p person) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), os.Getenv(programVariable), args...)
	cmd.Dir, cmd.Env = p.repo.Dir, p.env
	return cmd
}

// exits runs a command that must end with this code, and returns what it printed.
func (p person) exits(code int, args ...string) (stdout, stderr string) {
	p.t.Helper()
	var out, complaint strings.Builder
	cmd := p.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &complaint
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		p.t.Fatalf("downbeat %s: %v, want exit code %d\n%s%s", strings.Join(args, " "), err, code, &out, &complaint)
	}
	return out.String(), complaint.String()
}

func (p person) run(args ...string) string {
	p.t.Helper()
	out, _ := p.exits(0, args...)
	return out
}

// refused runs a command that must end with this code and give this reason.
func (p person) refused(code int, reason string, args ...string) {
	p.t.Helper()
	_, complaint := p.exits(code, args...)
	p.wantIn(complaint, reason)
}

// result runs a command with --json.
func result[T any](p person, args ...string) (value T) {
	p.t.Helper()
	out := p.run(append(args, "--json")...)
	if err := json.Unmarshal([]byte(out), &value); err != nil {
		p.t.Fatalf("downbeat %s printed %q: %v", strings.Join(args, " "), out, err)
	}
	return value
}

func (p person) wantIn(text string, parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

// await polls, since what it waits for happens in other processes.
func (p person) await(what string, happened func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("gave up waiting until %s", what)
		}
	}
}
