package exchange

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/proc"
	"downbeat/backend/textfile"
)

// The fields that any recent gh has, and those added since.
const (
	ghFields      = "number,title,body,state,labels,assignees,milestone,comments,createdAt,updatedAt,url"
	ghNewerFields = ",stateReason,issueType,parent,blockedBy"
	// ghComments is how many comments of an issue gh lists.
	ghComments = 100
)

// ReadGitHub has the person's own gh list every issue of a repository: OWNER/NAME, or if empty the one checked out in dir.
func (x *Exchange) ReadGitHub(ctx context.Context, repository, dir string) (*Batch, error) {
	batch := &Batch{name: cmp.Or(repository, "GitHub issues")}
	text, err := x.listIssues(ctx, repository, dir, ghFields+ghNewerFields)
	if err != nil && strings.Contains(err.Error(), "Unknown JSON field") {
		batch.notes.add("", "This gh is too old to list parents, dependencies and why an issue was closed")
		text, err = x.listIssues(ctx, repository, dir, ghFields)
	}
	if err != nil {
		return nil, err
	}
	return batch, batch.readGitHub(text)
}

func (x *Exchange) listIssues(ctx context.Context, repository, dir, fields string) (string, error) {
	args := []string{"issue", "list", "--state=all", fmt.Sprint("--limit=", MaxTickets+1), "--json=" + fields}
	if repository != "" {
		args = append(args, "--repo="+repository)
	}
	env := append([]string{}, x.Env(ctx)...)
	gh, err := x.Supervisor.Start(proc.Command{Path: "gh", Args: args, Dir: dir, Env: append(env, "GH_PROMPT_DISABLED=1", "NO_COLOR=1", "CLICOLOR_FORCE=0", "GH_FORCE_TTY=")})
	if err != nil {
		return "", fault.New(fault.NotReady, "%w. Install it from https://cli.github.com, then run `gh auth login`", err)
	}
	defer gh.End()
	defer context.AfterFunc(ctx, gh.End)()
	text, err := textfile.Decode("the list of issues", gh.Stdout, MaxBytes)
	if err != nil {
		return "", err
	}
	if code, err := gh.Wait(); err != nil || code != 0 {
		return "", cmp.Or(ctx.Err(), err, fault.New(fault.NotReady, "gh could not list the issues: %.600s", strings.TrimSpace(gh.StderrTail())))
	}
	return text, nil
}

// githubIssue is an issue from `gh issue list --json`. The snake_case names are those of `gh api`.
type githubIssue struct {
	githubLink
	Title, Body, State, StateReason string
	CreatedAt, UpdatedAt            string
	Labels                          []struct{ Name string }
	Assignees                       []struct{}
	Milestone                       struct{ Title string }
	IssueType                       struct{ Name string }
	Parent                          githubLink
	BlockedBy                       struct{ Nodes []githubLink }
	// Comments is a list from gh, and a count from the REST API.
	Comments json.RawMessage

	Reason      string    `json:"state_reason"`
	Created     string    `json:"created_at"`
	Updated     string    `json:"updated_at"`
	PullRequest *struct{} `json:"pull_request"`
}

type githubLink struct {
	Number int64
	URL    string
	Page   string `json:"html_url"`
}

// id is owner/name#42, or #42 when the address was not exported.
func (l githubLink) id() string {
	if l.Number == 0 {
		return ""
	}
	address, _, _ := strings.Cut(cmp.Or(l.Page, l.URL), "/issues/")
	parts := strings.Split(address, "/")
	return fmt.Sprintf("%s#%d", strings.Join(parts[max(0, len(parts)-2):], "/"), l.Number)
}

func (b *Batch) readGitHub(text string) error {
	b.format = "GitHub issues"
	// `gh api --paginate` prints one array after another.
	for f := b.openJSON(text); !f.ended(); {
		if err := f.each(func() error { return b.readIssue(f) }); err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) readIssue(f *jsonFile) error {
	var issue githubIssue
	where, err := f.next(&issue)
	if err != nil {
		return err
	}
	if issue.Number <= 0 {
		return fault.New(fault.Invalid, "%s: this has no issue number. Export with `gh issue list --state all --limit 100000 --json %s`", where, ghFields)
	}
	it := &item{where: where, ids: []string{issue.id(), fmt.Sprint("#", issue.Number)}, parent: issue.Parent.id()}
	if issue.PullRequest != nil {
		b.notes.add(it.label(), "Pull requests are not imported")
		return nil
	}
	if it.Source = "github:" + strings.ToLower(issue.id()); strings.HasPrefix(issue.id(), "#") {
		it.Source = localSource("github", issue.id(), b.name, issue.Title)
	}
	it.Number, it.Title, it.Body, it.Position = issue.Number, issue.Title, textfile.UnixLines(issue.Body), float64(issue.Number)
	it.CreatedAt, it.UpdatedAt = b.time(it, cmp.Or(issue.CreatedAt, issue.Created)), b.time(it, cmp.Or(issue.UpdatedAt, issue.Updated))
	for _, label := range issue.Labels {
		it.Labels = append(it.Labels, label.Name)
	}
	it.Labels = append(it.Labels, fmt.Sprintf("%.100s", issue.Milestone.Title))
	it.setType(issue.IssueType.Name)
	b.setStatus(it, issue.State, "")
	if it.Status == backlog.StatusDone && statusNamed(cmp.Or(issue.StateReason, issue.Reason)) == backlog.StatusCancelled {
		it.Status = backlog.StatusCancelled
	}
	for _, blocker := range issue.BlockedBy.Nodes {
		it.blockedBy = append(it.blockedBy, blocker.id())
	}
	var comments []struct {
		Author          struct{ Login string }
		Body, CreatedAt string
	}
	if len(issue.Comments) > 0 && json.Unmarshal(issue.Comments, &comments) != nil && string(issue.Comments) != "0" {
		b.notes.add(it.label(), "The file counts an issue's comments but does not hold them")
	}
	for _, said := range comments {
		it.Comments = append(it.Comments, comment(said.Author.Login, b.time(it, said.CreatedAt), textfile.UnixLines(said.Body)))
	}
	if len(comments) == ghComments {
		b.notes.add(it.label(), "gh lists only an issue's first 100 comments")
	}
	b.leftOut(it, "The assignee", len(issue.Assignees) > 0)
	return b.add(it)
}
