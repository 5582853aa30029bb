//go:build linux

package proc_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"downbeat/backend/proc"
)

// unruly prints the ids of itself, a child, a grandchild in its own session that ignores SIGTERM, and a daemon.
const unruly = `
echo $$
sleep 300 & echo $!
sh -c 'setsid sh -c "trap \"\" TERM; echo \$\$; exec sleep 300" & wait' &
(setsid sleep 300 & echo $!)
read line
`

func TestMain(m *testing.M) {
	proc.KeeperMain()
	if path := os.Getenv("PLAY_APP_WITH_LEASE"); path != "" {
		playApp(path)
	}
	os.Exit(m.Run())
}

func playApp(leasePath string) {
	lease, _ := proc.TryLease(leasePath)
	command := shell(unruly)
	command.Lease = lease.File()
	process, _ := proc.NewSupervisor("").Start(command)
	_, _ = io.Copy(os.Stdout, process.Stdout)
	os.Exit(1)
}

func shell(script string) proc.Command {
	path, args := proc.Shell(script)
	return proc.Command{Path: path, Args: args}
}

func supervisor(t *testing.T) *proc.Supervisor {
	t.Parallel()
	s := proc.NewSupervisor("")
	t.Cleanup(s.Close)
	return s
}

func start(t *testing.T, s *proc.Supervisor, command proc.Command) *proc.Process {
	t.Helper()
	process, err := s.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	return process
}

func readTree(t *testing.T, from io.Reader) (pids []int) {
	t.Helper()
	for lines := bufio.NewScanner(from); len(pids) < 4 && lines.Scan(); {
		pid, _ := strconv.Atoi(lines.Text())
		pids = append(pids, pid)
	}
	if len(alive(pids)) != 4 {
		t.Fatalf("the tree did not start: %v", pids)
	}
	return pids
}

func alive(pids []int) (left []int) {
	for _, pid := range pids {
		if pid > 0 && syscall.Kill(pid, 0) == nil {
			left = append(left, pid)
		}
	}
	return left
}

func TestNothingSurvives(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*proc.Supervisor, *proc.Process){
		"a stop":             func(_ *proc.Supervisor, p *proc.Process) { p.End() },
		"quitting":           func(s *proc.Supervisor, _ *proc.Process) { s.Close() },
		"the program's exit": func(_ *proc.Supervisor, p *proc.Process) { p.Finish(time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			s := supervisor(t)
			process := start(t, s, shell(unruly))
			pids := readTree(t, process.Stdout)
			end(s, process)
			if left := alive(pids); left != nil {
				t.Errorf("still alive: %v", left)
			}
		})
	}
}

func TestAKilledAppLeavesNothingAndItsLeaseOutlastsTheTree(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "lease")
	app := exec.Command(os.Args[0])
	app.Env = append(os.Environ(), "PLAY_APP_WITH_LEASE="+path)
	stdout, _ := app.StdoutPipe()
	if err := app.Start(); err != nil {
		t.Fatal(err)
	}
	pids := readTree(t, stdout)
	_ = app.Process.Kill()
	_ = app.Wait()

	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); {
		if lease, _ := proc.TryLease(path); lease != nil {
			defer lease.Release()
			if left := alive(pids); left != nil {
				t.Errorf("the lease was free while these lived: %v", left)
			}
			return
		}
	}
	t.Error("the lease never came free")
}

func TestALeaseHasOneHolder(t *testing.T) {
	s, path := supervisor(t), filepath.Join(t.TempDir(), "new", "lease")
	first, err := proc.TryLease(path)
	if first == nil {
		t.Fatal(err)
	}
	if second, err := proc.TryLease(path); second != nil || err != nil {
		t.Fatalf("taken twice: %v", err)
	}
	command := shell("cat")
	command.Lease = first.File()
	process := start(t, s, command)
	first.Release()
	if second, _ := proc.TryLease(path); second != nil {
		t.Fatal("free while its tree runs")
	}
	process.End()
	if again, _ := proc.TryLease(path); again == nil {
		t.Fatal("not free after its tree ended")
	}
}

func TestACommandGetsItsSettingsAndNoMore(t *testing.T) {
	s, dir := supervisor(t), t.TempDir()
	command := proc.Command{Path: "sh", Dir: dir, Env: []string{"PATH=/usr/bin:/bin", "WORD=a b"}}
	command.Args = []string{"-c", `echo "$WORD|$HOME|$PWD"; for fd in 0 1 2 3 4 5; do [ -e /proc/$$/fd/$fd ] && echo $fd; done; head -c 100000 /dev/zero >&2; echo end >&2; exit 7`}
	got, err := s.Output(t.Context(), command)
	if want := "a b||" + dir + "\n0\n1\n2\n"; err != nil || got.Stdout != want || got.ExitCode != 7 {
		t.Errorf("got %q, code %d, %v; want %q", got.Stdout, got.ExitCode, err, want)
	}
	if len(got.Stderr) != 16<<10 || !strings.HasSuffix(got.Stderr, "end\n") {
		t.Errorf("kept %d bytes of standard error", len(got.Stderr))
	}
}

func TestOutputCanBeMergedAndReadAfterTheEnd(t *testing.T) {
	command := shell("echo out; echo err >&2; kill -9 $$")
	command.MergeStderr = true
	process := start(t, supervisor(t), command)
	code, err := process.Wait()
	printed, _ := io.ReadAll(process.Stdout)
	if code != 137 || err != nil || string(printed) != "out\nerr\n" {
		t.Errorf("got %q, code %d, %v", printed, code, err)
	}
}

func TestAFailedStartNamesItsCause(t *testing.T) {
	s := supervisor(t)
	for cause, command := range map[string]proc.Command{
		"not found in $PATH": {Path: "no-such-program"},
		"/no/such/folder":    {Path: "sh", Dir: "/no/such/folder"},
		"permission denied":  {Path: "/etc/passwd"},
	} {
		if _, err := s.Start(command); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
	s.Close()
	if _, err := s.Start(shell("true")); err == nil {
		t.Error("started after Close")
	}
}

func TestOutputStopsWithItsContext(t *testing.T) {
	s := supervisor(t)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := s.Output(ctx, shell("sleep 300")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
