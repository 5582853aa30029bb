//go:build !windows

package git

import (
	"os/exec"
	"syscall"
)

// detach leaves git without a terminal for ssh to prompt on, and stops it, hooks included, by a signal that lets it
// remove its lock files.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
