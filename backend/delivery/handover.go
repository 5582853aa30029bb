package delivery

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"downbeat/backend/fault"
)

// Worktree returns an attempt that has a branch of its own.
func (d *Delivery) Worktree(ctx context.Context, target Target) (Attempt, error) {
	attempt, err := d.attempt(ctx, target)
	if err == nil && (attempt.Place != InWorktree || attempt.Stage == unmade) {
		err = fault.New(fault.Refused, "%s has no worktree. Start it first", attempt.Key)
	}
	return attempt, err
}

// CommitForPush commits an attempt's work, after the same checks as a merge, and returns the commit to push.
func (d *Delivery) CommitForPush(ctx context.Context, attempt Attempt, message, reviewed string) (string, error) {
	board, err := d.repoBoard(ctx, attempt.BoardID)
	if err != nil {
		return "", err
	}
	release, err := d.hold(ctx, attempt)
	if err != nil {
		return "", err
	}
	defer release()
	repo := d.Git.At(board.Repo)
	work, err := d.workOf(ctx, attempt, repo)
	if err != nil || !work.changed {
		return "", cmp.Or(err, nothingToMerge(attempt))
	}
	if err := d.checkLandable(ctx, attempt, repo, work, reviewed); err != nil {
		return "", err
	}
	if published, _ := repo.Contains(ctx, "refs/remotes/"+attempt.TrunkRemote+"/"+attempt.TrunkBranch, work.base); !published {
		return "", fault.New(fault.Refused, "%s builds on commits of your %s that %s does not have, and pushing would publish them too. Push %[2]s first",
			attempt.Key, attempt.TrunkBranch, attempt.TrunkRemote)
	}
	if attempt.hasWorktree() {
		if err := d.Git.At(attempt.Dir).CommitAll(ctx, message); err != nil {
			return "", fmt.Errorf("the uncommitted work of %s could not be committed, so nothing was pushed. %w", attempt.Key, err)
		}
	}
	return repo.Tip(ctx, attempt.Branch)
}

// EnvIn is the environment for a repository's commands in one worktree.
func (d *Delivery) EnvIn(ctx context.Context, dir string) []string {
	if d.WorktreeEnv == nil {
		return d.CommandEnv(ctx)
	}
	return slices.Concat(d.CommandEnv(ctx), d.WorktreeEnv(ctx, dir))
}
