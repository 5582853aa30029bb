package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"downbeat/app"
	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/ledger"
	"downbeat/backend/tools"
)

// session is one invocation: its flags, and the app once a command needs it.
type session struct {
	*app.App
	json   bool
	prefix string
	// began tells a command's failure from wrong usage.
	began bool
	// result, if set, is what a followed thread prints with --json in place of its run.
	result func(ctx context.Context) (any, error)
}

func (s *session) open(ctx context.Context) (err error) {
	if s.App == nil {
		s.App, err = app.Open(ctx, app.Options{})
	}
	return err
}

func (s *session) close() {
	if s.App != nil {
		_ = s.Close()
	}
}

// agentThread is set when this process descends from an agent that Downbeat started.
func (s *session) agentThread() string { return os.Getenv(conductor.SessionVariable) }

// workingFolder is the current directory, with links resolved as projects' folders are.
func workingFolder() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// caller says who is acting, and in which project and board.
func (s *session) caller(ctx context.Context) (tools.Call, error) {
	if thread := s.agentThread(); thread != "" {
		call, err := s.Conductor.SessionCall(ctx, thread)
		if err == nil && s.prefix != "" {
			if named, err := s.Backlog.ProjectByPrefix(ctx, s.prefix); err != nil || named.ID != call.Actor.ProjectID {
				return call, fault.New(fault.Refused, "an agent can reach only the project it was started for. Leave out --project")
			}
		}
		return call, err
	}
	if s.prefix != "" {
		project, err := s.Backlog.ProjectByPrefix(ctx, s.prefix)
		return tools.Call{Actor: ledger.Person(project.ID)}, err
	}
	dir, err := workingFolder()
	if err != nil {
		return tools.Call{}, err
	}
	project, boardID, err := s.Delivery.ProjectAt(ctx, dir)
	return tools.Call{Actor: ledger.Person(project.ID), BoardID: boardID}, err
}

// callerFor is caller for a command that names a ticket: for the person, its key alone says which project is meant.
func (s *session) callerFor(ctx context.Context, key string) (tools.Call, error) {
	if prefix, _, ok := backlog.SplitKey(key); ok && s.prefix == "" && s.agentThread() == "" {
		project, err := s.Backlog.ProjectByPrefix(ctx, prefix)
		return tools.Call{Actor: ledger.Person(project.ID)}, err
	}
	return s.caller(ctx)
}

// ticket finds the ticket that a command names.
func (s *session) ticket(ctx context.Context, key string) (backlog.Ticket, error) {
	call, err := s.callerFor(ctx, key)
	if err != nil {
		return backlog.Ticket{}, err
	}
	return s.Backlog.Get(ctx, call.Actor.ProjectID, key)
}

// thread finds a thread by its id, or by the key of its ticket.
func (s *session) thread(ctx context.Context, name string) (conductor.Thread, error) {
	if strings.Contains(name, "-") {
		ticket, err := s.ticket(ctx, name)
		if err != nil {
			return conductor.Thread{}, err
		}
		threads, err := s.Conductor.TicketThreads(ctx, ticket.ID)
		if err != nil {
			return conductor.Thread{}, err
		}
		if len(threads) == 0 {
			return conductor.Thread{}, fault.New(fault.NotFound, "%s has no thread yet. Run `downbeat start %[1]s`", ticket.Key)
		}
		name = threads[0].ID
	}
	thread, err := s.Conductor.Thread(ctx, name)
	if err != nil || s.agentThread() == "" {
		return thread, err
	}
	call, err := s.caller(ctx)
	if err == nil && call.Actor.ProjectID != thread.ProjectID {
		err = fault.New(fault.Refused, "an agent can reach only the project it was started for")
	}
	return thread, err
}

// completion offers what list finds, and nothing when it fails.
func (s *session) completion(list func(ctx context.Context, call tools.Call) ([]string, error)) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		if ctx := command.Context(); s.open(ctx) == nil {
			call, _ := s.caller(ctx)
			names, _ = list(ctx, call)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func (s *session) completeProjects(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return s.completion(func(ctx context.Context, _ tools.Call) (names []string, err error) {
		projects, err := s.Backlog.Projects(ctx)
		for _, project := range projects {
			names = append(names, project.Prefix+"\t"+project.Name)
		}
		return names, err
	})(command, args, typed)
}

func (s *session) completeKeys() cobra.CompletionFunc {
	return s.completion(func(ctx context.Context, call tools.Call) (names []string, err error) {
		page, err := s.Backlog.List(ctx, backlog.Query{ProjectID: call.Actor.ProjectID, Limit: backlog.MaxPage})
		for _, ticket := range page.Tickets {
			names = append(names, ticket.Key+"\t"+ticket.Title)
		}
		return names, err
	})
}

func (s *session) completeThreads() cobra.CompletionFunc {
	return s.completion(func(ctx context.Context, call tools.Call) (names []string, err error) {
		threads, err := s.Conductor.Threads(ctx, conductor.ThreadQuery{ProjectID: call.Actor.ProjectID, All: true})
		for _, thread := range threads {
			names = append(names, thread.ID+"\t"+thread.Title)
		}
		return names, err
	})
}

func choices[T ~string](values ...T) cobra.CompletionFunc {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)
}
