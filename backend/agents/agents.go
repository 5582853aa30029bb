// Package agents keeps the agent commands that the person has added.
package agents

import (
	"context"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"downbeat/backend/fault"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

const (
	setting   = "engine/added"
	maxAgents = 50
)

// Service is safe for concurrent use.
type Service struct{ store *store.Store }

// New does no I/O.
func New(db *store.Store) *Service { return &Service{db} }

// List returns the commands in the order added.
func (s *Service) List(ctx context.Context) ([]turn.AgentCommand, error) {
	commands, err := store.Setting[[]turn.AgentCommand](s.store.Read(ctx), setting)
	return append([]turn.AgentCommand{}, commands...), err
}

// Add takes a command line as typed in a terminal, such as `my-agent --acp`. No shell ever runs it.
func (s *Service) Add(ctx context.Context, title, commandLine string) (turn.AgentCommand, error) {
	title = strings.Join(strings.Fields(title), " ")
	slug := strings.Trim(regexp.MustCompile(`[^\pL\pN]+`).ReplaceAllString(strings.ToLower(title), "-"), "-")
	if slug == "" || len(title) > 100 {
		return turn.AgentCommand{}, fault.New(fault.Invalid, "Give the agent a name with a letter or digit, of at most 100 bytes.")
	}
	words, err := split(commandLine, runtime.GOOS)
	if err != nil {
		return turn.AgentCommand{}, err
	}
	added := turn.AgentCommand{ID: "added-" + slug, Title: title, Program: words[0], Args: words[1:]}
	return added, s.change(ctx, func(commands []turn.AgentCommand) ([]turn.AgentCommand, error) {
		if slices.ContainsFunc(commands, func(other turn.AgentCommand) bool { return other.ID == added.ID }) {
			return nil, fault.New(fault.Invalid, "There is already an agent called %q. Choose another name.", title)
		}
		if len(commands) >= maxAgents {
			return nil, fault.New(fault.Invalid, "%d agents have been added already. Remove one first.", maxAgents)
		}
		return append(commands, added), nil
	})
}

// Remove forgets a command. Its threads stay, and can go on with another engine.
func (s *Service) Remove(ctx context.Context, id string) error {
	return s.change(ctx, func(commands []turn.AgentCommand) ([]turn.AgentCommand, error) {
		at := slices.IndexFunc(commands, func(command turn.AgentCommand) bool { return command.ID == id })
		if at < 0 {
			return nil, fault.New(fault.NotFound, "No added agent has the id %.40q.", id)
		}
		return slices.Delete(commands, at, at+1), nil
	})
}

func (s *Service) change(ctx context.Context, edit func([]turn.AgentCommand) ([]turn.AgentCommand, error)) error {
	return s.store.Write(ctx, func(tx *store.Tx) error {
		commands, err := store.Setting[[]turn.AgentCommand](tx.DB, setting)
		if err == nil {
			commands, err = edit(commands)
		}
		if err != nil {
			return err
		}
		return tx.SetSetting(setting, commands)
	})
}

func split(commandLine, goos string) ([]string, error) {
	invalid := fault.New(fault.Invalid, "Give one program and its arguments, such as `my-agent --acp`, in at most 4,000 bytes. "+
		"Close any quotes. Variables and pipes need a script.")
	if len(commandLine) > 4000 {
		return nil, invalid
	}
	if goos == "windows" { // where a backslash is part of a path
		commandLine = strings.ReplaceAll(commandLine, `\`, `\\`)
	}
	var parsed []*syntax.Word
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(commandLine)) {
		if err != nil {
			return nil, invalid
		}
		parsed = append(parsed, word)
	}
	words, err := expand.Fields(&expand.Config{NoUnset: true}, parsed...)
	if err != nil || len(words) == 0 || words[0] == "" || strings.Contains(words[0], "=") {
		return nil, invalid
	}
	if program := words[0]; strings.Contains(program, "/") && !filepath.IsAbs(program) && !strings.HasPrefix(program, "~/") {
		return nil, fault.New(fault.Invalid, "Give the program's full path, or only its name: agents run in many folders.")
	}
	return words, nil
}
