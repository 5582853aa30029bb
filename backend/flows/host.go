package flows

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"downbeat/backend/command"
	"downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/proc"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
	"downbeat/backend/workflow"
)

// maxValue is below what Linux allows in one environment variable.
const maxValue = 100 << 10

const maxSummaryValue = 200

// host is the workflow.Host of one run in a thread.
type host struct {
	*conductor.Stage
	flows    *Flows
	run      *Run
	progress *progress
	call     tools.Call
	dir      string
	// asksToRun is set unless the person both started the workflow and trusted its commands.
	asksToRun bool
	// statesOutput is set when the file has an output, rather than leaving its last step's.
	showsOutput, statesOutput bool

	mu sync.Mutex
	// entries counts the journal's entries for each path.
	entries map[string]int
	// sessions are those of the agent steps that have taken a turn.
	sessions map[string]bool
}

func (h *host) Report(event workflow.Event) { h.progress.report(event) }

// Emit keeps one run's cards apart from those of another run of the same workflow.
func (h *host) Emit(block turn.Block) {
	if block.Card != nil {
		card := *block.Card
		card.ID = h.run.ID + "/" + card.ID
		if err := h.ShowCard(card, h.run.Title); err != nil {
			h.Stage.Emit(turn.Block{Kind: turn.KindError, Text: err.Error()})
		}
		return
	}
	h.Stage.Emit(block)
}

func (h *host) Card(ctx context.Context, id string) (turn.Card, error) {
	return h.Stage.Card(ctx, h.run.ID+"/"+id)
}

func (h *host) CallTool(ctx context.Context, name string, args json.RawMessage) (json.RawMessage, error) {
	return h.flows.Tools.Call(ctx, h.call, name, args)
}

func (h *host) Complete(ctx context.Context, system, text string) (string, error) {
	return h.flows.Worker(ctx, system, text)
}

func (h *host) Sleep(ctx context.Context, wait time.Duration) error {
	woken := make(chan struct{})
	defer h.flows.Store.Clock.After(wait, func() { close(woken) })()
	select {
	case <-woken:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// posixShell is the same language everywhere, since a workflow is shared through its repository. Git for Windows brings one.
func posixShell() string {
	if git, err := exec.LookPath("git"); runtime.GOOS == "windows" && err == nil {
		return filepath.Join(filepath.Dir(git), "..", "bin", "sh.exe")
	}
	return "/bin/sh"
}

func (h *host) Command(ctx context.Context, asked workflow.Command) (workflow.CommandResult, error) {
	// shown is exact, for deciding on; summary is for reading.
	shown, summary := asked.Script, asked.Script
	for _, pair := range slices.Backward(asked.Env) {
		if len(pair) > maxValue || strings.ContainsRune(pair, 0) {
			return workflow.CommandResult{}, fault.New(fault.Invalid, "a value in a command must be text of at most %d kB", maxValue>>10)
		}
		name, value, _ := strings.Cut(pair, "=")
		shown = name + "='" + strings.ReplaceAll(value, "'", `'\''`) + "'; " + shown
		summary = strings.ReplaceAll(summary, "${"+name+"}", value[:min(len(value), maxSummaryValue)])
	}
	if h.asksToRun {
		resume := asked.Meter.Pause()
		decision := h.AskToRun(ctx, shown, h.dir, "The workflow "+h.run.Title)
		if resume(); !decision.Allow {
			return workflow.CommandResult{}, cmp.Or(ctx.Err(), fault.New(fault.Refused, "its command was not allowed. %s", decision.Reason))
		}
	}
	h.Activity("Running " + asked.Step)
	trace, err := command.Run(ctx, h.flows.Supervisor, proc.Command{
		Path: posixShell(), Args: []string{"-c", asked.Script}, Dir: h.dir, Lease: h.Lease(),
		Env: slices.Concat(h.flows.CommandEnv(ctx), h.Env, asked.Env, []string{conductor.SessionVariable + "=" + h.Thread.ID, "DOWNBEAT_HOME=" + h.flows.Store.Path()}),
	}, func(line string) { h.Activity(asked.Step + ": " + line) })
	if trace == nil {
		return workflow.CommandResult{}, err
	}
	trace.Name, trace.Summary = asked.Step, strings.ToValidUTF8(summary, "")
	h.Emit(turn.Block{Kind: turn.KindTrace, Trace: trace})
	return workflow.CommandResult{ExitCode: *trace.ExitCode, Output: trace.Output}, err
}

// stepTurn is an agent step's turn under way, and the submissions made in it.
type stepTurn struct {
	workflow.Request
	calls []workflow.Call
}

// budgeted leaves out cache reads, which an agent program repeats with every request.
func budgeted(tokens turn.Tokens) int64 { return tokens.Input + tokens.CacheWrite + tokens.Output }

// Turn needs no History: the session is a stored thread, which is resumed or recapped like any other.
func (h *host) Turn(ctx context.Context, request workflow.Request) (reply workflow.Reply, err error) {
	f, threadID, current := h.flows, stableID(h.run.ID, request.Session), &stepTurn{Request: request}
	h.mu.Lock()
	h.sessions[request.Session] = true
	h.mu.Unlock()
	f.mu.Lock()
	f.steps[threadID] = current
	f.mu.Unlock()
	run, engine, err := h.Step(ctx, conductor.StepTurn{
		ThreadID: threadID, Title: request.Path, Engine: request.Engine, Model: request.Model, ReadOnly: request.ReadOnly, Text: request.Message,
		Spent: func(tokens turn.Tokens) { request.Meter.Spent(budgeted(tokens)) }, Pause: request.Meter.Pause,
	})
	f.mu.Lock()
	delete(f.steps, threadID)
	reply = workflow.Reply{Text: run.Text, Calls: current.calls, Engine: engine, Tokens: budgeted(*cmp.Or(run.Tokens, &turn.Tokens{}))}
	f.mu.Unlock()
	h.progress.ranIn(request.Step, threadID)
	switch {
	case err != nil:
	case run.ParkedUntil != nil:
		limit := &workflow.Limit{Message: run.Error}
		if thread, _ := f.Conductor.Thread(ctx, threadID); !thread.ParkGuessed {
			limit.LiftsAt = *run.ParkedUntil
		}
		err = limit
	case run.Refusal != "":
		err = &workflow.Refusal{Kind: run.Refusal, Message: run.Error}
	case run.Status == conductor.StatusError || run.Status == conductor.StatusCancelled:
		err = errors.New(cmp.Or(run.Error, "its agent was stopped"))
	}
	return reply, err
}

func (h *host) Dispose(session string) { h.flows.Conductor.Dismiss(stableID(h.run.ID, session)) }
