package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"downbeat/backend/backlog"
	"downbeat/backend/backlog/exchange"
	"downbeat/backend/fault"
)

func (s *session) importCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "import PATH",
		Short: "Bring tickets in from another tracker, as one run that can be undone",
		Long: "Bring tickets in from a CSV file (Jira, Linear, a spreadsheet), the JSON of gh or of `downbeat export`, a Backlog.md folder,\n" +
			"Beads' JSONL or Vibe Kanban's database. PATH may be - for standard input. With --github it is OWNER/NAME, or left out.\n" +
			"Tickets that were imported before are skipped.",
	}
	preview := command.Flags().Bool("dry-run", false, "show what would be imported, and change nothing")
	github := command.Flags().Bool("github", false, "list the issues of a GitHub repository with your gh")
	board := command.Flags().String("board", "", "the board's `NAME`")
	part := command.Flags().String("from", "", "which `PROJECT` to take from a source that holds several")
	command.Args = func(command *cobra.Command, args []string) error {
		if *github {
			return cobra.MaximumNArgs(1)(command, args)
		}
		return cobra.ExactArgs(1)(command, args)
	}
	return s.does(command, func(ctx context.Context, args []string) error {
		call, err := s.caller(ctx)
		if err != nil {
			return err
		}
		target := exchange.Target{ProjectID: call.Actor.ProjectID, BoardID: call.BoardID, Part: *part}
		if *board != "" {
			named, err := backlog.BoardNamed(s.Store.Read(ctx), target.ProjectID, *board)
			if err != nil {
				return err
			}
			target.BoardID = named.ID
		}
		batch, err := s.readBatch(ctx, strings.Join(args, ""), *github)
		if err != nil {
			return fmt.Errorf("nothing was imported: %w", err)
		}
		var summary exchange.Summary
		if *preview {
			summary, err = s.Exchange.Preview(ctx, batch, target)
		} else {
			summary, err = s.Exchange.Import(ctx, call.Actor, batch, target, showProgress)
		}
		if fault.CodeOf(err) == fault.Confirm {
			err = fmt.Errorf("%w with --from", err)
		}
		if err != nil {
			return fmt.Errorf("nothing was imported: %w", err)
		}
		return s.print(summary, describeImport(summary, *preview))
	})
}

func (s *session) readBatch(ctx context.Context, source string, github bool) (*exchange.Batch, error) {
	switch {
	case github:
		return s.Exchange.ReadGitHub(ctx, source, "")
	case source == "-":
		return exchange.ReadFrom("standard input", os.Stdin)
	}
	return exchange.Read(ctx, source)
}

func showProgress(done, total int) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		if fmt.Fprintf(os.Stderr, "\r%d of %d tickets", done, total); done == total {
			fmt.Fprintln(os.Stderr)
		}
	}
}

func describeImport(summary exchange.Summary, preview bool) string {
	verb := "Imported"
	if preview {
		verb = "Would import"
	}
	lines := []string{fmt.Sprintf("%s from %s (%s): %d new, %d already here; dependencies: %d, comments: %d.",
		verb, summary.Name, summary.Format, summary.Created, summary.Skipped, summary.Dependencies, summary.Comments)}
	if len(summary.Parts) > 1 {
		lines = append(lines, "It holds these projects, to choose from with --from: "+strings.Join(summary.Parts, ", "))
	}
	if preview && summary.Created > 0 {
		lines = append(lines, strings.TrimSpace(table(summary.Sample, "", func(t exchange.Sample) []string {
			return []string{t.Key, string(t.Status), string(t.Priority), t.Title}
		})))
	}
	for _, note := range summary.Notes {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("- %s (%d): %s", note.Text, note.Count, strings.Join(note.Examples, "; ")), ": "))
	}
	if summary.RunID != "" {
		lines = append(lines, "To take it back: downbeat undo "+summary.RunID)
	}
	return strings.Join(lines, "\n")
}

func (s *session) exportCommand() *cobra.Command {
	command := &cobra.Command{Use: "export", Short: "Write the project's tickets as JSON or CSV", Args: cobra.NoArgs}
	format := command.Flags().String("format", "", "the `FORMAT`: json, which imports back whole, or csv (default: json, or as --output ends)")
	path := command.Flags().StringP("output", "o", "", "write to this `FILE` rather than standard output")
	_ = command.RegisterFlagCompletionFunc("format", choices("json", "csv"))
	return s.does(command, func(ctx context.Context, _ []string) error {
		call, err := s.caller(ctx)
		if err != nil {
			return err
		}
		if *format = strings.ToLower(*format); *format == "" {
			if *format = "json"; strings.EqualFold(filepath.Ext(*path), ".csv") {
				*format = "csv"
			}
		}
		if *path != "" {
			count, err := s.Exchange.ExportFile(ctx, call.Actor.ProjectID, *format, *path)
			if err != nil {
				return err
			}
			return s.print(map[string]any{"tickets": count, "path": *path}, fmt.Sprintf("Wrote %d tickets to %s.", count, *path))
		}
		if !term.IsTerminal(int(os.Stdout.Fd())) {
			_, err = s.Exchange.Export(ctx, call.Actor.ProjectID, *format, os.Stdout)
			return err
		}
		var text bytes.Buffer
		_, err = s.Exchange.Export(ctx, call.Actor.ProjectID, *format, &text)
		fmt.Print(printable(text.String()))
		return err
	})
}
