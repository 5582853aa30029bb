//go:build unix

package proc

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

const keeperFlag = "--keep-process-tree"

// Descriptors that a keeper inherits. The control pipe carries nothing: its end, whether the app closed it
// or died, is the order to end the tree.
const (
	controlFD = 3 + iota
	reportsFD
	leaseFD
)

// report is sent once when the program has started and once when its tree is gone.
type report struct {
	Error    string `json:"error,omitempty"`
	PID      int    `json:"pid,omitempty"`
	ExitCode int    `json:"exitCode,omitempty"`
}

// KeeperMain must be the first call in main and TestMain. In a process that was started as a keeper it does
// that job and exits; otherwise it returns.
func KeeperMain() {
	if len(os.Args) < 4 || os.Args[1] != keeperFlag {
		return
	}
	keep(os.Args[2], os.Args[3], os.Args[4:])
	// Unlike os.Exit, this skips the race detector's one-second pause in test binaries.
	syscall.Exit(0)
}

func keep(dir, path string, args []string) {
	for _, fd := range []int{controlFD, reportsFD, leaseFD} {
		syscall.CloseOnExec(fd)
	}
	reports := json.NewEncoder(os.NewFile(reportsFD, "reports"))
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(controlFD, "control"))
		stop <- syscall.SIGTERM
	}()

	pid, err := launch(dir, path, args)
	if err != nil {
		_ = reports.Encode(report{Error: err.Error()})
		return
	}
	closeAll(os.Stdin, os.Stdout)
	family := watchFamily(pid)
	_ = reports.Encode(report{PID: pid})

	var exitCode int
	exited, childless := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(childless)
		reap(pid, func(code int) { exitCode = code; close(exited) })
	}()
	select {
	case <-stop:
	case <-exited:
	}
	endFamily(family, childless)
	_ = reports.Encode(report{ExitCode: exitCode})
}

func launch(dir, path string, args []string) (int, error) {
	if err := adoptOrphans(); err != nil {
		return 0, err
	}
	if dir != "" {
		if err := os.Chdir(dir); err != nil {
			return 0, err
		}
	}
	child := exec.Command(path, args...)
	child.Dir = "." // makes exec set PWD
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	// A group of its own keeps a script's `kill 0` away from the keeper.
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := child.Start(); err != nil {
		return 0, err
	}
	return child.Process.Pid, nil
}

// reap collects children, adopted ones included, until there are none.
func reap(direct int, exited func(code int)) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return
		case pid == direct && status.Signaled():
			direct = 0
			exited(128 + int(status.Signal()))
		case pid == direct:
			direct = 0
			exited(status.ExitStatus())
		}
	}
}

// endFamily kills again and again, because a dying process may still fork.
func endFamily(family *family, childless <-chan struct{}) {
	signalAll := func(sig syscall.Signal) {
		for _, pid := range family.members() {
			_ = syscall.Kill(pid, sig)
		}
	}
	signalAll(syscall.SIGTERM)
	killAt := time.Now().Add(grace)
	for {
		select {
		case <-childless:
			if family.gone() {
				return
			}
			time.Sleep(10 * time.Millisecond)
		case <-time.After(10 * time.Millisecond):
		}
		if time.Now().After(killAt) {
			signalAll(syscall.SIGKILL)
		}
	}
}

// descendants lists the processes below roots, given the children of each process.
func descendants(children map[int][]int, roots ...int) []int {
	var found []int
	for len(roots) > 0 {
		next := children[roots[0]]
		delete(children, roots[0])
		found, roots = append(found, next...), append(roots[1:], next...)
	}
	return found
}
