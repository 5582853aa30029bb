package forge

import (
	"context"
	"fmt"
	"net/url"
	"strings"
)

type github struct{ client }

type pull struct {
	Number   int
	URL      string `json:"html_url"`
	State    string
	MergedAt string `json:"merged_at"`
	Head     struct{ SHA string }
}

func (p pull) request() *Request {
	if p.MergedAt != "" {
		p.State = Merged
	}
	return &Request{Number: p.Number, URL: p.URL, State: p.State, head: p.Head.SHA}
}

func (g github) path(format string, args ...any) string {
	return "repos/" + g.project + "/" + fmt.Sprintf(format, args...)
}

func (g github) latest(ctx context.Context, branch string) (*Request, error) {
	owner, _, _ := strings.Cut(g.project, "/")
	var pulls []pull
	if err := g.call(ctx, g.path("pulls?state=all&per_page=1&head=%s", url.QueryEscape(owner+":"+branch)), nil, &pulls); err != nil || len(pulls) == 0 {
		return nil, err
	}
	return pulls[0].request(), nil
}

func (g github) create(ctx context.Context, branch, base, title, body string) (*Request, error) {
	var created pull
	err := g.call(ctx, g.path("pulls"), map[string]string{"head": branch, "base": base, "title": title, "body": body}, &created)
	return created.request(), err
}

// checks joins check runs with the older commit statuses, which outside CI services still use.
func (g github) checks(ctx context.Context, request *Request) (checks []Check, err error) {
	var found struct {
		Runs []struct {
			ID               int64
			Name, Conclusion string
			URL              string `json:"html_url"`
			App              struct{ Slug string }
			Output           struct{ Summary string }
		} `json:"check_runs"`
		Statuses []struct {
			Context, State, Description string
			URL                         string `json:"target_url"`
		}
	}
	for _, kind := range []string{"check-runs", "status"} {
		if err := g.call(ctx, g.path("commits/%s/%s?per_page=%d", request.head, kind, pageSize), nil, &found); err != nil {
			return nil, err
		}
	}
	for _, run := range found.Runs {
		check := Check{Name: run.Name, URL: run.URL, State: checkState(run.Conclusion), summary: run.Output.Summary}
		if run.App.Slug == "github-actions" {
			check.logPath = g.path("actions/jobs/%d/logs", run.ID)
		}
		checks = append(checks, check)
	}
	for _, status := range found.Statuses {
		checks = append(checks, Check{Name: status.Context, URL: status.URL, State: checkState(status.State), summary: status.Description})
	}
	return checks, nil
}

func (g github) comments(ctx context.Context, request *Request) (comments []Comment, err error) {
	type comment struct {
		ID                int64
		Body, Path, State string
		Line              int
		User              struct{ Login string }
	}
	for kind, path := range []string{"pulls/%d/reviews", "pulls/%d/comments", "issues/%d/comments"} {
		found, err := pages[comment](ctx, g.client, g.path(path, request.Number))
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			if c.Body != "" && c.State != "PENDING" {
				comments = append(comments, Comment{ID: fmt.Sprint(kind, "-", c.ID), Author: c.User.Login, Path: c.Path, Line: c.Line, Text: c.Body})
			}
		}
	}
	return comments, nil
}
