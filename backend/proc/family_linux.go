package proc

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// thisProgram stays valid when an upgrade replaces the file while the app runs.
func thisProgram() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes daemons the keeper's children, so having no child means that the tree is gone.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

type family struct{}

func watchFamily(int) *family { return &family{} }

func (*family) gone() bool { return true }

func (*family) members() []int {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The state and the parent follow the program's name, which may itself hold spaces and brackets.
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			parent, _ := strconv.Atoi(string(fields[1]))
			children[parent] = append(children[parent], pid)
		}
	}
	return descendants(children, os.Getpid())
}
