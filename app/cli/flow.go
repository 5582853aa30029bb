package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/flows"
	"downbeat/backend/tools"
	"downbeat/backend/workflow"
)

func (s *session) flowCommand() *cobra.Command {
	schema := &cobra.Command{Use: "schema", Short: "Print the JSON Schema of a workflow file", Args: cobra.NoArgs, Run: func(*cobra.Command, []string) {
		fmt.Print(workflow.FileSchema)
	}}
	return group("flow", "List, check, run and test workflows", s.flowList(), s.flowCheck(), s.flowRun(), s.flowRuns(), s.flowResume(), s.flowCancel(), s.flowTest(), schema)
}

func (s *session) completeFlows() cobra.CompletionFunc {
	return s.completion(func(ctx context.Context, call tools.Call) (names []string, err error) {
		entries, err := s.Flows.List(ctx, call.Actor.ProjectID)
		for _, entry := range entries {
			names = append(names, entry.ID+"\t"+entry.Title)
		}
		return names, err
	})
}

// inProject is does for a command that needs only its project, and a workflow's name if one was given.
func (s *session) inProject(command *cobra.Command, body func(ctx context.Context, projectID int64, name string) error) *cobra.Command {
	command.ValidArgsFunction = s.completeFlows()
	return s.does(command, func(ctx context.Context, args []string) error {
		call, err := s.caller(ctx)
		if err != nil {
			return err
		}
		return body(ctx, call.Actor.ProjectID, append(args, "")[0])
	})
}

func (s *session) flowList() *cobra.Command {
	return s.inProject(&cobra.Command{Use: "list", Short: "List the workflows", Args: cobra.NoArgs}, func(ctx context.Context, projectID int64, _ string) error {
		entries, err := s.Flows.List(ctx, projectID)
		if err != nil {
			return err
		}
		return s.print(entries, table(entries, "", func(entry flows.Entry) []string {
			if entry.TrustBoard != 0 {
				entry.Title += " (not trusted)"
			}
			return []string{entry.ID, cmp.Or(entry.Error, entry.Title)}
		}))
	})
}

func (s *session) flowCheck() *cobra.Command {
	command := &cobra.Command{Use: "check [NAME]", Short: "Check that the project's workflow files load", Args: cobra.MaximumNArgs(1)}
	return s.inProject(command, func(ctx context.Context, projectID int64, name string) error {
		entries, err := s.Flows.List(ctx, projectID)
		entries = slices.DeleteFunc(entries, func(entry flows.Entry) bool {
			return name == "" && entry.File == "" || name != "" && !strings.EqualFold(name, entry.ID)
		})
		if err != nil || name != "" && len(entries) == 0 {
			return cmp.Or(err, fault.New(fault.NotFound, "there is no workflow %q. `downbeat flow list` lists them", name))
		}
		var broken []error
		for _, entry := range entries {
			if entry.Error != "" {
				broken = append(broken, errors.New(entry.Error))
			}
		}
		return cmp.Or(s.print(entries, fmt.Sprintf("%d of %d workflows load.", len(entries)-len(broken), len(entries))), errors.Join(broken...))
	})
}

func (s *session) flowTest() *cobra.Command {
	command := &cobra.Command{Use: "test [NAME]", Short: "Run the *.test.yaml cases, with no model and no real command", Args: cobra.MaximumNArgs(1)}
	return s.inProject(command, func(ctx context.Context, projectID int64, name string) error {
		verdicts, err := s.Flows.Test(ctx, projectID, name)
		if err != nil {
			return err
		}
		text, failed := "", 0
		for _, verdict := range verdicts {
			mark := "ok  "
			if len(verdict.Differences) > 0 {
				mark, failed = "FAIL", failed+1
			}
			text += fmt.Sprintf("%s  %s: %s\n", mark, verdict.Workflow, verdict.Case)
			for _, difference := range verdict.Differences {
				text += "      " + strings.ReplaceAll(difference, "\n", "\n      ") + "\n"
			}
		}
		if err := s.print(verdicts, text+fmt.Sprintf("%d passed, %d failed", len(verdicts)-failed, failed)); err != nil || failed == 0 {
			return err
		}
		return fmt.Errorf("%d of %d cases failed", failed, len(verdicts))
	})
}

