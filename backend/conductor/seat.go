package conductor

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/grants"
	"downbeat/backend/proc"
	"downbeat/backend/store"
)

const (
	// IdleAfter is how long an agent stays warm with nothing to do.
	IdleAfter = 10 * time.Minute
	// maxWarm bounds the memory of idle agents, each of which takes 100 MB or more.
	maxWarm = 4
	// handOver is how long to wait for another process to let go of a thread.
	handOver  = 20 * time.Second
	leasePoll = 20 * time.Millisecond
)

// seat is this process's right to drive one thread. Its goroutine alone touches the agent, so turns cannot overlap.
type seat struct {
	c        *Conductor
	threadID string
	ticket   string
	// driver dies with this process. processes is also held by the agents' keepers, until their whole trees are gone.
	driver, processes *proc.Lease

	runs       chan *activeRun
	warm, wake chan struct{}
	// review has the goroutine look whether the seat is still wanted.
	review chan struct{}
	// evicted is cleared by new work, and dismissed is not.
	evicted, dismissed atomic.Bool
	active             atomic.Pointer[activeRun]
	changes            broadcast
	agent              *agent

	// Guarded by Conductor.mu. While holds is above zero someone is about to hand the seat work, so it must stay.
	holds    int
	lastUsed time.Time
}

func (c *Conductor) tryLease(threadID, name string) (*proc.Lease, error) {
	path := c.store.Path("locks", "threads", threadID+"."+name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return proc.TryLease(path)
}

// trySeat returns the thread's seat, held until letGo, or nil when another process has it.
func (c *Conductor) trySeat(ctx context.Context, thread Thread) (*seat, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return nil, errQuit
	}
	s := c.seats[thread.ID]
	if s == nil {
		var err error
		if s, err = c.openSeat(ctx, thread); s == nil {
			return nil, err
		}
	}
	s.holds++
	s.lastUsed = c.clock.Now()
	return s, nil
}

func (c *Conductor) openSeat(ctx context.Context, thread Thread) (_ *seat, err error) {
	if c.unsubscribe == nil {
		if c.unsubscribe, err = c.store.Subscribe(c.relay); err != nil {
			return nil, err
		}
	}
	driver, err := c.tryLease(thread.ID, "driver")
	if driver == nil {
		return nil, err
	}
	if _, err := c.markInterrupted(ctx, thread.ID); err != nil {
		driver.Release()
		return nil, err
	}
	s := &seat{
		c: c, threadID: thread.ID, ticket: thread.TicketKey, driver: driver,
		runs: make(chan *activeRun, 1), warm: make(chan struct{}, 1), wake: make(chan struct{}, 1), review: make(chan struct{}, 1),
	}
	c.evictSpare()
	c.seats[thread.ID] = s
	c.workers.Go(s.serve)
	return s, nil
}

// evictSpare makes room for one more warm agent.
func (c *Conductor) evictSpare() {
	var oldest *seat
	idle := 0
	for _, s := range c.seats {
		if s.active.Load() == nil && !s.evicted.Load() {
			if idle++; oldest == nil || s.lastUsed.Before(oldest.lastUsed) {
				oldest = s
			}
		}
	}
	if idle >= maxWarm {
		oldest.evict()
	}
}

func (s *seat) evict() {
	s.evicted.Store(true)
	signal(s.review)
}

func (s *seat) letGo() {
	s.c.mu.Lock()
	defer s.c.mu.Unlock()
	if s.holds--; s.evicted.Load() {
		signal(s.review)
	}
}

// relay passes the change feed on to the seats it concerns.
func (c *Conductor) relay(entries []store.Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range entries {
		for _, s := range c.seats {
			switch mine := entry.ID == s.threadID || entry.ID == ""; entry.Kind {
			case feedWanted:
				if mine {
					s.evict()
				}
			case FeedRun, FeedQueue, FeedPending, grants.FeedGrant, store.Reset:
				if mine {
					s.changes.notify()
				}
			case FeedThread, backlog.FeedTicket:
				if mine || entry.ID == s.ticket {
					signal(s.review)
				}
			}
		}
	}
}

