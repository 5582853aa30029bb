// Package report holds what every engine tells its host in the same way: steers, retries and tool calls.
package report

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"downbeat/backend/turn"
)

// ErrTurnOver refuses a steer that came too late.
var ErrTurnOver = errors.New("the turn has ended")

// Steers are the messages that an agent was given during a turn and has not read yet.
// It never calls a host while locked, so a host may hold its own lock while it steers.
type Steers struct {
	mu     sync.Mutex
	closed bool
	unread []steer
}

type steer struct{ id, key string }

// Add calls send unless the turn is ending. key is how the agent will refer to the message.
func (s *Steers) Add(id, key string, send func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return ErrTurnOver
	}
	s.unread = append(s.unread, steer{id, key})
	send()
	return nil
}

// Read tells host that the oldest message with this key, if there is one, has been read.
func (s *Steers) Read(host turn.Host, key string) bool {
	s.mu.Lock()
	at := slices.IndexFunc(s.unread, func(m steer) bool { return m.key == key })
	if at < 0 {
		s.mu.Unlock()
		return false
	}
	id := s.unread[at].id
	s.unread = slices.Delete(s.unread, at, at+1)
	s.mu.Unlock()
	host.EndText()
	host.Steered(id)
	return true
}

// Drop forgets a message that the agent will never read.
func (s *Steers) Drop(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unread = slices.DeleteFunc(s.unread, func(m steer) bool { return m.key == key })
}

// Close refuses further messages.
func (s *Steers) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
}

// CloseIfRead closes, and reports true, unless a message is waiting.
func (s *Steers) CloseIfRead() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = s.closed || len(s.unread) == 0
	return s.closed
}

// RetryHost is the part of turn.Host that hears of retries.
type RetryHost interface {
	DropText()
	Retrying(retry turn.Retry)
	Emit(block turn.Block)
}

// Retries follows a series of retries.
type Retries struct{ series *turn.Retry }

// Note reports one more attempt. The reply in progress is dropped, because the model will start it again.
func (r *Retries) Note(host RetryHost, limit int, reason string, delay time.Duration) {
	if r.series == nil {
		r.series = &turn.Retry{Since: time.Now()}
	}
	r.series.Attempt++
	r.series.Limit, r.series.Reason, r.series.DelayMS = limit, Line(reason), delay.Milliseconds()
	host.DropText()
	host.Retrying(*r.series)
}

// End emits the series, if there is one.
func (r *Retries) End(host RetryHost, recovered bool) {
	if series := r.series; series != nil {
		r.series = nil
		series.Recovered, series.DelayMS, series.DurationMS = recovered, 0, time.Since(series.Since).Milliseconds()
		host.Emit(turn.Block{Kind: turn.KindRetry, Retry: series})
	}
}

// The values of turn.Failure.Refusal.
const (
	ContextExceeded = "context-window-exceeded"
	ProviderError   = "provider-error"
)

// Overflowed recognises the ways in which providers and agents say that a request is too long for the model.
func Overflowed(text string) bool {
	return regexp.MustCompile(`(?i)(prompt|input) (is )?too long|context.(length|window|size)|maximum (prompt length|number of tokens)`).MatchString(text)
}

// Line makes one short line of a text.
func Line(text string) string {
	const limit = 300
	line := []rune(strings.Join(strings.Fields(text[:min(len(text), 8*limit)]), " "))
	if len(line) > limit {
		return string(line[:limit]) + "…"
	}
	return string(line)
}

// Summary names what a call acts on: its command, subject (such as a query), address or files.
func Summary(what turn.Permission, subject, dir string) string {
	var files []string
	for _, file := range what.Paths {
		if relative, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
		files = append(files, file)
	}
	return Line(cmp.Or(what.Command, subject, what.URL, strings.Join(files, ", "), what.Tool))
}

// Activity says in a few words what a call is doing.
func Activity(trace turn.Trace) string {
	switch trace.Action {
	case turn.ActionCommand:
		return "Running " + trace.Summary
	case turn.ActionEdit:
		return "Editing " + trace.Summary
	case turn.ActionRead:
		return "Reading " + trace.Summary
	case turn.ActionSearch:
		return "Searching for " + trace.Summary
	case turn.ActionFetch:
		return "Fetching " + trace.Summary
	}
	return "Using " + trace.Name
}

// Subject picks the argument that best names what a call to an arbitrary tool is about.
func Subject(args map[string]any) string {
	for _, key := range []string{"key", "title", "query", "pattern", "description", "name"} {
		if text, ok := args[key].(string); ok && text != "" {
			return text
		}
	}
	return ""
}
