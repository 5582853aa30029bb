package git

import (
	"os/exec"
	"syscall"
)

// detach leaves git without a console to flash or to prompt on.
func detach(cmd *exec.Cmd) {
	const createNoWindow = 0x08000000
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: createNoWindow}
}
