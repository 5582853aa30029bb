package delivery

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/fulltext"
	"downbeat/backend/git"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

const maxBranchWords = 40 // bytes

// StartRequest starts a ticket, or continues its current attempt. Only Key is required.
type StartRequest struct {
	ProjectID int64        `json:"projectId"`
	Key       string       `json:"key"`
	Engine    string       `json:"engine,omitempty"`
	Mode      turn.Mode    `json:"mode,omitempty" ts_type:"string"`
	Options   turn.Options `json:"options,omitempty" ts_type:"Record<string,string>"`
	// Text is what to tell the agent besides the ticket.
	Text string `json:"text,omitempty"`
	// PlanFirst has the agent change nothing until the person approves its plan.
	PlanFirst bool `json:"planFirst,omitempty"`
	// InCheckout works in the person's own checkout rather than a worktree.
	InCheckout bool `json:"inCheckout,omitempty"`
	// StartOver begins a new attempt. The old one keeps its thread, branch and worktree.
	StartOver bool `json:"startOver,omitempty"`
	// SkipSetup leaves the set-up commands out. It is the way on after fault.Untrusted without trusting them.
	SkipSetup bool `json:"skipSetup,omitempty"`
	// Confirmed answers fault.Confirm.
	Confirmed bool               `json:"confirmed,omitempty"`
	Approver  conductor.Approver `json:"-"`
}

// Started is the run that a request began.
type Started struct {
	ThreadID string `json:"threadId"`
	RunID    string `json:"runId"`
}

// Start returns as soon as the run has begun. The run itself makes the worktree and sets it up, so that this shows
// in the thread and can be stopped.
func (d *Delivery) Start(ctx context.Context, request StartRequest) (Started, error) {
	if request.PlanFirst {
		request.Mode = turn.ModePlan
	}
	ticket, err := d.Backlog.Get(ctx, request.ProjectID, request.Key)
	if err != nil {
		return Started{}, err
	}
	// Two presses of Start must not make two attempts.
	unlock, err := d.lock(ctx, "starting", ticket.BoardID)
	if err != nil {
		return Started{}, err
	}
	defer unlock()
	attempts, err := d.Attempts(ctx, ticket.ProjectID, ticket.Key)
	if err != nil {
		return Started{}, err
	}
	var attempt Attempt
	if len(attempts) > 0 {
		attempt = attempts[0]
		if thread, err := d.Conductor.Thread(ctx, attempt.ThreadID); err != nil || thread.Running {
			return Started{}, cmp.Or(err, fault.New(fault.Busy, "an agent is already working on %s. Send it a message, or stop it first", ticket.Key))
		}
	}
	fresh := len(attempts) == 0 || request.StartOver || attempt.BoardID != ticket.BoardID
	if err := checkStartable(ticket, request.Confirmed, fresh); err != nil {
		return Started{}, err
	}
	if fresh {
		attempt, err = d.begin(ctx, ticket, request, attempt.Number+1)
	} else {
		err = d.resume(ctx, &attempt, request)
	}
	if err != nil {
		return Started{}, err
	}
	text := "Work on " + ticket.Key + "."
	if attempt.Stage == ready {
		text = "Continue with " + ticket.Key + "."
	}
	if request.PlanFirst {
		text += " Plan first, and wait for my approval before you change anything."
	}
	sent, err := d.Conductor.Send(ctx, conductor.Message{ThreadID: attempt.ThreadID, Text: strings.TrimSpace(text + "\n\n" + request.Text), Approver: request.Approver})
	return Started{ThreadID: attempt.ThreadID, RunID: sent.RunID}, err
}

func checkStartable(ticket backlog.Ticket, confirmed, fresh bool) error {
	switch {
	case ticket.Trashed:
		return fault.New(fault.Refused, "%s is in the trash. Restore it first", ticket.Key)
	case confirmed:
		return nil
	case ticket.Status.Closed():
		return fault.New(fault.Confirm, "%s is already %s", ticket.Key, ticket.Status)
	case fresh && len(ticket.WaitingOn) > 0:
		return fault.New(fault.Confirm, "%s still waits on %s, so that work will not be there to build on", ticket.Key, strings.Join(ticket.WaitingOn, ", "))
	case fresh && ticket.Children > ticket.ChildrenDone:
		return fault.New(fault.Confirm, "%s has open tickets under it, which are usually started one by one", ticket.Key)
	}
	return nil
}

