package conductor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"downbeat/backend/store"
	"downbeat/backend/turn"
)

const (
	probeLimit = 2 * time.Minute
	probeText  = "Reply with one short sentence to show that you are working. Use no tools."
)

// Trial is the result of one real turn, taken to test an engine.
type Trial struct {
	OK         bool  `json:"ok"`
	DurationMS int64 `json:"durationMs"`
	// Text is the reply, or the error.
	Text    string       `json:"text"`
	At      time.Time    `json:"at" ts_type:"string"`
	Options turn.Options `json:"options" ts_type:"Record<string,string>"`
}

func trialKey(engineID string) string { return "engine/" + engineID + "/trial" }

// LastTrial returns nil if the engine has not been tried with its present settings.
func (c *Conductor) LastTrial(ctx context.Context, engineID string) (*Trial, error) {
	trial, err := store.Setting[*Trial](c.store.Read(ctx), trialKey(engineID))
	if trial == nil {
		return nil, err
	}
	if options, err := c.options(ctx, engineID, nil); err != nil || !maps.Equal(options, trial.Options) {
		return nil, err
	}
	return trial, nil
}

// ForgetTrial is for a change to an engine's settings that its options do not show, such as a model profile.
func (c *Conductor) ForgetTrial(ctx context.Context, engineID string) error {
	return c.store.Write(ctx, func(tx *store.Tx) error { return tx.SetSetting(trialKey(engineID), nil) })
}

// Try takes one turn on an engine, in a thread that is never listed and is deleted afterwards.
func (c *Conductor) Try(ctx context.Context, engineID string) (trial Trial, err error) {
	engine, err := c.Engine(engineID)
	if err != nil {
		return trial, err
	}
	info := engine.Describe()
	if trial.Options, err = c.options(ctx, info.ID, nil); err != nil {
		return trial, err
	}
	thread, err := c.CreateThread(ctx, NewThread{Surface: SurfaceProbe, Engine: info.ID, Purpose: info.Purposes[0]})
	if err != nil {
		return trial, err
	}
	trial.At = c.clock.Now()
	run, err := c.probe(ctx, thread.ID)
	trial.OK, trial.DurationMS = run.Status == StatusDone, c.clock.Now().Sub(trial.At).Milliseconds()
	if trial.Text = oneLine(run.Text, maxTitle); !trial.OK {
		trial.Text = cmp.Or(run.Error, "It gave no answer within two minutes.")
	}
	return trial, errors.Join(err, c.store.Write(ctx, func(tx *store.Tx) error {
		return errors.Join(deleteThreads(tx, "id = ?", thread.ID), tx.SetSetting(trialKey(info.ID), trial))
	}))
}

func (c *Conductor) probe(ctx context.Context, threadID string) (Run, error) {
	decline := func(turn.Permission) (turn.Decision, bool) {
		return turn.Decision{Reason: "This is only a test."}, true
	}
	if _, err := c.Send(ctx, Message{ThreadID: threadID, Text: probeText, Approver: decline}); err != nil {
		return Run{}, err
	}
	waiting, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	// Whether it ended or not, Stop returns the run as it was left.
	_, _ = c.Wait(waiting, threadID)
	ctx = context.WithoutCancel(ctx)
	run, err := c.Stop(ctx, threadID)
	return run, errors.Join(err, c.Release(ctx, threadID))
}
