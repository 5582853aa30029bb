package conductor

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gorm.io/gorm"

	"downbeat/backend/turn"
)

// Sizes of a page of messages.
const (
	DefaultMessages = 60
	MaxMessages     = 500
)

// Window picks a page of a transcript. With neither After nor Before it is the latest page.
type Window struct {
	ThreadID string `json:"threadId"`
	// After asks for the messages that follow this number; if Thread.LastSeq is beyond them, ask again.
	After int64 `json:"after,omitempty"`
	// FromStart is After for the number 0.
	FromStart bool `json:"fromStart,omitempty"`
	// Before asks for the messages just before this number.
	Before int64 `json:"before,omitempty"`
	Limit  int   `json:"limit,omitempty"`
}

// Snapshot is a thread at one instant: no text is both in Messages and in Live, and none is in neither.
type Snapshot struct {
	Thread   Thread         `json:"thread"`
	Messages []turn.Message `json:"messages"`
	// Runs are those of the messages, and the thread's latest, oldest first.
	Runs    []Run       `json:"runs"`
	Pending *Pending    `json:"pending"`
	Queue   []Queued    `json:"queue"`
	Cards   []turn.Card `json:"cards"`
	// Live is set while a run is going.
	Live *Live `json:"live"`
}

// Live is the part of a run that is not yet in the transcript.
type Live struct {
	RunID string `json:"runId"`
	// Rev is that of the last delta included in Text. A run in another process sends no deltas; its text is read
	// again on each FeedDraft.
	Rev      int64    `json:"rev"`
	Text     string   `json:"text"`
	Progress Progress `json:"progress"`
}

// Snapshot reads a thread.
func (c *Conductor) Snapshot(ctx context.Context, window Window) (s Snapshot, err error) {
	if _, err := c.Thread(ctx, window.ThreadID); err != nil {
		return s, err
	}
	// A run moves text from Live into the transcript under this lock.
	active := c.activeRun(window.ThreadID)
	if active != nil {
		active.mu.Lock()
		defer active.mu.Unlock()
	}
	if err = c.store.View(ctx, func(db *gorm.DB) error { return s.read(db, window) }); err != nil {
		return s, err
	}
	if active != nil && s.Live != nil && s.Live.RunID == active.run.ID {
		s.Live = &Live{RunID: active.run.ID, Rev: active.rev, Text: active.draft.String(), Progress: active.run.Progress}
	}
	return s, nil
}

func (s *Snapshot) read(db *gorm.DB, window Window) (err error) {
	id, limit := window.ThreadID, min(cmp.Or(max(window.Limit, 0), DefaultMessages), MaxMessages)
	if s.Thread, err = findThread(db, id); err != nil {
		return err
	}
	newest := window.After == 0 && !window.FromStart
	if s.Messages, err = readMessages(db, id, window.After, cmp.Or(window.Before, math.MaxInt64), limit, newest); err != nil {
		return err
	}
	runIDs := []string{s.Thread.LastRunID}
	for _, message := range s.Messages {
		runIDs = append(runIDs, message.RunID)
	}
	if s.Runs, err = findRuns(db, "r.id IN ? ORDER BY r.rowid", slices.Compact(runIDs)); err != nil {
		return err
	}
	for i, run := range s.Runs {
		if s.Runs[i].Text = ""; run.Status == StatusRunning {
			s.Live = &Live{RunID: run.ID, Text: run.Draft, Progress: run.Progress}
		}
	}
	if s.Pending, err = visiblePending(db, id); err != nil {
		return err
	}
	if s.Queue, err = readQueue(db, id); err != nil {
		return err
	}
	s.Cards, err = readCards(db, id)
	return err
}