func (d *Delivery) begin(ctx context.Context, ticket backlog.Ticket, request StartRequest, number int) (Attempt, error) {
	attempt := Attempt{
		TicketID: ticket.ID, Number: number, Key: ticket.Key, ProjectID: ticket.ProjectID, BoardID: ticket.BoardID,
		Place: InFiles, SkipSetup: request.SkipSetup,
	}
	purpose := turn.General
	if ticket.WorkType == backlog.WorkCoding {
		purpose = turn.Code
		if err := d.choosePlace(ctx, &attempt, ticket, request.InCheckout); err != nil {
			return attempt, err
		}
	}
	spec := conductor.NewThread{
		ProjectID: ticket.ProjectID, TicketKey: ticket.Key, Title: ticket.Title, Surface: conductor.SurfaceCode, Purpose: purpose,
		Engine: request.Engine, Mode: request.Mode, Options: request.Options,
	}
	if number > 1 {
		spec.Origins = []string{fmt.Sprintf("Attempt %d", number)}
	}
	thread, err := d.Conductor.CreateThread(ctx, spec)
	if err != nil {
		return attempt, err
	}
	attempt.ThreadID = thread.ID
	err = d.Store.Write(ctx, func(tx *store.Tx) error {
		tx.Touch(FeedAttempt, attempt.ProjectID, attempt.Key)
		return tx.Create(&attempt).Error
	})
	return attempt, err
}

// choosePlace also finds whatever would stop the run before it began, so that the person can be asked now.
func (d *Delivery) choosePlace(ctx context.Context, attempt *Attempt, ticket backlog.Ticket, inCheckout bool) error {
	board, err := d.repoBoard(ctx, attempt.BoardID)
	if err != nil {
		return err
	}
	repo := d.Git.At(board.Repo)
	trunk, err := repo.Trunk(ctx)
	if err != nil {
		return err
	}
	attempt.TrunkBranch, attempt.TrunkRemote = trunk.Branch, trunk.Remote
	if inCheckout {
		attempt.Place, attempt.Dir = InCheckout, board.Repo
		return nil
	}
	if _, err := repo.Freshest(ctx, trunk); err != nil {
		return err
	}
	if _, err := d.allowedCommands(ctx, *attempt, board, silent()); err != nil {
		return err
	}
	attempt.Place = InWorktree
	name := branchName(ticket)
	for n := attempt.Number; ; n++ {
		if attempt.Branch = name; n > 1 {
			attempt.Branch = fmt.Sprintf("%s-%d", name, n)
		}
		attempt.Dir = d.Store.Path("worktrees", attempt.Branch)
		if tip, err := repo.Tip(ctx, attempt.Branch); err != nil || tip == "" && !exists(attempt.Dir) {
			return err
		}
	}
}

// branchName keeps to ASCII, since it also names a folder that every tool must cope with.
func branchName(ticket backlog.Ticket) string {
	var words string
	for _, word := range fulltext.Words(ticket.Title) {
		if len(words)+len(word) > maxBranchWords {
			break
		}
		if !strings.ContainsFunc(word, func(r rune) bool { return r > 'z' }) {
			words += "-" + word
		}
	}
	return strings.ToLower(ticket.Key) + words
}

func (d *Delivery) resume(ctx context.Context, attempt *Attempt, request StartRequest) error {
	if request.InCheckout && attempt.Place == InWorktree {
		return fault.New(fault.Refused, "%s already has a worktree. Start it over to work in your checkout instead", attempt.Key)
	}
	if attempt.Place == InWorktree && (attempt.Stage != ready || !attempt.hasWorktree()) {
		board, err := d.repoBoard(ctx, attempt.BoardID)
		if err != nil {
			return err
		}
		attempt.SkipSetup = request.SkipSetup
		if _, err := d.allowedCommands(ctx, *attempt, board, silent()); err != nil {
			return err
		}
		if err := d.save(ctx, attempt, "", "skip_setup"); err != nil {
			return err
		}
	}
	var patch conductor.ThreadPatch
	if request.Engine != "" {
		patch.Engine = &request.Engine
	}
	if request.Mode != "" {
		patch.Mode = &request.Mode
	}
	if request.Options != nil {
		patch.Options = &request.Options
	}
	_, err := d.Conductor.UpdateThread(ctx, attempt.ThreadID, patch)
	return err
}

// Resolve asks an attempt's agent to settle the conflicts that stopped a merge.
func (d *Delivery) Resolve(ctx context.Context, request MergeRequest, approver conductor.Approver) (Started, error) {
	attempt, err := d.attempt(ctx, request.Target)
	if err != nil {
		return Started{}, err
	}
	if attempt.Place != InWorktree {
		return Started{}, fault.New(fault.Refused, "%s has no branch, so it has no conflicts to resolve", attempt.Key)
	}
	board, err := d.repoBoard(ctx, attempt.BoardID)
	if err != nil {
		return Started{}, err
	}
	onto, err := d.Git.At(board.Repo).Freshest(ctx, attempt.trunk())
	if err != nil {
		return Started{}, err
	}
	verb := "merge"
	if request.Method == git.Rebase {
		verb = "rebase"
	}
	text := fmt.Sprintf("This branch conflicts with %s. Commit your work, then run `git %s %.12s`, which is its latest commit. "+
		"Resolve each conflict so that both changes keep their intent, run the tests, and finish the %[2]s.", attempt.TrunkBranch, verb, onto)
	sent, err := d.Conductor.Send(ctx, conductor.Message{ThreadID: attempt.ThreadID, Text: text, Approver: approver})
	return Started{ThreadID: attempt.ThreadID, RunID: sent.RunID}, err
}