func (s *session) flowRuns() *cobra.Command {
	command := &cobra.Command{Use: "runs [NAME]", Short: "List the latest runs of workflows", Args: cobra.MaximumNArgs(1)}
	return s.inProject(command, func(ctx context.Context, projectID int64, name string) error {
		runs, err := s.Flows.Runs(ctx, projectID, name, 0)
		if err != nil {
			return err
		}
		return s.print(runs, table(runs, "No workflow has run yet.", func(run flows.Run) []string {
			return []string{run.ID, localTime(run.StartedAt), string(run.Status), run.Title}
		}))
	})
}

func (s *session) flowRun() *cobra.Command {
	command := &cobra.Command{
		Use: "run NAME [JSON]", Short: "Run a workflow", Long: "Run a workflow. Its input is JSON, which may be - to read standard input.",
		Args: cobra.RangeArgs(1, 2), ValidArgsFunction: s.completeFlows(),
	}
	input := command.Flags().String("input", "", "its input, as `JSON`")
	name := command.Flags().String("thread", "", "run it in the thread with this `ID`, or this ticket's")
	flags := s.addRunFlags(command)
	return s.personDoes(command, func(ctx context.Context, args []string) error {
		call, err := s.caller(ctx)
		if err != nil {
			return err
		}
		text, err := orStdin(append(args, *input)[1])
		if err != nil {
			return err
		}
		var thread conductor.Thread
		if *name != "" {
			if thread, err = s.threadToAsk(ctx, *name, flags); err != nil {
				return err
			}
		}
		run, err := s.Flows.Start(ctx, flows.Start{
			ProjectID: call.Actor.ProjectID, BoardID: call.BoardID, ThreadID: thread.ID, Workflow: args[0], Input: json.RawMessage(text),
			Engine: flags.engine, Mode: flags.mode, Options: flags.options(), Approver: flags.approver(),
		})
		if err != nil {
			return err
		}
		thread.ID = run.ThreadID
		return s.followFlow(ctx, thread, run.ID, flags)
	})
}

func (s *session) flowResume() *cobra.Command {
	command := &cobra.Command{Use: "resume RUN", Short: "Go on with a run that stopped, failed or was interrupted", Args: cobra.ExactArgs(1)}
	flags := &runFlags{}
	flags.addAllow(command)
	return s.personDoes(command, func(ctx context.Context, args []string) error {
		run, err := s.Flows.Run(ctx, args[0])
		if err != nil {
			return err
		}
		thread, err := s.Conductor.Thread(ctx, run.ThreadID)
		if err == nil {
			_, err = s.Flows.Resume(ctx, run.ID, flags.approver())
		}
		if err != nil {
			return err
		}
		return s.followFlow(ctx, thread, run.ID, flags)
	})
}

// followFlow prints the workflow's run with --json, rather than the thread's.
func (s *session) followFlow(ctx context.Context, before conductor.Thread, runID string, flags *runFlags) error {
	s.result = func(ctx context.Context) (any, error) { return s.Flows.Run(ctx, runID) }
	err := s.follow(ctx, before, conductor.Sent{Queued: before.Running}, flags)
	if _, waiting := errors.AsType[errWaiting](err); err != nil && !waiting {
		cause, _, _ := strings.Cut(err.Error(), "To go on:")
		return errors.New(cause + "To go on: downbeat flow resume " + runID)
	}
	return err
}

func (s *session) flowCancel() *cobra.Command {
	command := &cobra.Command{Use: "cancel RUN", Short: "End a run for good", Args: cobra.ExactArgs(1)}
	return s.personDoes(command, func(ctx context.Context, args []string) error {
		if err := s.Flows.Cancel(ctx, args[0]); err != nil {
			return err
		}
		run, err := s.Flows.Run(ctx, args[0])
		return cmp.Or(err, s.print(run, "The run is "+string(run.Status)+"."))
	})
}
