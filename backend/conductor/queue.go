package conductor

import (
	"context"
	"encoding/json"
	"strings"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

const maxQueued = 50

// Queued is a message that no agent has read. It leaves the queue in the transaction that puts it in the transcript,
// so it is never lost or sent twice.
type Queued struct {
	ID    string     `json:"id"`
	Block turn.Block `json:"block" gorm:"serializer:json"`
	// Offered is set once the running agent has been handed it, after which it cannot be edited.
	Offered bool `json:"offered"`
}

func readQueue(db *gorm.DB, threadID string) ([]Queued, error) {
	queue := []Queued{}
	err := db.Raw("SELECT * FROM queue WHERE thread_id = ? AND workflow_run = '' ORDER BY seq", threadID).Scan(&queue).Error
	return queue, err
}

func (t *Thread) enqueue(tx *store.Tx, block turn.Block) error {
	encoded, err := json.Marshal(block)
	if err != nil {
		return err
	}
	t.touch(tx, FeedQueue)
	added := tx.Exec("INSERT INTO queue (id, thread_id, offered, block) SELECT ?, ?, false, ? WHERE NOT ? OR (SELECT count(*) FROM queue WHERE thread_id = ?) < ?",
		ledger.NewID(), t.ID, string(encoded), t.Running, t.ID, maxQueued)
	if added.Error == nil && added.RowsAffected == 0 {
		return fault.New(fault.Busy, "%d messages are already waiting for this run. Remove some, or stop it", maxQueued)
	}
	return added.Error
}

// EditQueued changes the text of a queued message, or removes the message when text is empty.
func (c *Conductor) EditQueued(ctx context.Context, threadID, id, text string) error {
	if len(text) > MaxText {
		return fault.New(fault.Invalid, "a message can hold %d MB", MaxText>>20)
	}
	return c.change(ctx, threadID, func(tx *store.Tx, thread *Thread) error {
		thread.touch(tx, FeedQueue)
		const unread = " WHERE id = ? AND thread_id = ? AND NOT offered"
		var result *gorm.DB
		if strings.TrimSpace(text) == "" {
			result = tx.Exec("DELETE FROM queue"+unread, id, threadID)
		} else {
			result = tx.Exec("UPDATE queue SET block = json_set(block, '$.text', ?)"+unread, text, id, threadID)
		}
		if result.Error == nil && result.RowsAffected == 0 {
			return fault.New(fault.Stale, "the agent already has that message. Send another to correct it")
		}
		return result.Error
	})
}

// steer hands queued messages to the running turn until ctx ends.
func (r *activeRun) steer(ctx context.Context, session turn.Steerer) {
	for ctx.Err() == nil {
		changed := r.seat.changes.next()
		next, err := r.offerNext(ctx)
		if next == nil {
			logFailure(err)
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		}
		if session.Steer(ctx, next.ID, r.seat.c.inputOf(nil, []turn.Block{next.Block})) != nil {
			// The turn is ending or will not take it: this and the later ones wait for the next, in order.
			r.write(func(tx *store.Tx) error {
				r.thread.touch(tx, FeedQueue)
				return tx.Exec("UPDATE queue SET offered = false WHERE id = ?", next.ID).Error
			})
			return
		}
	}
}

func (r *activeRun) offerNext(ctx context.Context) (*Queued, error) {
	const first = "SELECT id FROM queue WHERE thread_id = ? AND NOT offered AND workflow_run = '' ORDER BY seq LIMIT 1"
	db, id := r.seat.c.store, ""
	if err := db.Read(ctx).Raw(first, r.run.ThreadID).Scan(&id).Error; err != nil || id == "" {
		return nil, err
	}
	var next Queued
	err := db.Write(ctx, func(tx *store.Tx) error {
		r.thread.touch(tx, FeedQueue)
		return tx.Raw("UPDATE queue SET offered = true WHERE id = ("+first+") RETURNING *", r.run.ThreadID).Scan(&next).Error
	})
	if err != nil || next.ID == "" {
		return nil, err
	}
	return &next, nil
}

// Steered puts the message in the transcript at the point where the agent read it.
func (r *activeRun) Steered(id string) {
	r.append(func(tx *store.Tx) error {
		var read Queued
		if err := tx.Raw("DELETE FROM queue WHERE id = ? RETURNING *", id).Scan(&read).Error; err != nil || read.ID == "" {
			return err
		}
		r.thread.touch(tx, FeedQueue)
		read.Block.SteerID = id
		return r.thread.appendMessage(tx, turn.RoleUser, r.run.ID, read.Block)
	})
}
