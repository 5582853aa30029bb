// Package forge lands tickets by pull request, through the person's own gh or glab.
package forge

import (
	"context"
	"fmt"
	"slices"
	"time"

	"downbeat/backend/delivery"
	"downbeat/backend/fault"
	"downbeat/backend/git"
	"downbeat/backend/store"
)

// The ways in which a board lands its tickets.
const (
	Locally = "local"
	GitHub  = "gh"
	GitLab  = "glab"
)

// The states of a request, and of a check.
const (
	Open   = "open"
	Merged = "merged"

	Pending = "pending"
	Passed  = "passed"
	Failed  = "failed"
	Skipped = "skipped"
)

const pushLimit = 10 * time.Minute

// Request is a pull request.
type Request struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	State  string `json:"state" ts_type:"'open'|'merged'|'closed'"`
	head   string
}

// Check is one job of a request's CI.
type Check struct {
	Name             string `json:"name"`
	State            string `json:"state" ts_type:"'pending'|'passed'|'failed'|'skipped'"`
	URL              string `json:"url"`
	summary, logPath string
}

// Comment is what a reviewer wrote.
type Comment struct {
	ID     string `json:"id"`
	Author string `json:"author"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Text   string `json:"text"`
}

// Status is where an attempt's request stands.
type Status struct {
	// Pushed is the commit last pushed, if any.
	Pushed  string   `json:"pushed"`
	Request *Request `json:"request,omitempty"`
	Checks  []Check  `json:"checks"`
	// Comments are those not yet sent to the agent.
	Comments []Comment `json:"comments"`
	// Problem says why the host could not be asked.
	Problem string `json:"problem"`
}

func checkState(word string) string {
	switch word {
	case "success":
		return Passed
	case "failure", "failed", "error", "timed_out", "startup_failure", "action_required":
		return Failed
	case "skipped", "neutral", "cancelled", "canceled", "stale", "manual":
		return Skipped
	}
	return Pending
}

// Forge is safe for concurrent use.
type Forge struct{ d *delivery.Delivery }

// New does no I/O.
func New(d *delivery.Delivery) *Forge { return &Forge{d} }

func landingKey(boardID int64) string { return fmt.Sprint("landing:", boardID) }

// Landing returns how a board lands its tickets.
func (f *Forge) Landing(ctx context.Context, boardID int64) (string, error) {
	way, err := store.Setting[string](f.d.Store.Read(ctx), landingKey(boardID))
	if way == "" {
		way = Locally
	}
	return way, err
}

// SetLanding changes it.
func (f *Forge) SetLanding(ctx context.Context, boardID int64, way string) error {
	if !slices.Contains([]string{Locally, GitHub, GitLab}, way) {
		return fault.New(fault.Invalid, "a board lands by %s, %s or %s, not %.40q", Locally, GitHub, GitLab, way)
	}
	return f.d.Store.Write(ctx, func(tx *store.Tx) error { return tx.SetSetting(landingKey(boardID), way) })
}

// record is what is remembered of an attempt's request. The rest is asked of the host.
type record struct {
	Pushed       string
	SentComments []string
}

// work is an attempt on its way to a host.
type work struct {
	delivery.Attempt
	record
	repo git.Repo
	way  string
}

func (w work) key() string { return "request:" + w.ThreadID }

func (f *Forge) load(ctx context.Context, target delivery.Target) (w work, err error) {
	if w.Attempt, err = f.d.Worktree(ctx, target); err != nil {
		return w, err
	}
	board, err := f.d.Backlog.Board(ctx, w.BoardID)
	if err != nil {
		return w, err
	}
	w.repo = f.d.Git.At(board.Repo)
	if w.way, err = f.Landing(ctx, w.BoardID); err != nil {
		return w, err
	}
	w.record, err = store.Setting[record](f.d.Store.Read(ctx), w.key())
	return w, err
}

func (f *Forge) remember(ctx context.Context, w work, change func(*record)) error {
	return f.d.Store.Write(ctx, func(tx *store.Tx) error {
		current, err := store.Setting[record](tx.DB, w.key())
		if err != nil {
			return err
		}
		change(&current)
		tx.Touch(delivery.FeedAttempt, w.ProjectID, w.Key)
		return tx.SetSetting(w.key(), current)
	})
}

func (f *Forge) connect(ctx context.Context, w work) (service, client, error) {
	remote, err := w.repo.RemoteURL(ctx, w.TrunkRemote)
	if err != nil {
		return nil, client{}, err
	}
	c := client{supervisor: f.d.Supervisor, program: w.way, env: slices.Concat(f.d.CommandEnv(ctx), []string{"NO_COLOR=1", "GH_NO_UPDATE_NOTIFIER=1"})}
	var hosted bool
	if c.host, c.project, hosted = parseRemote(remote); !hosted {
		return nil, c, fault.New(fault.NotReady, "the remote %s is not on a host that takes pull requests", w.TrunkRemote)
	}
	if w.way == GitLab {
		return gitlab{c}, c, nil
	}
	return github{c}, c, nil
}

// ByRequest reports whether an attempt has a branch, on a board that lands by request.
func (f *Forge) ByRequest(ctx context.Context, target delivery.Target) bool {
	w, err := f.load(ctx, target)
	return err == nil && w.way != Locally
}

// Publish commits and pushes an attempt, and opens a request unless one is open, which the push then updates.
// reviewed is as for a merge. When only the request fails, the error says that the branch was pushed.
func (f *Forge) Publish(ctx context.Context, target delivery.Target, reviewed string) (Request, error) {
	w, err := f.load(ctx, target)
	switch {
	case err != nil:
		return Request{}, err
	case w.way == Locally:
		return Request{}, fault.New(fault.Refused, "the board of %s lands locally. Change that in the project's settings to use pull requests", w.Key)
	case w.TrunkRemote == "":
		return Request{}, fault.New(fault.NotReady, "the repository had no remote when %s was started, so there is nowhere to push. Add one and start over, or land locally", w.Key)
	}
	ticket, err := f.d.Backlog.Get(ctx, w.ProjectID, w.Key)
	if err != nil {
		return Request{}, err
	}
	title := w.Key + ": " + ticket.Title
	commit, err := f.d.CommitForPush(ctx, w.Attempt, title, reviewed)
	if err != nil {
		return Request{}, err
	}
	pushing, cancel := context.WithTimeout(ctx, pushLimit)
	defer cancel()
	if err := w.repo.Push(pushing, w.TrunkRemote, w.Branch, commit, w.Pushed); err != nil {
		return Request{}, fmt.Errorf("%s was not pushed. %w", w.Branch, err)
	}
	if err := f.remember(ctx, w, func(r *record) { r.Pushed = commit }); err != nil {
		return Request{}, err
	}

	var request *Request
	host, _, err := f.connect(ctx, w)
	if err == nil {
		request, err = host.latest(ctx, w.Branch)
	}
	if err == nil && (request == nil || request.State != Open) {
		request, err = host.create(ctx, w.Branch, w.TrunkBranch, fmt.Sprintf("%.250s", title), fmt.Sprintf("%.60000s", ticket.Body))
	}
	if err != nil {
		return Request{}, fault.New(fault.CodeOf(err), "%s was pushed, but no request was opened: %w", w.Branch, err)
	}
	// Views were told of the push before the request existed.
	return *request, f.remember(ctx, w, func(*record) {})
}

// Status asks the host, but only about an attempt that has been pushed.
func (f *Forge) Status(ctx context.Context, target delivery.Target) (Status, error) {
	w, err := f.load(ctx, target)
	if err != nil || w.Pushed == "" || w.way == Locally {
		return Status{}, err
	}
	status, _, err := f.status(ctx, w)
	if err != nil {
		status.Problem = err.Error()
	}
	return status, nil
}

func (f *Forge) status(ctx context.Context, w work) (status Status, c client, err error) {
	status.Pushed = w.Pushed
	host, c, err := f.connect(ctx, w)
	if err != nil {
		return status, c, err
	}
	if status.Request, err = host.latest(ctx, w.Branch); status.Request == nil || status.Request.State != Open {
		return status, c, err
	}
	if status.Checks, err = host.checks(ctx, status.Request); err != nil {
		return status, c, err
	}
	status.Comments, err = host.comments(ctx, status.Request)
	status.Comments = slices.DeleteFunc(status.Comments, func(comment Comment) bool { return slices.Contains(w.SentComments, comment.ID) })
	return status, c, err
}
