//go:build unix

package proc

import (
	"errors"
	"os"
	"syscall"
	"time"
)

func openExclusive(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		// Any program that is being started holds a copy of every descriptor, a just released lease's included,
		// until a moment after the fork returns.
		time.Sleep(5 * time.Millisecond)
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	}
	if err == nil {
		return file, nil
	}
	closeAll(file)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, err
}

// closeExclusive must not unlock, which would take the lease from the keepers too.
func closeExclusive(file *os.File) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	closeAll(file)
}
