package cli

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"downbeat/backend/tools"
)

func (s *session) toolCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tool [NAME [JSON]]",
		Short: "Call one of the tools that agents use",
		Long:  "Call one of the tools that agents use. JSON may be - to read standard input. With no name, list the tools; --json adds their schemas.",
		Args:  cobra.MaximumNArgs(2),
		ValidArgsFunction: s.completion(func(ctx context.Context, call tools.Call) (names []string, _ error) {
			for _, tool := range s.Tools.List(ctx, call) {
				names = append(names, tool.Name)
			}
			return names, nil
		}),
	}
	return s.does(command, func(ctx context.Context, args []string) error {
		call, err := s.caller(ctx)
		if len(args) == 0 {
			return s.listTools(ctx, call)
		}
		if err != nil {
			return err
		}
		input, err := orStdin(append(args, "")[1])
		if err != nil {
			return err
		}
		result, err := s.Tools.Call(ctx, call, args[0], json.RawMessage(input))
		if err != nil {
			return err
		}
		var indented bytes.Buffer
		_ = json.Indent(&indented, result, "", "  ")
		return s.print(result, indented.String())
	})
}

func (s *session) listTools(ctx context.Context, call tools.Call) error {
	var described []map[string]any
	var text string
	var kit tools.Kit
	for _, tool := range s.Tools.List(ctx, call) {
		described = append(described, map[string]any{"name": tool.Name, "kit": tool.Kit.Name, "description": tool.Description, "inputSchema": tool.Schema()})
		if tool.Kit != kit {
			kit = tool.Kit
			text += kit.Name + ": " + kit.Description + "\n"
		}
		text += "  " + tool.Name + "\n"
	}
	return s.print(described, text)
}
