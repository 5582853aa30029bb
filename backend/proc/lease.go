package proc

import (
	"fmt"
	"os"
	"path/filepath"
)

// Lease is an exclusive lock on a file, which the system frees when its holders die.
type Lease struct{ file *os.File }

// TryLease takes the lease at path, creating the file and its folder.
// It returns nil, nil when someone else holds it, in this process or another.
func TryLease(path string) (*Lease, error) {
	var file *os.File
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		file, err = openExclusive(path)
	}
	if err != nil {
		return nil, fmt.Errorf("could not lock %s: %w", path, err)
	}
	if file == nil {
		return nil, nil
	}
	return &Lease{file}, nil
}

// File is for Command.Lease.
func (l *Lease) File() *os.File { return l.file }

// Release gives up this process's hold. The lease is free once every tree started with it is gone too.
func (l *Lease) Release() { closeExclusive(l.file) }