func (s *seat) serve() {
	defer s.vacate()
	stopTimer := s.c.clock.After(IdleAfter, s.evict)
	defer func() { stopTimer() }()
	quitting := s.c.life.Done()
	for {
		select {
		case run := <-s.runs:
			s.perform(run)
		case <-s.warm:
			s.warmUp()
		case <-s.wake:
			s.performUnprompted()
		case <-quitting:
			quitting = nil
		case <-s.review:
			if s.unwanted() && s.leave() {
				return
			}
			continue
		}
		stopTimer()
		stopTimer = s.c.clock.After(IdleAfter, s.evict)
		s.evicted.Store(s.c.life.Err() != nil || s.dismissed.Load())
		signal(s.review)
	}
}

func (s *seat) unwanted() bool {
	if s.agent == nil && len(s.warm) == 0 {
		s.evicted.Store(true)
	}
	if s.evicted.Load() {
		return true
	}
	thread, err := findThread(s.c.store.Read(s.c.life), s.threadID)
	return err != nil || thread.Archived || s.agent.outdated(thread)
}

// leave takes the seat off the list, unless work is on its way.
func (s *seat) leave() bool {
	s.c.mu.Lock()
	defer s.c.mu.Unlock()
	if s.holds > 0 || len(s.runs) > 0 || len(s.warm) > 0 {
		return false
	}
	delete(s.c.seats, s.threadID)
	return true
}

func (s *seat) vacate() {
	s.closeAgent()
	if s.processes != nil {
		s.processes.Release()
	}
	s.driver.Release()
}

// awaitProcesses waits until no process of an earlier driver is left.
func (s *seat) awaitProcesses(ctx context.Context) error {
	return retryUntil(ctx, func() (_ bool, err error) {
		if s.processes == nil {
			s.processes, err = s.c.tryLease(s.threadID, "processes")
		}
		return s.processes != nil, err
	})
}

// retryUntil polls, because a file lock cannot be waited for with a time limit.
func retryUntil(ctx context.Context, try func() (bool, error)) error {
	for deadline := time.Now().Add(handOver); time.Now().Before(deadline); {
		if ok, err := try(); ok || err != nil {
			return err
		}
		select {
		case <-time.After(leasePoll):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return fault.New(fault.Busy, "another Downbeat process, or an agent that it started, is still holding this thread. Try again in a moment")
}

// withSeat calls fn with the thread's seat, which an idle process elsewhere is asked to give up. While a run is going
// in another process, fn gets no seat; it then returns errNeedSeat if it finds that the run has ended after all.
func (c *Conductor) withSeat(ctx context.Context, threadID string, fn func(s *seat) error) error {
	return retryUntil(ctx, func() (bool, error) {
		thread, err := findThread(c.store.Read(ctx), threadID)
		if err != nil {
			return false, err
		}
		s, err := c.trySeat(ctx, thread)
		switch {
		case err != nil:
			return false, err
		case s != nil:
			defer s.letGo()
			return true, fn(s)
		case thread.Running:
			if err := fn(nil); !errors.Is(err, errNeedSeat) {
				return true, err
			}
		}
		return false, c.store.Write(ctx, func(tx *store.Tx) error {
			thread.touch(tx, feedWanted)
			return nil
		})
	})
}

var errNeedSeat = errors.New("this process does not drive the thread")

// Release ends a thread's idle agent, in whichever process it is, as before its worktree is removed.
// It refuses while a run is going.
func (c *Conductor) Release(ctx context.Context, threadID string) error {
	return retryUntil(ctx, func() (bool, error) {
		if thread, err := c.Thread(ctx, threadID); err != nil || thread.Running {
			return false, cmp.Or(err, fault.New(fault.Busy, "a run is going on %s. Stop it, or wait for it to end", cmp.Or(thread.TicketKey, "this thread")))
		}
		lease, err := c.tryLease(threadID, "processes")
		if lease != nil {
			lease.Release()
			return true, nil
		}
		return false, cmp.Or(err, c.change(ctx, threadID, func(tx *store.Tx, thread *Thread) error {
			thread.touch(tx, feedWanted)
			return nil
		}))
	})
}

func (c *Conductor) activeRun(threadID string) *activeRun {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.seats[threadID]; s != nil {
		return s.active.Load()
	}
	return nil
}

// broadcast wakes every waiter. Take next before reading what it guards, so that no change falls between the two.
type broadcast struct {
	mu      sync.Mutex
	waiting chan struct{}
}

func (b *broadcast) next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting == nil {
		b.waiting = make(chan struct{})
	}
	return b.waiting
}

func (b *broadcast) notify() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting != nil {
		close(b.waiting)
		b.waiting = nil
	}
}
