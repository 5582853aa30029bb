// Package cli is the command line. No command needs a display or a running window.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"downbeat/app"
	"downbeat/backend/fault"
)

// Exit codes, which scripts rely on.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitWaiting = 3
)

// errWaiting marks an outcome that waits for a person or a limit.
type errWaiting struct{ error }

// Run carries out one command and returns its exit code.
func Run(args []string, openWindow func() error) int {
	s := &session{}
	defer s.close()
	root := &cobra.Command{
		Use:           "downbeat",
		Short:         "A local backlog with coding agents beside it",
		Long:          "Downbeat is a local backlog with coding agents beside it. With no arguments it opens the window.",
		Version:       app.Version,
		SilenceErrors: true, SilenceUsage: true,
		RunE: func(*cobra.Command, []string) error {
			s.began = true
			return openWindow()
		},
	}
	root.PersistentFlags().BoolVar(&s.json, "json", false, "print the result as JSON")
	root.PersistentFlags().StringVar(&s.prefix, "project", "", "the project's `PREFIX` (default: the project that holds the current folder)")
	_ = root.RegisterFlagCompletionFunc("project", s.completeProjects)
	root.AddCommand(
		s.initCommand(), s.trustCommand(), s.startCommand(), s.diffCommand(), s.mergeCommand(), s.importCommand(), s.exportCommand(),
		s.ticketCommand(), s.toolCommand(), s.undoCommand(), s.runsCommand(),
		s.askCommand(), s.answerCommand(), s.stopCommand(), s.threadCommand(), s.grantsCommand(),
		s.flowCommand(), s.enginesCommand(), s.modelCommand(), s.mcpCommand(), s.serveCommand(), s.versionCommand(),
	)
	root.SetArgs(append([]string{}, args...))
	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "downbeat:", printable(err.Error()))
	_, waiting := errors.AsType[errWaiting](err)
	switch code := fault.CodeOf(err); {
	case !s.began:
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return exitUsage
	case waiting || code == fault.Confirm || code == fault.Untrusted:
		return exitWaiting
	}
	return exitFailed
}

// action is the body of a command. The app is open, and ctx ends on Ctrl-C.
type action func(ctx context.Context, args []string) error

// does gives a command its body.
func (s *session) does(command *cobra.Command, body action) *cobra.Command {
	command.RunE = func(_ *cobra.Command, args []string) error {
		s.began = true
		ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer restore()
		// A second Ctrl-C ends the program at once; the keepers then end its agents.
		context.AfterFunc(ctx, restore)
		if err := s.open(ctx); err != nil {
			return err
		}
		return body(ctx, args)
	}
	return command
}

// personDoes is does for a command that an agent started by Downbeat may not run.
func (s *session) personDoes(command *cobra.Command, body action) *cobra.Command {
	return s.does(command, func(ctx context.Context, args []string) error {
		if s.agentThread() != "" {
			return fault.New(fault.Refused, "`%s` is for the person, and this process belongs to an agent. Ask the person to do it", command.CommandPath())
		}
		return body(ctx, args)
	})
}

// group is a command that only holds others. Naming none of them, or an unknown one, is wrong usage.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return errors.New(use + " needs a subcommand")
	}}
	command.AddCommand(commands...)
	return command
}

// StartDesktop runs the window's program, which is installed beside this one.
func StartDesktop() error {
	path := app.Sibling("downbeat-desktop")
	if path == "" {
		return fault.New(fault.NotReady, "downbeat-desktop is not beside this program, so there is no window to open. Build it with `make build`, or see `downbeat --help`")
	}
	window := exec.Command(path)
	window.Stdout, window.Stderr = os.Stdout, os.Stderr
	return window.Run()
}

func (s *session) versionCommand() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return s.print(map[string]string{"version": app.Version}, "downbeat "+app.Version)
	}}
}
