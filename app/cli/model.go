package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"downbeat/backend/profiles"
	"downbeat/backend/turn"
	"downbeat/engines"
)

func (s *session) modelCommand() *cobra.Command {
	list := s.personDoes(&cobra.Command{Use: "list", Short: "List the models", Args: cobra.NoArgs}, func(ctx context.Context, _ []string) error {
		return s.printModels(ctx)
	})
	remove := &cobra.Command{Use: "remove NAME", Short: "Remove a model and its key", Args: cobra.ExactArgs(1)}
	s.personDoes(remove, func(ctx context.Context, args []string) error {
		if err := s.Profiles.Remove(ctx, args[0]); err != nil {
			return err
		}
		return s.printModels(ctx)
	})
	use := &cobra.Command{Use: "use NAME", Short: "Give a model a role", Args: cobra.ExactArgs(1)}
	role := use.Flags().String("role", profiles.Conversation, "conversation, or worker (titles and workflow steps)")
	_ = use.RegisterFlagCompletionFunc("role", choices(profiles.Conversation, profiles.Worker))
	s.personDoes(use, func(ctx context.Context, args []string) error {
		if err := s.Profiles.Assign(ctx, *role, args[0]); err != nil {
			return err
		}
		return s.printModels(ctx)
	})
	return group("model", "Set up the models of the built-in engine", s.modelAddCommand(), list, use, remove)
}

func (s *session) modelAddCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "add NAME", Short: "Add a model", Args: cobra.ExactArgs(1),
		Long: "Add a model. Unless --key-env is given, its key is read from standard input into the system keychain;\n" +
			"leave it empty for a local server that needs none. The first model takes both roles.",
	}
	var providers []string
	for _, provider := range engines.Providers() {
		providers = append(providers, provider.ID)
	}
	var draft profiles.Draft
	flags := command.Flags()
	flags.StringVar(&draft.Provider, "provider", "", strings.Join(providers, ", "))
	flags.StringVar(&draft.Model, "model", "", "the model's `ID` at the provider")
	flags.StringVar(&draft.BaseURL, "base-url", "", "the server's `ADDRESS`, if not the provider's own")
	flags.StringVar(&draft.KeyEnv, "key-env", "", "the environment `VARIABLE` that holds the key")
	_, _ = command.MarkFlagRequired("provider"), command.MarkFlagRequired("model")
	_ = command.RegisterFlagCompletionFunc("provider", choices(providers...))
	return s.personDoes(command, func(ctx context.Context, args []string) (err error) {
		if draft.Name = args[0]; draft.KeyEnv == "" {
			if draft.Key, err = readKey(ctx); err != nil {
				return err
			}
		}
		profile, err := s.Profiles.Add(ctx, draft)
		if err != nil {
			return err
		}
		return s.print(profile, table([]turn.Profile{profile}, "", modelCells))
	})
}

// readKey does not echo, and on Ctrl-C leaves the terminal as it was.
func readKey(ctx context.Context) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, 1<<16)) }
	if stdin := int(os.Stdin.Fd()); atTerminal() {
		state, err := term.GetState(stdin)
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(stdin, state); fmt.Fprintln(os.Stderr) }()
		fmt.Fprint(os.Stderr, "API key (not shown; Enter for none): ")
		read = func() ([]byte, error) { return term.ReadPassword(stdin) }
	}
	var key []byte
	done := make(chan error, 1)
	go func() {
		var err error
		key, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return string(key), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (s *session) printModels(ctx context.Context) error {
	list, err := s.Profiles.List(ctx)
	if err != nil {
		return err
	}
	return s.print(list, table(list, "There are no models. Add one with `downbeat model add`.", modelCells))
}

func modelCells(profile turn.Profile) []string {
	var roles []string
	for role, has := range map[string]bool{profiles.Conversation: profile.Conversation, profiles.Worker: profile.Worker} {
		if has {
			roles = append(roles, role)
		}
	}
	slices.Sort(roles)
	return []string{profile.Name, profile.Model, profile.BaseURL, strings.Join(roles, ", ")}
}
