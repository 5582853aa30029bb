//go:build unix

package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Shell returns the command that runs script in the platform's shell.
func Shell(script string) (path string, args []string) { return "/bin/sh", []string{"-c", script} }

// ForTerminal returns a command to start on a pseudo-terminal. It is unsupervised, because a keeper would also end
// the browser that a sign-in opened; as in any terminal, it is hung up on when the app dies.
func ForTerminal(command Command) *exec.Cmd {
	child := exec.Command(command.Path, command.Args...)
	child.Dir, child.Env = command.Dir, command.Env
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return child
}

// HangUp ends a started command from ForTerminal, with its process group. exited is closed once it has been waited for.
func HangUp(child *exec.Cmd, exited <-chan struct{}) {
	_ = syscall.Kill(-child.Process.Pid, syscall.SIGHUP)
	select {
	case <-exited:
	case <-time.After(grace):
		_ = syscall.Kill(-child.Process.Pid, syscall.SIGKILL)
	}
}

// tree is the app's side of a keeper.
type tree struct {
	keeper  *exec.Cmd
	control *os.File
	reports *os.File
	decoder *json.Decoder
	pid     int
}

func startTree(keeperPath string, command Command, child stdio) (*tree, error) {
	if keeperPath == "" {
		var err error
		if keeperPath, err = thisProgram(); err != nil {
			return nil, err
		}
	}
	keeperControl, control, controlErr := os.Pipe()
	reports, keeperReports, reportsErr := os.Pipe()

	// The keeper enters the directory itself: a missing one would otherwise be reported as a missing keeper.
	keeper := exec.Command(keeperPath, append([]string{keeperFlag, command.Dir, command.Path}, command.Args...)...)
	keeper.Env = command.Env
	keeper.Stdin, keeper.Stdout, keeper.Stderr = child.in, child.out, child.err
	keeper.ExtraFiles = []*os.File{keeperControl, keeperReports}
	if command.Lease != nil {
		keeper.ExtraFiles = append(keeper.ExtraFiles, command.Lease)
	}
	// In a session of its own, the keeper is out of reach of a Ctrl-C or a group kill meant for the app.
	keeper.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err := errors.Join(controlErr, reportsErr)
	if err == nil {
		err = keeper.Start()
	}
	closeAll(keeperControl, keeperReports)
	if err != nil {
		closeAll(control, reports)
		return nil, err
	}

	t := &tree{keeper: keeper, control: control, reports: reports, decoder: json.NewDecoder(reports)}
	var started report
	if err := t.decoder.Decode(&started); err != nil {
		started.Error = fmt.Sprintf("%s did not act as a process keeper", keeperPath)
	}
	if started.Error != "" {
		closeAll(control, reports)
		_ = keeper.Wait()
		return nil, errors.New(started.Error)
	}
	t.pid = started.PID
	return t, nil
}

func (t *tree) end() { closeAll(t.control) }

func (t *tree) wait() (int, error) {
	defer closeAll(t.control, t.reports)
	var ended report
	lost := t.decoder.Decode(&ended)
	_ = t.keeper.Wait()
	if lost != nil {
		// Without the keeper, the process group is all that can still be reached.
		_ = syscall.Kill(-t.pid, syscall.SIGKILL)
		return -1, errors.New("the process keeper was killed")
	}
	return ended.ExitCode, nil
}
