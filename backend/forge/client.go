package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"
	"time"

	"downbeat/backend/command"
	"downbeat/backend/fault"
	"downbeat/backend/proc"
)

const (
	callLimit = time.Minute
	maxAnswer = 16 << 20
	pageSize  = 100
	maxPages  = 5
	maxLog    = 12 << 10
)

// service is a host of repositories.
type service interface {
	// latest returns the newest request for a branch, or nil.
	latest(ctx context.Context, branch string) (*Request, error)
	create(ctx context.Context, branch, base, title, body string) (*Request, error)
	checks(ctx context.Context, request *Request) ([]Check, error)
	comments(ctx context.Context, request *Request) ([]Comment, error)
}

// client calls a host's REST API through `gh api` or `glab api`, which have the person's sign-in and take the same flags.
type client struct {
	supervisor *proc.Supervisor
	env        []string
	// program is gh or glab, and project is the repository's path on host.
	program, host, project string
}

// parseRemote reads https://host/a/b.git, ssh://git@host:22/a/b and git@host:a/b.
func parseRemote(remote string) (host, project string, ok bool) {
	if !strings.Contains(remote, "://") {
		remote = "ssh://" + strings.Replace(remote, ":", "/", 1)
	}
	address, err := url.Parse(remote)
	if err != nil {
		return "", "", false
	}
	project = strings.TrimSuffix(strings.Trim(address.Path, "/"), ".git")
	host = strings.TrimPrefix(strings.TrimPrefix(address.Hostname(), "ssh."), "altssh.")
	return host, project, host != "" && strings.Contains(project, "/")
}

func (c client) command(path string, flags ...string) proc.Command {
	return proc.Command{Path: c.program, Args: append([]string{"api", "--hostname=" + c.host, path}, flags...), Env: c.env}
}

// call sends body, if any, on standard input: it holds the ticket's text.
func (c client) call(ctx context.Context, path string, body, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	var flags []string
	if body != nil {
		flags = []string{"--method=POST", "--input=-", "--header=Content-Type: application/json"}
	}
	process, err := c.supervisor.Start(c.command(path, flags...))
	if err != nil {
		return fault.New(fault.NotReady, "%s is not installed, or not on your PATH. Install it and run `%[1]s auth login`", c.program)
	}
	defer context.AfterFunc(ctx, process.End)()
	if body != nil {
		_ = json.NewEncoder(process.Stdin).Encode(body)
	}
	_ = process.Stdin.Close()
	printed, _ := io.ReadAll(io.LimitReader(process.Stdout, maxAnswer))
	_ = process.Stdout.Close()
	code, err := process.Wait()
	complaint := strings.Join(strings.Fields(process.StderrTail()), " ")
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("%s did not answer in time. Try again", c.host)
	case code == 0 && err == nil:
		return json.Unmarshal(printed, answer)
	case regexp.MustCompile(`auth login|\b401\b`).MatchString(complaint):
		return fault.New(fault.NotReady, "%s is not signed in to %s. Run `%[1]s auth login --hostname %[2]s`", c.program, c.host)
	}
	var refusal struct{ Errors []struct{ Message string } }
	_ = json.Unmarshal(printed, &refusal)
	for _, reason := range refusal.Errors {
		complaint += " " + reason.Message
	}
	return fmt.Errorf("%.500s", cmp.Or(complaint, fmt.Sprintf("%s exited with code %d", c.program, code)))
}

// pages reads a list, up to its first 500 items.
func pages[T any](ctx context.Context, c client, path string) (all []T, err error) {
	for page := 1; page <= maxPages && len(all) == (page-1)*pageSize; page++ {
		var items []T
		if err := c.call(ctx, fmt.Sprintf("%s?per_page=%d&page=%d", path, pageSize, page), nil, &items); err != nil {
			return nil, err
		}
		all = append(all, items...)
	}
	return all, nil
}

// log returns the end of a job's log, or why it could not be had.
func (c client) log(ctx context.Context, path string) string {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	trace, err := command.Run(ctx, c.supervisor, c.command(path), func(string) {})
	// Newer versions of gh want this flag for a coloured log, and older ones do not know it.
	if flag := "--allow-escape-sequences"; err == nil && !trace.OK && strings.Contains(trace.Output, flag) {
		trace, err = command.Run(ctx, c.supervisor, c.command(path, flag), func(string) {})
	}
	if err != nil {
		return "The log could not be fetched: " + err.Error()
	}
	text := command.Plain(trace.Output)
	return strings.ToValidUTF8(text[max(0, len(text)-maxLog):], "")
}
