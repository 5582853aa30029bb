package proc

import (
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const zombie = 5 // SZOMB in <sys/proc.h>

func thisProgram() (string, error) { return os.Executable() }

// adoptOrphans cannot be had on macOS, so family remembers descendants instead.
// A daemon that leaves its group and loses its parent between two looks escapes.
func adoptOrphans() error { return nil }

type family struct {
	group int

	mu sync.Mutex
	// started tells a member from a later process with the same id.
	started map[int]unix.Timeval
}

func watchFamily(group int) *family {
	f := &family{group: group}
	go func() {
		for range time.Tick(time.Second) {
			f.members()
		}
	}()
	return f
}

func (f *family) gone() bool { return len(f.members()) == 0 }

func (f *family) members() []int {
	f.mu.Lock()
	defer f.mu.Unlock()
	processes, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return slices.Collect(maps.Keys(f.started))
	}
	children, started := map[int][]int{}, map[int]unix.Timeval{}
	var known []int
	for i := range processes {
		process := &processes[i]
		if process.Proc.P_stat == zombie {
			continue
		}
		pid, parent := int(process.Proc.P_pid), int(process.Eproc.Ppid)
		children[parent] = append(children[parent], pid)
		started[pid] = process.Proc.P_starttime
		if at, seen := f.started[pid]; (seen && at == started[pid]) || int(process.Eproc.Pgid) == f.group {
			known = append(known, pid)
		}
	}
	f.started = map[int]unix.Timeval{}
	for _, pid := range slices.Concat(known, descendants(children, append(known, os.Getpid())...)) {
		f.started[pid] = started[pid]
	}
	return slices.Collect(maps.Keys(f.started))
}
