package proc

import (
	"context"
	"io"
)

// maxOutput is far above what a version or a status takes.
const maxOutput = 1 << 20

// Output is what a short command printed.
type Output struct {
	Stdout   string
	Stderr   string
	ExitCode int
}

// Output runs a command with no input to its end, keeping the first megabyte that it prints.
// When ctx ends first, it ends the tree and returns what was printed along with ctx's error.
func (s *Supervisor) Output(ctx context.Context, command Command) (Output, error) {
	process, err := s.Start(command)
	if err != nil {
		return Output{}, err
	}
	_ = process.Stdin.Close()
	keep := context.AfterFunc(ctx, process.End)
	printed, _ := io.ReadAll(io.LimitReader(process.Stdout, maxOutput))
	_, _ = io.Copy(io.Discard, process.Stdout)
	code, err := process.Wait()
	if !keep() {
		err = ctx.Err()
	}
	return Output{Stdout: string(printed), Stderr: process.StderrTail(), ExitCode: code}, err
}
