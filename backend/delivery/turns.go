package delivery

import (
	"context"
	"errors"
	"fmt"

	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/turn"
)

var errNeedsRun = errors.New("this is left to a run, where the person can watch it")

// prepareTurn gives a turn its place to work. On a warm thread it runs no git command.
func (d *Delivery) prepareTurn(ctx context.Context, p *conductor.Preparation) error {
	attempt, found, err := d.attemptOf(ctx, p.Thread.ID)
	switch {
	case err != nil:
		return err
	case found:
		return d.prepareAttempt(ctx, p, attempt)
	case p.Board == nil:
		for _, board := range p.Project.Boards {
			if board.Repo != "" && board.Repo != p.Dir && exists(board.Repo) {
				p.ReadDirs = append(p.ReadDirs, board.Repo)
			}
		}
	case p.Board.Repo != "" && p.Thread.Purpose.ReadOnly():
		board, err := d.repoBoard(ctx, p.Board.ID)
		if err != nil {
			return err
		}
		reading, err := d.readingFor(ctx, board, p.RunID != "")
		if err != nil {
			return err
		}
		p.Dir, p.Branch, p.Remote = reading.dir, reading.branch, reading.remote
		p.TrustDir = d.distrust(ctx, board.ID, p.Dir) == ""
	}
	return nil
}

func (d *Delivery) prepareAttempt(ctx context.Context, p *conductor.Preparation, attempt Attempt) error {
	firstTurn := attempt.Stage != ready
	if p.RunID == "" && (firstTurn || attempt.Place == InWorktree && !attempt.hasWorktree()) {
		return errNeedsRun
	}
	if p.RunID != "" {
		if err := d.beginWork(ctx, p, &attempt); err != nil {
			return err
		}
	}
	switch attempt.Place {
	case InFiles:
		return nil
	case InCheckout:
		p.Instructions = append(p.Instructions, "You are in the person's own checkout, beside their uncommitted work. Leave that work alone, and do not commit, stash or reset: they will commit the result themselves.")
	case InWorktree:
		p.Instructions = append(p.Instructions, "Your branch will land on "+attempt.TrunkBranch+".")
	}
	p.Dir, p.Branch, p.Remote = attempt.Dir, attempt.Branch, attempt.TrunkRemote
	reason := d.distrust(ctx, attempt.BoardID, attempt.Dir)
	if p.TrustDir = reason == ""; p.RunID != "" && d.isNews(attempt.ID, reason) {
		p.Emit(turn.Block{Kind: turn.KindNote, Text: "This repository's agent configuration is switched off here, because " + reason +
			". Review it in the board's settings or with `downbeat trust`."})
	}
	return nil
}

// isNews keeps a reason from being repeated on every turn.
func (d *Delivery) isNews(attemptID int64, reason string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	before := d.distrusted[attemptID]
	if d.distrusted[attemptID] = reason; reason == "" {
		delete(d.distrusted, attemptID)
	}
	return reason != "" && reason != before
}

// beginWork waits for any merge of the attempt, makes its place ready and shows the ticket as in progress.
func (d *Delivery) beginWork(ctx context.Context, p *conductor.Preparation, attempt *Attempt) error {
	unlock, err := d.lock(ctx, "attempt", attempt.ID)
	if err != nil {
		return err
	}
	defer unlock()
	if *attempt, _, err = d.attemptOf(ctx, attempt.ThreadID); err != nil {
		return err
	}
	firstTurn := attempt.Stage == unmade
	if attempt.Place != InFiles {
		board, err := d.repoBoard(ctx, attempt.BoardID)
		if err != nil {
			return err
		}
		if attempt.Place == InWorktree {
			err = d.provide(ctx, attempt, board, narrator{emit: p.Emit, activity: p.Activity, lease: p.Lease})
		} else if firstTurn || attempt.LandedTo != "" {
			// The diff starts here, so that it leaves out what the person had already changed.
			attempt.LandedTo = ""
			if attempt.Base, err = d.keepSnapshot(ctx, *attempt, "base"); err == nil {
				err = d.save(ctx, attempt, "", "base", "landed_to")
			}
		}
		if err != nil {
			return err
		}
	}
	// A question about finished work does not reopen it; changes do, when the run ends.
	ticket, err := d.Backlog.Get(ctx, attempt.ProjectID, attempt.Key)
	if err != nil || attempt.Stage == ready && !firstTurn && (ticket.Status == backlog.StatusInProgress || ticket.Status.Closed()) {
		return err
	}
	attempt.Stage = ready
	return d.save(ctx, attempt, backlog.StatusInProgress, "stage")
}

// runEnded sends a ticket to review when its agent has finished with changes. A stopped or failed run is never finished.
func (d *Delivery) runEnded(ctx context.Context, e conductor.RunEvent) error {
	attempt, found, err := d.attemptOf(ctx, e.Thread.ID)
	if !found || attempt.Stage != ready {
		return err
	}
	if e.Run.Status != conductor.StatusDone {
		return d.save(ctx, &attempt, "")
	}
	ticket, err := d.Backlog.Get(ctx, attempt.ProjectID, attempt.Key)
	if err != nil {
		return err
	}
	changed := !ticket.Status.Closed()
	if attempt.Place != InFiles {
		board, err := d.repoBoard(ctx, attempt.BoardID)
		if err != nil {
			return err
		}
		work, err := d.workOf(ctx, attempt, d.Git.At(board.Repo))
		if err != nil {
			return fmt.Errorf("the changes could not be read: %w", err)
		}
		changed = work.changed
	}
	// A ticket that the person closed by hand stays closed.
	if !changed || ticket.Status == backlog.StatusCancelled || ticket.Status == backlog.StatusDone && attempt.LandedTo == "" {
		return d.save(ctx, &attempt, "")
	}
	return d.save(ctx, &attempt, backlog.StatusInReview)
}

// hold keeps runs off an attempt, and ends its idle agent so that no background command edits during a merge.
func (d *Delivery) hold(ctx context.Context, attempt Attempt) (release func(), err error) {
	// Asked before the lock too, which a run holds throughout its set-up.
	if err := d.Conductor.Release(ctx, attempt.ThreadID); err != nil {
		return nil, err
	}
	if release, err = d.lock(ctx, "attempt", attempt.ID); err != nil {
		return nil, err
	}
	if err := d.Conductor.Release(ctx, attempt.ThreadID); err != nil {
		release()
		return nil, err
	}
	return release, nil
}
