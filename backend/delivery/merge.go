package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/git"
)

// MergeRequest asks for an attempt to land on the default branch of the person's own repository.
type MergeRequest struct {
	Target
	// Method is squash unless set.
	Method git.Method `json:"method,omitempty" ts_type:"'squash'|'merge'|'rebase'"`
	// Reviewed is Diff.Range.To. When set, work that has changed since is refused.
	Reviewed string `json:"reviewed,omitempty"`
}

// Merged is the outcome of a merge. Commit is empty for work that had no branch and was simply accepted.
type Merged struct {
	Key    string `json:"key"`
	Branch string `json:"branch"`
	Commit string `json:"commit"`
}

// Merge lands an attempt, uncommitted work included, and makes its ticket done. Nothing is pushed.
// fault.Conflict means that the work collides with the default branch, for which Resolve is the next step.
func (d *Delivery) Merge(ctx context.Context, request MergeRequest) (Merged, error) {
	if request.Method = cmp.Or(request.Method, git.Squash); request.Method != git.Squash && request.Method != git.Merge && request.Method != git.Rebase {
		return Merged{}, fault.New(fault.Invalid, "%q is not a way to merge. Use squash, merge or rebase", request.Method)
	}
	attempt, err := d.attempt(ctx, request.Target)
	if err != nil {
		return Merged{}, err
	}
	release, err := d.hold(ctx, attempt)
	if err != nil {
		return Merged{}, err
	}
	defer release()
	// A run or a merge may have changed it before the hold.
	if attempt, _, err = d.attemptOf(ctx, attempt.ThreadID); err != nil {
		return Merged{}, err
	}
	if attempt.Stage == unmade {
		return Merged{}, nothingToMerge(attempt)
	}
	if attempt.Place != InWorktree {
		return Merged{Key: attempt.Key}, d.accept(ctx, &attempt)
	}
	board, err := d.repoBoard(ctx, attempt.BoardID)
	if err != nil {
		return Merged{}, err
	}
	unlock, err := d.lock(ctx, "landing", board.ID)
	if err != nil {
		return Merged{}, err
	}
	defer unlock()

	repo := d.Git.At(board.Repo)
	if !d.alreadyLanded(ctx, attempt, repo) {
		err = d.land(ctx, &attempt, repo, request)
	}
	if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
		err = fault.New(fault.Conflict, "%s and %s have %w. Nothing was merged. Ask the agent to resolve them", attempt.Key, attempt.TrunkBranch, conflict)
	}
	if err != nil {
		return Merged{}, err
	}
	err = d.finishLanding(context.WithoutCancel(ctx), &attempt)
	return Merged{Key: attempt.Key, Branch: attempt.TrunkBranch, Commit: attempt.LandedTo}, err
}

func nothingToMerge(attempt Attempt) error {
	return fault.New(fault.Refused, "%s has no changes that %s lacks. If the work is finished, move the ticket to done", attempt.Key, cmp.Or(attempt.TrunkBranch, "the project"))
}

// accept finishes work that has no branch. The person's checkout is left exactly as it is, for them to commit.
func (d *Delivery) accept(ctx context.Context, attempt *Attempt) error {
	if attempt.Place == InCheckout && attempt.LandedTo == "" {
		snapshot, err := d.keepSnapshot(ctx, *attempt, "accepted")
		if err != nil {
			return err
		}
		attempt.LandedFrom, attempt.LandedTo = attempt.Base, snapshot
	}
	return d.save(ctx, attempt, backlog.StatusDone, "landed_from", "landed_to")
}

func (a Attempt) ref(name string) string { return "refs/downbeat/" + a.ThreadID + "/" + name }

func (d *Delivery) keepSnapshot(ctx context.Context, attempt Attempt, name string) (commit string, err error) {
	repo := d.Git.At(attempt.Dir)
	snapshot, err := repo.Snapshot(ctx)
	if err != nil {
		return "", err
	}
	return snapshot.Commit, repo.SetRef(ctx, attempt.ref(name), snapshot.Commit)
}

// alreadyLanded recognises a merge that moved the branch just before the app died.
func (d *Delivery) alreadyLanded(ctx context.Context, attempt Attempt, repo git.Repo) bool {
	if attempt.Landing == "" {
		return false
	}
	landed, _ := repo.Contains(ctx, attempt.trunk().Ref(), attempt.Landing)
	return landed
}

