package cli

import (
	"cmp"
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"downbeat/backend/grants"
)

func (s *session) grantsCommand() *cobra.Command {
	command := &cobra.Command{Use: "grants", Short: "List or revoke what agents may do without asking", Args: cobra.NoArgs}
	revoke := command.Flags().Int64Slice("revoke", nil, "revoke the grant with this `ID` (repeatable)")
	return s.personDoes(command, func(ctx context.Context, _ []string) error {
		call, err := s.caller(ctx)
		if err != nil {
			return err
		}
		for _, id := range *revoke {
			if err := grants.Revoke(ctx, s.Store, call.Actor.ProjectID, id); err != nil {
				return err
			}
		}
		list, err := grants.List(ctx, s.Store, call.Actor.ProjectID)
		if err != nil {
			return err
		}
		return s.print(list, table(list, "Agents have no grants in this project.", func(grant grants.Grant) []string {
			return []string{strconv.FormatInt(grant.ID, 10), cmp.Or(grant.Scope, "project"), string(grant.Action), grant.Pattern}
		}))
	})
}
