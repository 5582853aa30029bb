package workflow

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"downbeat/backend/clock"
)

// Meter holds an attempt to its budgets, by cancelling the context that the host was given.
type Meter struct {
	clock     clock.Clock
	ctx       context.Context
	cancel    context.CancelCauseFunc
	timeout   time.Duration
	maxTokens int64
	// before is what the attempt's earlier turns used.
	before Cost

	mu        sync.Mutex
	took      time.Duration
	since     time.Time
	pauses    int
	stopTimer func()
}

type overBudget struct{ error }

func (f frame) startMeter(ctx context.Context, timeout time.Duration, maxTokens int64, before Cost) (context.Context, *Meter) {
	m := &Meter{clock: f.Clock, timeout: timeout, maxTokens: maxTokens, before: before, pauses: 1}
	m.ctx, m.cancel = context.WithCancelCause(ctx)
	m.resume()
	return m.ctx, m
}

// Spent reports the tokens of the current turn so far.
func (m *Meter) Spent(tokens int64) {
	if m.maxTokens > 0 && m.before.Tokens+tokens > m.maxTokens {
		m.cancel(overBudget{fmt.Errorf("it went over its budget of %d tokens", m.maxTokens)})
	}
}

// Pause stops the clock while the step waits for the person.
func (m *Meter) Pause() (resume func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.pauses++; m.pauses == 1 {
		m.took += m.clock.Now().Sub(m.since)
		m.stopTimer()
	}
	return m.resume
}

func (m *Meter) resume() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.pauses--; m.pauses > 0 {
		return
	}
	m.since, m.stopTimer = m.clock.Now(), func() {}
	if m.timeout > 0 {
		m.stopTimer = m.clock.After(m.timeout-m.before.Time-m.took, m.timeUp)
	}
}

func (m *Meter) timeUp() {
	m.cancel(overBudget{fmt.Errorf("it went over its time limit of %v", m.timeout)})
}

// stop returns the time that counted, and the budget that was passed if any.
func (m *Meter) stop() (took time.Duration, overrun error) {
	m.Pause()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timeout > 0 && m.before.Time+m.took > m.timeout {
		m.timeUp()
	}
	m.cancel(nil)
	if over, ok := errors.AsType[overBudget](context.Cause(m.ctx)); ok {
		return m.took, over
	}
	return m.took, nil
}
