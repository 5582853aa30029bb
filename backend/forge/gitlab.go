package forge

import (
	"context"
	"fmt"
	"net/url"
	"slices"
)

type gitlab struct{ client }

type mergeRequest struct {
	IID   int
	URL   string `json:"web_url"`
	State string
	SHA   string
}

func (m mergeRequest) request() *Request {
	if m.State == "opened" || m.State == "locked" {
		m.State = Open
	}
	return &Request{Number: m.IID, URL: m.URL, State: m.State, head: m.SHA}
}

func (g gitlab) path(format string, args ...any) string {
	return "projects/" + url.PathEscape(g.project) + "/" + fmt.Sprintf(format, args...)
}

func (g gitlab) latest(ctx context.Context, branch string) (*Request, error) {
	var found []mergeRequest
	if err := g.call(ctx, g.path("merge_requests?per_page=1&source_branch=%s", url.QueryEscape(branch)), nil, &found); err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0].request(), nil
}

func (g gitlab) create(ctx context.Context, branch, base, title, body string) (*Request, error) {
	var created mergeRequest
	err := g.call(ctx, g.path("merge_requests"), map[string]string{"source_branch": branch, "target_branch": base, "title": title, "description": body}, &created)
	return created.request(), err
}

func (g gitlab) checks(ctx context.Context, request *Request) (checks []Check, err error) {
	var pipelines []struct{ ID int64 }
	if err := g.call(ctx, g.path("merge_requests/%d/pipelines?per_page=1", request.Number), nil, &pipelines); err != nil || len(pipelines) == 0 {
		return nil, err
	}
	jobs, err := pages[struct {
		ID           int64
		Name, Status string
		URL          string `json:"web_url"`
		AllowFailure bool   `json:"allow_failure"`
	}](ctx, g.client, g.path("pipelines/%d/jobs", pipelines[0].ID))
	for _, job := range jobs {
		check := Check{Name: job.Name, URL: job.URL, State: checkState(job.Status), logPath: g.path("jobs/%d/trace", job.ID)}
		if job.AllowFailure && check.State == Failed {
			check.State = Skipped
		}
		checks = append(checks, check)
	}
	return checks, err
}

func (g gitlab) comments(ctx context.Context, request *Request) (comments []Comment, err error) {
	notes, err := pages[struct {
		ID               int64
		Body             string
		System, Resolved bool
		Author           struct{ Username string }
		Position         struct {
			Path string `json:"new_path"`
			Line int    `json:"new_line"`
		}
	}](ctx, g.client, g.path("merge_requests/%d/notes", request.Number))
	for _, note := range slices.Backward(notes) { // they come newest first
		if !note.System && !note.Resolved {
			comments = append(comments, Comment{
				ID: fmt.Sprint(note.ID), Author: note.Author.Username, Path: note.Position.Path, Line: note.Position.Line, Text: note.Body,
			})
		}
	}
	return comments, err
}
