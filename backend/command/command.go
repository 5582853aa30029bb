// Package command runs a project's own commands under the supervisor, and describes each for a transcript.
package command

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"downbeat/backend/proc"
	"downbeat/backend/turn"
)

// maxOutput is how much of the end of a command's output is kept, in bytes.
const maxOutput = 30 << 10

// Run runs a command with no input, calling show with its latest line as it goes. An exit code other than 0 is not an
// error. The trace, which lacks only its Name and Summary, is nil if the command did not start.
func Run(ctx context.Context, supervisor *proc.Supervisor, command proc.Command, show func(line string)) (*turn.Trace, error) {
	began := time.Now()
	command.MergeStderr = true
	process, err := supervisor.Start(command)
	if err != nil {
		return nil, err
	}
	_ = process.Stdin.Close()
	defer context.AfterFunc(ctx, process.End)()
	output := &liveOutput{show: show}
	_, _ = io.Copy(output, process.Stdout)
	code, err := process.Wait()

	trace := &turn.Trace{
		Action: turn.ActionCommand, ExitCode: &code, Output: output.String(), DurationMS: time.Since(began).Milliseconds(), Outcome: turn.OutcomeFailed,
	}
	if ctx.Err() != nil {
		trace.Outcome, err = turn.OutcomeInterrupted, ctx.Err()
	} else if err == nil && code == 0 {
		trace.Outcome, trace.OK = turn.OutcomeSuccess, true
	}
	return trace, err
}

// liveOutput keeps the end of what a command prints, and shows its latest line as it goes.
type liveOutput struct {
	show func(line string)
	tail []byte
	cut  bool
}

func (o *liveOutput) Write(data []byte) (int, error) {
	if o.tail = append(o.tail, data...); len(o.tail) > maxOutput {
		o.tail, o.cut = o.tail[len(o.tail)-maxOutput:], true
	}
	if text := strings.TrimSpace(string(data)); text != "" {
		o.show(fmt.Sprintf("%.120s", text[strings.LastIndexAny(text, "\r\n")+1:]))
	}
	return len(data), nil
}

func (o *liveOutput) String() string {
	text := strings.ToValidUTF8(string(o.tail), "")
	if o.cut {
		return "[earlier output left out]\n" + text
	}
	return text
}
