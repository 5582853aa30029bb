package delivery

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
)

// readingStaysFresh is how long a reading worktree is used without looking whether the default branch has moved.
const readingStaysFresh = 5 * time.Second

// reading is a board's repository at its default branch, for agents that plan. They cannot edit, so they all share one.
type reading struct {
	dir, branch, remote string
	repo, commit        string
	checked             time.Time
}

// readingFor answers from memory once the worktree exists, so that no git command delays a turn's first text.
func (d *Delivery) readingFor(ctx context.Context, board backlog.Board, hurry bool) (reading, error) {
	known := d.knownReading(board.ID)
	fresh := d.Store.Clock.Now().Sub(known.checked) < readingStaysFresh
	if known.repo != board.Repo || !exists(known.dir) || !fresh && !hurry {
		return d.refreshReading(ctx, board)
	}
	if !fresh {
		d.background.Go(func() {
			if _, err := d.refreshReading(d.life, board); err != nil && d.life.Err() == nil {
				slog.Warn("updating a board's worktree", "error", err)
			}
		})
	}
	return known, nil
}

func (d *Delivery) refreshReading(ctx context.Context, board backlog.Board) (reading, error) {
	info, err := d.Git.Inspect(ctx, board.Repo)
	if err != nil {
		return reading{}, err
	}
	repo := d.Git.At(board.Repo)
	current := reading{dir: board.Repo, repo: board.Repo, branch: info.Trunk.Branch, remote: info.RemoteURL}
	commit, err := repo.Freshest(ctx, info.Trunk)
	if fault.CodeOf(err) == fault.NotReady { // with no commits, the checkout is all there is
		return current, nil
	} else if err != nil {
		return reading{}, err
	}
	current.dir = d.Store.Path("worktrees", fmt.Sprintf("board_%d", board.ID))
	unlock, err := d.lock(ctx, "reading", board.ID)
	if err != nil {
		return reading{}, err
	}
	defer unlock()
	// Without its .git file, git would act on whatever repository holds the data folder. A checkout runs the person's
	// hooks, so it is left out when nothing has moved.
	if !exists(filepath.Join(current.dir, ".git")) || d.knownReading(board.ID).commit != commit && d.Git.At(current.dir).MoveDetached(ctx, commit) != nil {
		_ = repo.DiscardWorktree(ctx, current.dir)
		if err := repo.AddDetached(ctx, current.dir, commit); err != nil {
			return reading{}, err
		}
	}
	current.commit, current.checked = commit, d.Store.Clock.Now()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.readings[board.ID] = current
	return current, nil
}

func (d *Delivery) knownReading(boardID int64) reading {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.readings[boardID]
}

func (d *Delivery) forgetReading(boardID int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.readings, boardID)
}

// lock waits until no other goroutine or process is doing this kind of work on a board or an attempt.
func (d *Delivery) lock(ctx context.Context, work string, id int64) (unlock func(), err error) {
	if err := os.MkdirAll(d.Store.Path("locks", "delivery"), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(d.Store.Path("locks", "delivery", fmt.Sprintf("%s-%d", work, id)))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}
