package conductor

import (
	"context"
	"errors"
	"time"

	"downbeat/backend/store"
	"downbeat/backend/turn"
)

const (
	firstParkGuess = 5 * time.Minute
	maxParkGuess   = 2 * time.Hour
	// parkMargin keeps a slightly fast clock from meeting the same limit again.
	parkMargin = 15 * time.Second
	// parkCheck bounds a wait, because timers stand still while the machine sleeps.
	parkCheck = 30 * time.Second
	// unusedFor is how long a thread that was warmed but never written in is kept.
	unusedFor = 7 * 24 * time.Hour

	// SettingParksWait is true when the person wants to be told that a limit has lifted, rather than have threads go on.
	SettingParksWait = "parks/wait"
)

// park holds a thread until its limit lifts. Without a stated time it guesses, longer with each limited run in a row.
func (t *Thread) park(now, liftsAt time.Time) {
	if t.ParkGuessed = !liftsAt.After(now); t.ParkGuessed {
		liftsAt = now.Add(min(firstParkGuess<<min(t.LimitedRuns, 8), maxParkGuess))
	}
	t.ParkedUntil = new(liftsAt.UTC())
	t.LimitedRuns++
}

// Tend looks after all threads until the conductor closes: it continues parked ones when their limits lift, and marks
// runs whose process died. With neither to wait for it sets no timer. Several processes may tend at once.
func (c *Conductor) Tend() error {
	due := make(chan struct{}, 1)
	unsubscribe, err := c.store.Subscribe(func(entries []store.Entry) {
		for _, entry := range entries {
			if entry.Kind == FeedRun || entry.Kind == FeedDone || entry.Kind == store.Reset {
				signal(due)
			}
		}
	})
	if err != nil {
		return err
	}
	c.workers.Go(func() {
		defer unsubscribe()
		c.sweep()
		for c.life.Err() == nil {
			stopTimer := func() {}
			if next := c.tendOnce(c.life); !next.IsZero() {
				stopTimer = c.clock.After(next.Sub(c.clock.Now()), func() { signal(due) })
			}
			select {
			case <-due:
			case <-c.life.Done():
			}
			stopTimer()
		}
	})
	return nil
}

func (c *Conductor) sweep() {
	const leftOver = "(last_seq = 0 AND ticket_id = 0 OR surface = 'probe') AND created_at < ?"
	before, found := c.clock.Now().Add(-unusedFor), false
	logFailure(c.store.Read(c.life).Raw("SELECT EXISTS (SELECT 1 FROM threads WHERE "+leftOver+")", before).Scan(&found).Error)
	if found {
		logFailure(c.store.Write(c.life, func(tx *store.Tx) error { return deleteThreads(tx, leftOver, before) }))
	}
}

// tendOnce returns when to look again, or zero if only a write can give it anything to do.
func (c *Conductor) tendOnce(ctx context.Context) (next time.Time) {
	threads, err := c.ActiveThreads(ctx)
	logFailure(err)
	now := c.clock.Now()
	lookAgain := func(wait time.Duration) {
		if at := now.Add(wait); next.IsZero() || at.Before(next) {
			next = at
		}
	}
	for _, thread := range threads {
		switch {
		case thread.Running && c.activeRun(thread.ID) == nil && !c.recoverIfAbandoned(ctx, thread.ID):
			lookAgain(abandonedCheck)
		case thread.ParkedUntil == nil:
		case thread.ParkedUntil.Add(parkMargin).After(now):
			lookAgain(min(thread.ParkedUntil.Add(parkMargin).Sub(now), parkCheck))
		default:
			if err := c.unpark(ctx, thread); err != nil {
				logFailure(err)
				lookAgain(parkCheck)
			}
		}
	}
	return next
}

var errNotParked = errors.New("the thread is no longer parked")

func (c *Conductor) unpark(ctx context.Context, parked Thread) error {
	wait, err := store.Setting[bool](c.store.Read(ctx), SettingParksWait)
	if err != nil {
		return err
	}
	lift := func(tx *store.Tx, thread *Thread) error {
		if thread.ParkedUntil == nil || thread.ParkedUntil.After(tx.Now) {
			return errNotParked
		}
		if !wait {
			return queueContinue(tx, thread)
		}
		thread.ParkedUntil = nil
		if err := thread.save(tx, "parked_until"); err != nil {
			return err
		}
		return thread.ask(tx, thread.LastRunID, turn.Question{Text: "The usage limit should have lifted. Go on?", Options: []string{ContinueText}, FreeText: true})
	}
	if wait {
		err = c.change(ctx, parked.ID, lift)
	} else {
		_, err = c.advance(ctx, parked.ID, nil, lift)
	}
	if errors.Is(err, errNotParked) {
		return nil
	}
	if err == nil {
		notify(ctx, c.Hooks.LimitLifted, parked, logFailure)
	}
	return err
}
