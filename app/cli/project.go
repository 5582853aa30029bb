package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"downbeat/backend/backlog"
	"downbeat/backend/delivery"
	"downbeat/backend/fault"
)

func (s *session) initCommand() *cobra.Command {
	command := &cobra.Command{Use: "init", Short: "Make this folder a project with one board", Args: cobra.NoArgs}
	request := delivery.OpenRequest{Folder: ".", WithoutRepository: true}
	command.Flags().StringVar(&request.Name, "name", "", "the project's `NAME` (default: the folder's)")
	command.Flags().StringVar(&request.Prefix, "prefix", "", "the `PREFIX` of its ticket keys, such as SHOP")
	trust := command.Flags().Bool("trust", false, "also trust the repository's commands and agent configuration as they are now")
	return s.personDoes(command, func(ctx context.Context, _ []string) error {
		opened, err := s.Delivery.Open(ctx, request)
		if err != nil {
			return err
		}
		project, verb := opened.Project, "is now"
		if !opened.Created {
			verb = "is already"
			if request.Prefix != "" && !strings.EqualFold(request.Prefix, project.Prefix) {
				return fault.New(fault.Conflict, "%s is already the project %s, and its prefix %s cannot change", project.Folder, project.Name, project.Prefix)
			}
		}
		if err := s.print(project, fmt.Sprintf("%s %s the project %s, with keys like %s.", project.Folder, verb, project.Name, project.Key(1))); err != nil {
			return err
		}
		if board, err := s.Backlog.Board(ctx, opened.BoardID); err != nil || board.Repo == "" {
			say("This folder is not a git repository, so its tickets are general work. To deliver code, run `git init`, commit, and run `downbeat init` again.")
			return err
		}
		setup, err := s.Delivery.Setup(ctx, opened.BoardID)
		switch {
		case err != nil || setup.Trusted:
		case *trust:
			say("Trusting:\n%s", describeSetup(setup, false))
			err = s.Delivery.Trust(ctx, setup.BoardID, setup.Digest)
		default:
			say("%sNone of this runs until you trust it: downbeat trust", describeSetup(setup, false))
		}
		return err
	})
}

func (s *session) trustCommand() *cobra.Command {
	command := &cobra.Command{Use: "trust", Short: "Show the repository's commands and agent configuration, and trust them", Args: cobra.NoArgs}
	yes := command.Flags().BoolP("yes", "y", false, "trust them without asking")
	return s.personDoes(command, func(ctx context.Context, _ []string) error {
		board, err := s.board(ctx)
		if err != nil {
			return err
		}
		setup, err := s.Delivery.Setup(ctx, board.ID)
		if err != nil {
			return err
		}
		if setup.Trusted {
			if shown := describeSetup(setup, false); shown != "" {
				return s.print(setup, shown+"All of this is trusted.")
			}
			return s.print(setup, "This repository has no commands or agent configuration to trust.")
		}
		if !s.json {
			fmt.Println(printable(describeSetup(setup, true) + setup.Warning))
		}
		if !*yes && !confirm(ctx, "Trust them?") {
			return cmp.Or(s.print(setup, ""), fault.New(fault.Untrusted, "nothing was trusted. To trust this version, run `downbeat trust --yes`"))
		}
		if err := s.Delivery.Trust(ctx, board.ID, setup.Digest); err != nil {
			return err
		}
		if setup, err = s.Delivery.Setup(ctx, board.ID); err != nil {
			return err
		}
		return s.print(setup, "Trusted. A change to any of this will ask again.")
	})
}

// board is the one whose repository holds the current folder, or else the project's first.
func (s *session) board(ctx context.Context) (backlog.Board, error) {
	call, err := s.caller(ctx)
	if err != nil {
		return backlog.Board{}, err
	}
	project, err := s.Backlog.Project(ctx, call.Actor.ProjectID)
	if err != nil {
		return backlog.Board{}, err
	}
	return s.Backlog.Board(ctx, cmp.Or(call.BoardID, project.Boards[0].ID))
}

func describeSetup(setup delivery.Setup, withContent bool) string {
	var out strings.Builder
	origin := map[delivery.Source]string{delivery.Local: "yours", delivery.Repository: "from .downbeat/config.yaml", delivery.Proposed: "proposed"}[setup.Source]
	indented := func(text string) {
		fmt.Fprintf(&out, "  %s\n", strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  "))
	}
	list := func(title string, entries []string) {
		if len(entries) > 0 {
			fmt.Fprintf(&out, "%s (%s):\n", title, origin)
			indented(strings.Join(entries, "\n"))
		}
	}
	list("Set-up", setup.Commands.Setup)
	list("Checks", setup.Commands.Checks)
	list("Dev", setup.Commands.Dev)
	list("Copied into each worktree", setup.Commands.EnvFiles)
	for _, file := range setup.AgentFiles {
		fmt.Fprintf(&out, "Can run commands: %s\n", file.Path)
		if withContent && !file.Trusted {
			if indented(file.Text); file.Cut {
				indented("[only its start is shown; read the rest in the file]")
			}
		}
	}
	return out.String()
}

// confirm asks at the terminal. With no terminal the answer is no.
func confirm(ctx context.Context, question string) bool {
	if !atTerminal() {
		return false
	}
	fmt.Fprint(os.Stderr, printable(question)+" [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line == "y" || line == "yes"
	case <-ctx.Done():
		return false
	}
}