func (d *Delivery) land(ctx context.Context, attempt *Attempt, repo git.Repo, request MergeRequest) error {
	ticket, err := d.Backlog.Get(ctx, attempt.ProjectID, attempt.Key)
	if err != nil {
		return err
	}
	work, err := d.workOf(ctx, *attempt, repo)
	if err != nil {
		return err
	}
	if !work.changed {
		return nothingToMerge(*attempt)
	}
	if err := d.checkLandable(ctx, *attempt, repo, work, request.Reviewed); err != nil {
		return err
	}
	onto, err := repo.Freshest(ctx, attempt.trunk())
	if err != nil {
		return err
	}
	if has, err := repo.Contains(ctx, onto, work.base); err != nil || !has {
		// Landing now would pass other people's commits off as part of this ticket.
		return cmp.Or(err, fault.New(fault.Refused, "%s builds on commits of %s/%s that your %[3]s does not have. Pull %[3]s, then merge again",
			attempt.Key, attempt.TrunkRemote, attempt.TrunkBranch))
	}
	// Tried before anything is committed, so that a conflict changes nothing at all.
	merged, err := repo.TrialMerge(ctx, onto, work.Commit)
	if err != nil {
		return err
	}
	if current, err := repo.Tree(ctx, onto); err != nil || current == merged {
		return cmp.Or(err, nothingToMerge(*attempt))
	}

	title := ticket.Key + ": " + ticket.Title
	if attempt.hasWorktree() {
		if err := d.Git.At(attempt.Dir).CommitAll(ctx, title); err != nil {
			return fmt.Errorf("the uncommitted work of %s could not be committed, so nothing was merged. %w", attempt.Key, err)
		}
	}
	landing := git.Landing{Method: request.Method, Onto: onto, Scratch: d.Store.Path("worktrees", fmt.Sprintf("landing_%d", attempt.BoardID))}
	if landing.Tip, err = repo.Tip(ctx, attempt.Branch); err != nil {
		return err
	}
	subjects, err := repo.Subjects(ctx, git.Range{From: onto, To: landing.Tip})
	if err != nil {
		return err
	}
	landing.Message = landingMessage(title, subjects)
	if attempt.Landing, err = repo.Compose(ctx, landing); err != nil {
		return fmt.Errorf("%s was not merged. %w", attempt.Key, err)
	}
	attempt.LandingOnto = onto
	if err := errors.Join(repo.SetRef(ctx, attempt.ref("merged"), landing.Tip), d.save(ctx, attempt, "", "landing", "landing_onto")); err != nil {
		return err
	}
	return repo.Advance(ctx, attempt.TrunkBranch, attempt.Landing)
}

func (d *Delivery) checkLandable(ctx context.Context, attempt Attempt, repo git.Repo, work work, reviewed string) error {
	if reviewed != "" && reviewed != work.Tree {
		return fault.New(fault.Stale, "%s has changed since you looked. Read the changes again, then merge", attempt.Key)
	}
	if len(work.Skipped) > 0 {
		return fault.New(fault.Refused, "%s in %s is %s, so it is not in the diff. Commit, ignore or delete it, then merge again",
			work.Skipped[0].Path, attempt.Dir, work.Skipped[0].Reason)
	}
	// An agent may stage or commit a conflict without settling it.
	if files, err := repo.WithConflictMarkers(ctx, git.Range{From: work.base, To: work.Tree}); err != nil || len(files) > 0 {
		return cmp.Or(err, fault.New(fault.Conflict, "%s has unsettled conflicts in %s, so nothing was merged. If the markers there are meant, "+
			"give them another label than HEAD. Otherwise ask the agent to resolve them", attempt.Key, git.NameFiles(files)))
	}
	if !attempt.hasWorktree() {
		return nil
	}
	worktree := d.Git.At(attempt.Dir)
	if files, err := worktree.Unmerged(ctx); err != nil || len(files) > 0 {
		return cmp.Or[error](err, &git.ConflictError{Files: files})
	}
	if branch, err := worktree.Branch(ctx); err != nil || branch != attempt.Branch {
		return cmp.Or(err, fault.New(fault.Refused, "%s is no longer on the branch %s. Finish any rebase there and switch back, then merge again", attempt.Dir, attempt.Branch))
	}
	return nil
}

func landingMessage(title string, subjects []string) string {
	var body strings.Builder
	for _, subject := range subjects {
		if subject != title {
			body.WriteString("\n- " + subject)
		}
	}
	return title + "\n" + body.String()
}

func (d *Delivery) finishLanding(ctx context.Context, attempt *Attempt) error {
	attempt.LandedFrom, attempt.LandedTo, attempt.Landing = attempt.LandingOnto, attempt.Landing, ""
	if attempt.hasWorktree() {
		// So that follow-up work starts from what landed. If an edit is in the way, the branch just stays where it is.
		worktree := d.Git.At(attempt.Dir)
		if head, _ := worktree.Resolve(ctx, "HEAD"); head != "" {
			if merged, _ := worktree.Resolve(ctx, attempt.ref("merged")); head == merged {
				_ = worktree.MoveBranch(ctx, attempt.LandedTo)
			}
		}
	}
	d.forgetReading(attempt.BoardID)
	return d.save(ctx, attempt, backlog.StatusDone, "landing", "landed_from", "landed_to")
}
