package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"downbeat/backend/turn"
)

type engineState struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	turn.Availability
}

func (s *session) enginesCommand() *cobra.Command {
	command := &cobra.Command{Use: "engines", Short: "Show which agents are installed and ready", Args: cobra.NoArgs}
	return s.does(command, func(ctx context.Context, _ []string) error {
		engines := s.Engines.All()
		states := make([]engineState, len(engines))
		var checks errgroup.Group
		for i, engine := range engines {
			states[i].ID, states[i].Title = engine.Describe().ID, engine.Describe().Title
			checks.Go(func() (err error) {
				states[i].Availability, err = s.Conductor.CheckEngine(ctx, states[i].ID, false)
				return err
			})
		}
		if err := checks.Wait(); err != nil {
			return err
		}
		return s.print(states, table(states, "", func(state engineState) []string {
			if !state.OK {
				return []string{state.ID, "needs " + string(state.Need), state.Reason}
			}
			if state.CLI == nil {
				return []string{state.ID, "ready", ""}
			}
			return []string{state.ID, "ready", strings.TrimSpace(state.CLI.Version + " " + state.CLI.Path)}
		}))
	})
}
