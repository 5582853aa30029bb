// Bench measures the release build beside its peer and its floors, in one run, and prints a Markdown table for each part.
//
//	go run ./build/bench [-seed N] [part…]
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"downbeat/backend/proc"
)

// bench is what every part shares.
type bench struct {
	// root is the checkout, and dir a folder that is removed at the end.
	root, dir  string
	seed       uint64
	supervisor *proc.Supervisor
	// backlogs holds the seeded data folder of each size, which parts copy.
	backlogs map[int]string
	display  string
}

func main() {
	proc.KeeperMain()
	b := &bench{root: must(os.Getwd()), supervisor: proc.NewSupervisor(""), backlogs: map[int]string{}}
	flag.Uint64Var(&b.seed, "seed", 1, "the seed of the generated tickets")
	flag.Parse()
	b.dir = must(filepath.EvalSymlinks(must(os.MkdirTemp("", "downbeat-bench-"))))
	defer os.RemoveAll(b.dir)
	defer b.supervisor.Close()

	fmt.Printf("%s/%s, %d cores, seed %d. Medians.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.seed)
	for _, part := range []struct {
		name string
		run  func()
	}{{"mcp", b.mcpCalls}, {"commands", b.commands}, {"turns", b.turns}, {"launch", b.launches}, {"panel", b.panel}, {"workflows", b.workflows}} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), part.name) {
			part.run()
		}
	}
}

func (b *bench) program(name string) string { return filepath.Join(b.root, "build", "bin", name) }

func (b *bench) folder() string { return must(os.MkdirTemp(b.dir, "")) }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
