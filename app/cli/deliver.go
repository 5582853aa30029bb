package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"downbeat/backend/conductor"
	"downbeat/backend/delivery"
	"downbeat/backend/fault"
	"downbeat/backend/git"
)

func (s *session) startCommand() *cobra.Command {
	command := &cobra.Command{Use: "start KEY", Short: "Have an agent start or continue a ticket", Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeKeys()}
	var request delivery.StartRequest
	command.Flags().StringVarP(&request.Text, "message", "m", "", "`TEXT` to tell the agent besides the ticket")
	command.Flags().BoolVar(&request.PlanFirst, "plan", false, "plan first, and wait for approval")
	command.Flags().BoolVar(&request.InCheckout, "here", false, "work in your own checkout rather than a worktree")
	command.Flags().BoolVar(&request.StartOver, "over", false, "start a new attempt, keeping the old one")
	command.Flags().BoolVar(&request.SkipSetup, "no-setup", false, "leave out the set-up commands")
	command.Flags().BoolVarP(&request.Confirmed, "yes", "y", false, "start even though it waits on other tickets or is closed")
	resolve := command.Flags().Bool("resolve", false, "ask the agent to resolve the conflicts that stopped a merge")
	flags := s.addRunFlags(command)
	command.MarkFlagsMutuallyExclusive("plan", "mode")
	command.MarkFlagsMutuallyExclusive("resolve", "over")
	return s.personDoes(command, func(ctx context.Context, args []string) error {
		ticket, err := s.ticket(ctx, args[0])
		if err != nil {
			return err
		}
		request.ProjectID, request.Key, request.Approver = ticket.ProjectID, ticket.Key, flags.approver()
		request.Engine, request.Mode, request.Options = flags.engine, flags.mode, flags.options()
		before, _ := s.thread(ctx, ticket.Key)
		var started delivery.Started
		if *resolve {
			if _, err = s.Conductor.UpdateThread(ctx, before.ID, flags.patch()); before.ID == "" || err == nil {
				started, err = s.Delivery.Resolve(ctx, delivery.MergeRequest{Target: delivery.Target{Key: ticket.Key}}, request.Approver)
			}
		} else {
			started, err = s.start(ctx, request)
		}
		if err != nil {
			return err
		}
		if before.ID != started.ThreadID {
			before = conductor.Thread{ID: started.ThreadID}
		}
		return s.follow(ctx, before, conductor.Sent{RunID: started.RunID}, flags)
	})
}

func (s *session) start(ctx context.Context, request delivery.StartRequest) (delivery.Started, error) {
	started, err := s.Delivery.Start(ctx, request)
	if fault.CodeOf(err) == fault.Confirm && confirm(ctx, err.Error()+". Start it anyway?") {
		request.Confirmed = true
		started, err = s.Delivery.Start(ctx, request)
	}
	switch fault.CodeOf(err) {
	case fault.Confirm:
		err = fmt.Errorf("%w. To start it anyway, add --yes", err)
	case fault.Untrusted:
		err = fmt.Errorf("%w (--no-setup)", err)
	}
	return started, err
}

// target finds the attempt that a command names.
func (s *session) target(ctx context.Context, key string, attempt int) (delivery.Target, error) {
	ticket, err := s.ticket(ctx, key)
	return delivery.Target{ProjectID: ticket.ProjectID, Key: ticket.Key, Attempt: attempt}, err
}

func (s *session) diffCommand() *cobra.Command {
	command := &cobra.Command{Use: "diff KEY", Short: "Show a ticket's changes, committed or not", Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeKeys()}
	stat := command.Flags().Bool("stat", false, "list the files with their counts")
	attempt := command.Flags().Int("attempt", 0, "an earlier attempt's `NUMBER`")
	return s.does(command, func(ctx context.Context, args []string) error {
		target, err := s.target(ctx, args[0], *attempt)
		if err != nil {
			return err
		}
		diff, err := s.Delivery.Diff(ctx, target)
		if err != nil {
			return err
		}
		for _, skipped := range diff.Skipped {
			say("Not shown: %s is %s.", skipped.Path, skipped.Reason)
		}
		if !s.json && !*stat && diff.FileCount > 0 {
			return s.printPatch(ctx, diff)
		}
		for len(diff.Files) < diff.FileCount {
			more, err := s.Delivery.Files(ctx, diff.Attempt.BoardID, diff.Range, len(diff.Files))
			if err != nil {
				return err
			}
			diff.Files = append(diff.Files, more...)
		}
		if diff.FileCount == 0 && !s.json {
			say("%s has no changes.", target.Key)
		}
		return s.print(diff, table(diff.Files, "", func(file delivery.File) []string {
			return []string{file.Status, fmt.Sprintf("+%d -%d", file.Added, file.Deleted), strings.TrimPrefix(file.OldPath+" -> "+file.Path, " -> "), file.Fold}
		}))
	})
}

// printPatch is exact in a pipe, so that `git apply` takes it, and harmless on a terminal.
func (s *session) printPatch(ctx context.Context, diff delivery.Diff) error {
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		return s.Delivery.WritePatch(ctx, diff, os.Stdout)
	}
	patch, out := io.Pipe()
	go func() { out.CloseWithError(s.Delivery.WritePatch(ctx, diff, out)) }()
	for lines := bufio.NewReader(patch); ; {
		line, err := lines.ReadString('\n')
		if fmt.Print(printable(line)); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (s *session) mergeCommand() *cobra.Command {
	command := &cobra.Command{Use: "merge KEY", Short: "Land a ticket on the default branch, and make it done", Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeKeys()}
	method := command.Flags().String("method", string(git.Squash), "`HOW`: squash, merge or rebase")
	attempt := command.Flags().Int("attempt", 0, "an earlier attempt's `NUMBER`")
	_ = command.RegisterFlagCompletionFunc("method", choices(git.Squash, git.Merge, git.Rebase))
	return s.personDoes(command, func(ctx context.Context, args []string) error {
		target, err := s.target(ctx, args[0], *attempt)
		if err != nil {
			return err
		}
		if s.Forge.ByRequest(ctx, target) {
			request, err := s.Forge.Publish(ctx, target, "")
			if err != nil {
				return err
			}
			return s.print(request, fmt.Sprintf("%s is pushed for review: %s", target.Key, request.URL))
		}
		merged, err := s.Delivery.Merge(ctx, delivery.MergeRequest{Target: target, Method: git.Method(*method)})
		if fault.CodeOf(err) == fault.Conflict {
			err = fmt.Errorf("%w: downbeat start %s --resolve", err, target.Key)
		}
		if err != nil {
			return err
		}
		if merged.Commit == "" {
			return s.print(merged, merged.Key+" is done. It had no branch, so nothing was committed.")
		}
		return s.print(merged, fmt.Sprintf("%s is done: merged into %s as %.8s. Nothing was pushed.", merged.Key, merged.Branch, merged.Commit))
	})
}
