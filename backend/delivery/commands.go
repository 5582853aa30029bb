package delivery

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/store"
	"downbeat/backend/textfile"
)

const (
	configPath  = ".downbeat/config.yaml"
	maxConfig   = 64 << 10
	maxCommands = 100
)

// Commands are the shell commands that make a worktree usable, check it and run it.
type Commands struct {
	Setup  []string `json:"setup" yaml:"setup"`
	Checks []string `json:"checks" yaml:"checks"`
	Dev    []string `json:"dev" yaml:"dev"`
	// EnvFiles pick the ignored files to copy into each worktree, as lines of .worktreeinclude do.
	EnvFiles []string `json:"envFiles" yaml:"envFiles"`
}

// Source says where a board's commands come from.
type Source string

// The first of these that exists is used.
const (
	Local      Source = "local"      // kept by the person on this machine
	Repository Source = "repository" // .downbeat/config.yaml
	Proposed   Source = "proposed"   // guessed from the repository's files
)

func (c *Commands) lists() []*[]string { return []*[]string{&c.Setup, &c.Checks, &c.Dev, &c.EnvFiles} }

func (c Commands) equal(other Commands) bool {
	return slices.EqualFunc(c.lists(), other.lists(), func(a, b *[]string) bool { return slices.Equal(*a, *b) })
}

func (c Commands) tidy() (Commands, error) {
	for _, list := range c.lists() {
		kept := []string{}
		for _, entry := range *list {
			if entry = strings.TrimSpace(entry); entry != "" {
				kept = append(kept, entry)
			}
		}
		if *list = kept; len(kept) > maxCommands {
			return c, fault.New(fault.Invalid, "a list can hold %d commands. Put the rest in a script", maxCommands)
		}
	}
	return c, nil
}

func localKey(boardID int64) string { return fmt.Sprintf("commands:%d", boardID) }

func (d *Delivery) commands(ctx context.Context, board backlog.Board) (Commands, Source, error) {
	local, err := store.Setting[*Commands](d.Store.Read(ctx), localKey(board.ID))
	if err != nil {
		return Commands{}, "", err
	}
	if local != nil {
		return *local, Local, nil
	}
	commands, err := readConfig(filepath.Join(board.Repo, configPath))
	if !errors.Is(err, fs.ErrNotExist) {
		return commands, Repository, err
	}
	commands, err = propose(ctx, d.Git.At(board.Repo))
	return commands, Proposed, err
}

func readConfig(path string) (Commands, error) {
	text, err := textfile.Read(path, maxConfig)
	if err != nil {
		return Commands{}, err
	}
	var file struct {
		Setup    textfile.List `yaml:"setup"`
		Checks   textfile.List `yaml:"checks"`
		Dev      textfile.List `yaml:"dev"`
		EnvFiles textfile.List `yaml:"envFiles"`
	}
	if err := textfile.YAML(path, textfile.UnixLines(text), 1, &file, yaml.Strict()); err != nil {
		return Commands{}, fmt.Errorf("%w. The file takes setup, checks, dev and envFiles, each a list; quote a command that holds a colon", err)
	}
	return Commands{Setup: file.Setup, Checks: file.Checks, Dev: file.Dev, EnvFiles: file.EnvFiles}.tidy()
}

// SaveCommands keeps a board's commands on this machine, or writes them to the repository for a team to share.
// The person wrote them, so they are trusted.
func (d *Delivery) SaveCommands(ctx context.Context, boardID int64, commands Commands, inRepository bool) error {
	board, err := d.repoBoard(ctx, boardID)
	if err != nil {
		return err
	}
	if commands, err = commands.tidy(); err != nil {
		return err
	}
	local := &commands
	if inRepository {
		text, err := yaml.MarshalWithOptions(commands, yaml.IndentSequence(true), yaml.UseLiteralStyleIfMultiline(true))
		if err != nil {
			return err
		}
		path := filepath.Join(board.Repo, configPath)
		if err := textfile.Inside(board.Repo, path); err != nil {
			return err
		}
		if err := textfile.Write(path, text); err != nil {
			return err
		}
		local = nil
	}
	return d.Store.Write(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.SetSetting(localKey(boardID), local), extendTrust(tx, board, commands, nil))
	})
}
