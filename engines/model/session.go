package model

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
	"downbeat/engines/internal/code"
	"downbeat/engines/internal/prompt"
	"downbeat/engines/internal/report"
)

const (
	maxProlongings = 3
	maxResult      = 100 << 10
)

type session struct {
	engine    *Engine
	setup     turn.Setup
	maxSteps  int
	maxTokens int64
	// room shrinks when the model turns out to take less.
	room int

	mu      sync.Mutex
	running bool
	steers  []steer
}

type steer struct {
	id      string
	message turn.ModelMessage
}

func (*session) Alive() bool { return true }
func (*session) Close()      {}

// Steer implements turn.Steerer.
func (s *session) Steer(_ context.Context, id string, input turn.Input) error {
	message, err := userMessage(input)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.running {
		return report.ErrTurnOver
	}
	s.steers = append(s.steers, steer{id, message})
	return nil
}

// takeSteers empties the queue, and says whether more will be accepted.
func (s *session) takeSteers(running bool) (taken []steer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken, s.steers, s.running = s.steers, nil, running
	return taken
}

func (s *session) steered() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.steers) > 0
}

func userMessage(input turn.Input) (turn.ModelMessage, error) {
	parts, err := prompt.Parts(input)
	text, files := prompt.Join(parts)
	message := turn.ModelMessage{Role: turn.RoleUser, Text: text}
	for _, file := range files {
		message.Images = append(message.Images, turn.Image{Type: file.Type, Data: file.Data})
	}
	return message, err
}

// Turn implements turn.Session.
func (s *session) Turn(ctx context.Context, input turn.Input, host turn.Host) turn.Result {
	s.takeSteers(true)
	defer s.takeSteers(false)
	stop, err := s.loop(ctx, input, host)
	host.EndText()
	switch {
	case ctx.Err() != nil:
		return turn.Result{Stop: turn.StopCancelled}
	case err != nil:
		return turn.Failed(err)
	}
	return turn.Result{Stop: stop}
}

func (s *session) loop(ctx context.Context, input turn.Input, host turn.Host) (turn.Stop, error) {
	message, err := userMessage(input)
	if err != nil {
		return "", err
	}
	profile, err := s.engine.choose(ctx, s.setup.Options[turn.OptionModel])
	if err != nil {
		return "", err
	}
	history, err := host.History(ctx)
	if err != nil {
		return "", err
	}
	request := turn.ModelRequest{
		RunID: input.RunID, System: s.setup.Instructions,
		Tools: slices.Concat(host.Tools(), code.NewReader(s.setup).Tools()), Messages: append(replay(history), message),
	}
	sender := sender{profiles: s.engine.profiles, hooks: s.engine.hooks(), profile: profile, room: s.room, watcher: host, earlier: len(request.Messages) - 1}
	defer func() { s.room = sender.room }()
	budget := func(note string, args ...any) (turn.Stop, error) {
		host.Emit(turn.Block{Kind: turn.KindNote, Text: fmt.Sprintf(note, args...) + " Send a message to continue."})
		return turn.StopBudget, nil
	}

	for prolonged := 0; ctx.Err() == nil; {
		if request.Step++; request.Step > s.maxSteps {
			return budget("Stopped after %d requests, the limit for one turn.", s.maxSteps)
		}
		if used := sender.usage.Tokens; used.Input+used.CacheWrite+used.Output >= s.maxTokens {
			return budget("Stopped after %d tokens, the limit for one turn.", s.maxTokens)
		}
		for _, steer := range s.takeSteers(true) {
			host.Steered(steer.id)
			request.Messages = append(request.Messages, steer.message)
		}
		reply, err := sender.send(ctx, request)
		if err != nil {
			return "", err
		}
		host.EndText()
		request.Profile, request.Messages = sender.profile, append(request.Messages, reply.ModelMessage)
		switch {
		case len(reply.Calls) > 0:
			results := turn.ModelMessage{Role: turn.RoleUser}
			for _, call := range reply.Calls {
				if ctx.Err() == nil {
					results.Results = append(results.Results, s.runTool(ctx, host, call))
				}
			}
			request.Messages = append(request.Messages, results)
		case reply.Truncated:
			return budget("The reply reached the model's length limit.")
		case s.steered():
		default:
			more := ""
			if prolonged < maxProlongings {
				more = prolong(ctx, sender.hooks, request, reply)
			}
			if more == "" {
				return turn.StopEnd, nil
			}
			prolonged++
			request.Messages = append(request.Messages, turn.ModelMessage{Role: turn.RoleUser, Text: more})
		}
	}
	return turn.StopCancelled, nil
}

func prolong(ctx context.Context, hooks []turn.ModelHook, request turn.ModelRequest, reply turn.ModelReply) (message string) {
	for _, hook := range hooks {
		if hook.Ending != nil && message == "" {
			listen(func() { message = hook.Ending(ctx, request, reply) })
		}
	}
	return message
}

// listen runs a hook whose failure must not cost the turn.
func listen(hook func()) {
	if err := fault.Guard(func() error { hook(); return nil }); err != nil {
		slog.Warn("a model hook failed", "error", err)
	}
}

// runTool runs calls one after another, in the model's order, because a later one may depend on an earlier one's write.
func (s *session) runTool(ctx context.Context, host turn.Host, call turn.ToolCall) turn.ToolResult {
	var args map[string]any
	malformed := json.Unmarshal(call.Args, &args)
	action, ours := code.Action(call.Name)
	path, _ := args["path"].(string)
	trace := turn.Trace{Name: call.Name, Action: action, Args: string(call.Args), Outcome: turn.OutcomeSuccess}
	what := turn.Permission{Tool: call.Name}
	if path != "" {
		what.Paths = []string{path}
	}
	trace.Summary = report.Summary(what, report.Subject(args), s.setup.Dir)
	host.Activity(report.Activity(trace))

	started := time.Now()
	var output []byte
	var err error
	switch {
	case malformed != nil:
		err = fmt.Errorf("Nothing was done: the arguments are not a JSON object (%w). Call the tool again, with less text if they were cut off.", malformed)
	case ours:
		output, err = code.NewReader(s.setup).Call(ctx, call.Name, call.Args)
	default:
		output, err = host.CallTool(ctx, call.Name, call.Args)
	}
	if err != nil {
		output, trace.Outcome = []byte(err.Error()), turn.OutcomeFailed
	}
	if err != nil && ctx.Err() != nil {
		trace.Outcome = turn.OutcomeInterrupted
	}
	trace.OK, trace.Output, trace.DurationMS = err == nil, clip(string(output), maxResult), time.Since(started).Milliseconds()
	host.Emit(turn.Block{Kind: turn.KindTrace, Trace: &trace})
	return turn.ToolResult{CallID: call.ID, Text: trace.Output, Failed: err != nil}
}

// clip never returns "", which providers refuse as a result.
func clip(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "\n[The rest was cut off.]"
	}
	if text == "" {
		return "(nothing)"
	}
	return text
}
