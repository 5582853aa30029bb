package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"downbeat/backend/ledger"
)

func (s *session) undoCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "undo RUN", Short: "Revert what a run did to the backlog, keeping later edits", Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	return s.personDoes(command, func(ctx context.Context, args []string) error {
		undone, err := s.Conductor.Undo(ctx, args[0])
		if err != nil {
			return err
		}
		text := fmt.Sprintf("%d reverted, %d kept", undone.Reverted, undone.Kept)
		if undone.Kept > 0 {
			text += " (changed since: " + strings.Join(undone.KeptKeys, ", ") + ")"
		}
		if undone.RunID != "" {
			text += ".\nTo bring it back: downbeat undo " + undone.RunID
		}
		return s.print(undone, text)
	})
}

func (s *session) runsCommand() *cobra.Command {
	command := &cobra.Command{Use: "runs", Short: "List the latest runs that changed the backlog", Args: cobra.NoArgs}
	limit := command.Flags().Int("limit", 20, "at most `N` runs")
	return s.does(command, func(ctx context.Context, _ []string) error {
		call, err := s.caller(ctx)
		if err != nil {
			return err
		}
		runs, err := s.Ledger.Runs(ctx, call.Actor.ProjectID, *limit)
		if err != nil {
			return err
		}
		return s.print(runs, table(runs, "Nothing has changed the backlog yet.", func(run ledger.Run) []string {
			if run.UndoneBy != "" {
				run.Label += " (undone)"
			}
			return []string{run.ID, localTime(run.At), run.Author.Name, run.Label}
		}))
	})
}
