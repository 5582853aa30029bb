package suite

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"downbeat/backend/turn"
)

// Seen is what an engine reported during a turn.
type Seen struct {
	Result turn.Result
	// Blocks include finished replies, and a status block for each steer at the point where it was read.
	Blocks      []turn.Block
	Streaming   string
	Deltas      int
	Activity    string
	SessionID   string
	Usage       turn.Usage
	Retries     []turn.Retry
	Permissions []turn.Permission
	Questions   []turn.Question
	Steered     []string
	Mode        turn.Mode
}

// Text joins the finished replies.
func (s Seen) Text() string {
	var texts []string
	for _, block := range s.Blocks {
		if block.Kind == turn.KindText {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "|")
}

// Traces returns the tool calls in order.
func (s Seen) Traces() (traces []turn.Trace) {
	for _, block := range s.Blocks {
		if block.Trace != nil {
			traces = append(traces, *block.Trace)
		}
	}
	return traces
}

// Failure returns the turn's error, or an empty failure if it had none that an engine explains.
func (s Seen) Failure() turn.Failure {
	if failure, ok := errors.AsType[*turn.Failure](s.Result.Err); ok {
		return *failure
	}
	return turn.Failure{}
}

// Decider answers permission requests.
type Decider func(context.Context, turn.Permission) turn.Decision

// Allow says yes to everything.
func Allow(context.Context, turn.Permission) turn.Decision { return turn.Decision{Allow: true} }

// Deny says no to everything.
func Deny(context.Context, turn.Permission) turn.Decision { return turn.Decision{Reason: "not today"} }

// Host records one turn, and fails the test if the engine calls it after that turn.
type Host struct {
	// Stop cancels the turn.
	Stop context.CancelFunc

	t       *testing.T
	rig     *Rig
	decide  Decider
	history []turn.Message
	ended   chan struct{}

	mu   sync.Mutex
	seen Seen
}

func (h *Host) record(change func(*Seen)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.seen.Result.Stop != "" {
		h.t.Error("the engine called its host after the turn")
	}
	change(&h.seen)
}

// Seen returns what has been reported so far.
func (h *Host) Seen() Seen {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.seen
}

// Until waits for a condition while the turn runs.
func (h *Host) Until(what string, condition func(Seen) bool) {
	h.t.Helper()
	Eventually(h.t, what, func() bool {
		seen := h.Seen()
		if seen.Result.Stop != "" && !condition(seen) {
			h.t.Fatalf("the turn ended before %s: %s", what, dump(seen))
		}
		return condition(seen)
	})
}

// End waits for the turn and checks why it ended.
func (h *Host) End(want turn.Stop) Seen {
	h.t.Helper()
	select {
	case <-h.ended:
	case <-time.After(patience):
		h.t.Fatalf("the turn did not end: %s", dump(h.Seen()))
	}
	seen := h.Seen()
	if seen.Result.Stop != want || (seen.Result.Err != nil) != (want == turn.StopError) {
		h.t.Fatalf("the turn ended with %q (%v), want %q: %s", seen.Result.Stop, seen.Result.Err, want, dump(seen))
	}
	return seen
}

func dump(value any) string {
	text, _ := json.Marshal(value)
	return string(text[:min(len(text), 3000)])
}

func (s *Seen) endText() {
	if s.Streaming != "" {
		s.Blocks, s.Streaming = append(s.Blocks, turn.Block{Kind: turn.KindText, Text: s.Streaming}), ""
	}
}

// The rest implements turn.Host.

func (h *Host) SessionStarted(id string)   { h.record(func(s *Seen) { s.SessionID = id }) }
func (h *Host) Text(delta string)          { h.record(func(s *Seen) { s.Streaming += delta; s.Deltas++ }) }
func (h *Host) EndText()                   { h.record((*Seen).endText) }
func (h *Host) DropText()                  { h.record(func(s *Seen) { s.Streaming = "" }) }
func (h *Host) Activity(what string)       { h.record(func(s *Seen) { s.Activity = what }) }
func (h *Host) Usage(total turn.Usage)     { h.record(func(s *Seen) { s.Usage = total }) }
func (h *Host) ModeChanged(mode turn.Mode) { h.record(func(s *Seen) { s.Mode = mode }) }
func (h *Host) Retrying(retry turn.Retry) {
	h.record(func(s *Seen) { s.Retries = append(s.Retries, retry) })
}

func (h *Host) Emit(block turn.Block) {
	h.record(func(s *Seen) { s.endText(); s.Blocks = append(s.Blocks, block) })
}

func (h *Host) Publish(name string, data []byte, caption string) error {
	h.Emit(turn.Block{Kind: turn.KindMedia, Text: caption, Media: &turn.Media{Name: name, Size: int64(len(data))}})
	return nil
}

func (h *Host) Steered(id string) {
	h.record(func(s *Seen) { s.Steered = append(s.Steered, id) })
	h.Emit(turn.Block{Kind: turn.KindStatus, SteerID: id})
}

func (h *Host) Permit(ctx context.Context, request turn.Permission) turn.Decision {
	h.record(func(s *Seen) { s.Permissions = append(s.Permissions, request) })
	return h.decide(ctx, request)
}

func (h *Host) Ask(question turn.Question) {
	h.record(func(s *Seen) { s.Questions = append(s.Questions, question) })
}

func (h *Host) History(context.Context) ([]turn.Message, error) { return slices.Clone(h.history), nil }

func (h *Host) Tools() []turn.Tool {
	return []turn.Tool{{Name: NoteTool, Description: noteDescription, Schema: json.RawMessage(noteSchema)}}
}

func (h *Host) CallTool(_ context.Context, name string, args json.RawMessage) (json.RawMessage, error) {
	if name != NoteTool {
		return nil, errors.New("there is no tool called " + name)
	}
	return h.rig.notes.add(args)
}
