package delivery

import (
	"context"
	"errors"
	"time"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/git"
	"downbeat/backend/ledger"
)

// Place is where an attempt's work is done.
type Place string

// The places to work.
const (
	InWorktree Place = "worktree" // a branch and worktree of its own
	InCheckout Place = "checkout" // the person's own checkout, as it is
	InFiles    Place = "files"    // no repository: general work
)

// stage is how far making an attempt's worktree got, so that a stopped or failed one is picked up where it ended.
type stage int

const (
	unmade stage = iota
	checkedOut
	ready
)

// Attempt is one go at delivering a ticket, with its own thread.
type Attempt struct {
	ID        int64  `json:"id"`
	TicketID  int64  `json:"-"`
	Number    int    `json:"number"`
	Key       string `json:"key"`
	ProjectID int64  `json:"projectId"`
	BoardID   int64  `json:"boardId"`
	ThreadID  string `json:"threadId"`
	Place     Place  `json:"place" ts_type:"'worktree'|'checkout'|'files'"`
	Branch    string `json:"branch"`
	Dir       string `json:"dir"`
	// TrunkBranch is the branch that it lands on.
	TrunkBranch string `json:"target"`
	TrunkRemote string `json:"-"`
	Stage       stage  `json:"-"`
	SkipSetup   bool   `json:"-"`
	Base        string `json:"-"`
	Landing     string `json:"-"`
	LandingOnto string `json:"-"`
	LandedFrom  string `json:"-"`
	// LandedTo is the commit that it last landed as, if any.
	LandedTo  string    `json:"landed"`
	CreatedAt time.Time `json:"createdAt" ts_type:"string"`
}

func (a Attempt) trunk() git.Trunk { return git.Trunk{Branch: a.TrunkBranch, Remote: a.TrunkRemote} }

// Attempts returns a ticket's attempts, the current one first. A project id of 0 means whichever has that key.
func (d *Delivery) Attempts(ctx context.Context, projectID int64, key string) ([]Attempt, error) {
	ticket, err := d.Backlog.Get(ctx, projectID, key)
	if err != nil {
		return nil, err
	}
	attempts := []Attempt{}
	err = d.Store.Read(ctx).Where("ticket_id = ?", ticket.ID).Order("number DESC").Find(&attempts).Error
	return attempts, err
}

// Target names an attempt: by its number, or the current one when that is 0.
type Target struct {
	ProjectID int64  `json:"projectId"`
	Key       string `json:"key"`
	Attempt   int    `json:"attempt,omitempty"`
}

func (d *Delivery) attempt(ctx context.Context, target Target) (Attempt, error) {
	attempts, err := d.Attempts(ctx, target.ProjectID, target.Key)
	if err != nil {
		return Attempt{}, err
	}
	for _, attempt := range attempts {
		if target.Attempt == 0 || target.Attempt == attempt.Number {
			return attempt, nil
		}
	}
	if len(attempts) > 0 {
		return Attempt{}, fault.New(fault.NotFound, "%s has no attempt %d; its latest is %d", target.Key, target.Attempt, attempts[0].Number)
	}
	return Attempt{}, fault.New(fault.NotFound, "%s has not been started, so it has no changes. Start it first", target.Key)
}

func (d *Delivery) attemptOf(ctx context.Context, threadID string) (attempt Attempt, found bool, err error) {
	err = d.Store.Read(ctx).Raw("SELECT * FROM attempts WHERE thread_id = ?", threadID).Scan(&attempt).Error
	return attempt, attempt.ID != 0, err
}

// save stores the named columns of an attempt and, in the same transaction, moves its ticket unless status is empty.
func (d *Delivery) save(ctx context.Context, attempt *Attempt, status backlog.Status, columns ...string) error {
	return d.Backlog.Edit(ctx, ledger.App(attempt.ProjectID), func(e *backlog.Editor) error {
		e.Touch(FeedAttempt, attempt.ProjectID, attempt.Key)
		ticket, err := e.Get(attempt.Key)
		if err == nil && len(columns) > 0 {
			err = e.Select(columns).UpdateColumns(attempt).Error
		}
		if err != nil || status == "" || ticket.Trashed {
			return err
		}
		patch := backlog.Patch{Status: &status}
		if attempt.Place != InWorktree {
			return errors.Join(e.Update(attempt.Key, patch), e.SetWorkplace(attempt.Key, "", ""))
		}
		return errors.Join(e.Update(attempt.Key, patch), e.SetWorkplace(attempt.Key, attempt.Branch, attempt.Dir))
	})
}
