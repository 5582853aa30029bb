package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"downbeat/backend/conductor"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
)

// runFlags belong to the commands that start runs.
type runFlags struct {
	engine, model string
	mode          turn.Mode
	allow         []string
}

func (s *session) addRunFlags(command *cobra.Command) *runFlags {
	f := &runFlags{}
	command.Flags().StringVar(&f.engine, "engine", "", "the agent's `ID`, as `downbeat engines` lists it (default: the first that is ready)")
	command.Flags().StringVar(&f.model, "model", "", "the `MODEL` that the agent uses on this thread")
	command.Flags().StringVar((*string)(&f.mode), "mode", "", "the permission `MODE`: ask (the default), accept-edits, plan or bypass")
	_ = command.RegisterFlagCompletionFunc("mode", choices(turn.ModeAsk, turn.ModeAcceptEdits, turn.ModePlan, turn.ModeBypass))
	_ = command.RegisterFlagCompletionFunc("engine", s.completeEngines())
	f.addAllow(command)
	return f
}

func (s *session) completeEngines() cobra.CompletionFunc {
	return s.completion(func(context.Context, tools.Call) (ids []string, _ error) {
		for _, engine := range s.Engines.All() {
			ids = append(ids, engine.Describe().ID)
		}
		return ids, nil
	})
}

func (f *runFlags) addAllow(command *cobra.Command) {
	command.Flags().StringSliceVar(&f.allow, "allow", nil,
		"answer yes for each `TOOL`: the agent's name for it, a kind (command, edit, read, fetch, plan), or all")
}

func (f *runFlags) options() turn.Options {
	if f.model == "" {
		return nil
	}
	return turn.Options{turn.OptionModel: f.model}
}

// patch carries the flags that were given over to an existing thread.
func (f *runFlags) patch() (patch conductor.ThreadPatch) {
	if f.engine != "" {
		patch.Engine = &f.engine
	}
	if f.mode != "" {
		patch.Mode = &f.mode
	}
	if f.model != "" {
		patch.Options = new(f.options())
	}
	return patch
}

// approver allows what --allow names. The rest is asked at a terminal, and declined without one.
func (f *runFlags) approver() conductor.Approver {
	canAsk := atTerminal()
	return func(request turn.Permission) (turn.Decision, bool) {
		if slices.ContainsFunc(f.allow, func(name string) bool {
			name = strings.TrimSpace(name)
			return strings.EqualFold(name, "all") || strings.EqualFold(name, request.Tool) || strings.EqualFold(name, string(request.Action))
		}) {
			return turn.Decision{Allow: true}, true
		}
		if !canAsk {
			say("Declined %s, because there is no terminal to ask at. To allow it: --allow %s", request.Tool, request.Action)
		}
		return turn.Decision{Reason: "Declined: nobody is here to approve this. Do what you can without it, and say what is left."}, !canAsk
	}
}
