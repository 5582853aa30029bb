package delivery

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/store"
)

// Limits on a folder's agent configuration, which is read before every turn. Past them it stays switched off.
const (
	maxAgentEntries = 2000
	maxAgentBytes   = 32 << 20
	maxShownBytes   = 16 << 10
)

// Setup is everything that a board's repository would have Downbeat or an agent run.
type Setup struct {
	BoardID  int64    `json:"boardId"`
	Commands Commands `json:"commands"`
	Source   Source   `json:"source" ts_type:"'local'|'repository'|'proposed'"`
	// AgentFiles configure agents: hooks, MCP servers, permissions. A path appears twice when the checkout and the
	// default branch have different versions.
	AgentFiles      []AgentFile `json:"agentFiles"`
	CommandsTrusted bool        `json:"commandsTrusted"`
	// Trusted covers the commands and every agent file. It is true when there is nothing to trust.
	Trusted bool `json:"trusted"`
	// Digest names this version, for Trust.
	Digest string `json:"digest"`
	// Warning is what the person must be told before they trust it.
	Warning string `json:"warning"`
}

// AgentFile is one version of a file of agent configuration.
type AgentFile struct {
	Path string `json:"path"`
	// Text is its content, or the start of it when Cut.
	Text    string `json:"text"`
	Cut     bool   `json:"cut"`
	Trusted bool   `json:"trusted"`
	version string
}

// trust is what the person has agreed to. Earlier versions of agent files stay, because older worktrees have them.
type trust struct {
	Commands Commands
	Versions []string
}

func trustKey(boardID int64) string { return fmt.Sprintf("trust:%d", boardID) }

func (d *Delivery) trusted(ctx context.Context, boardID int64) (trust, error) {
	return store.Setting[trust](d.Store.Read(ctx), trustKey(boardID))
}

// Setup returns a board's commands and agent configuration as they are now, and how much of them is trusted.
func (d *Delivery) Setup(ctx context.Context, boardID int64) (Setup, error) {
	setup := Setup{BoardID: boardID, Warning: "These run on this machine with your permissions. Checks also run code that agents have written."}
	board, err := d.repoBoard(ctx, boardID)
	if err != nil {
		return setup, err
	}
	if setup.Commands, setup.Source, err = d.commands(ctx, board); err != nil {
		return setup, err
	}
	if setup.AgentFiles, err = d.repositoryAgentFiles(ctx, board); err != nil {
		return setup, err
	}
	if d.Scripts != nil {
		scripts, err := agentFiles(board.Repo, d.Scripts(ctx, board))
		if err != nil {
			return setup, err
		}
		setup.AgentFiles = append(setup.AgentFiles, scripts...)
	}
	agreed, err := d.trusted(ctx, boardID)
	if err != nil {
		return setup, err
	}
	setup.CommandsTrusted = setup.Commands.equal(agreed.Commands)
	setup.Trusted = setup.CommandsTrusted
	digest := sha256.New()
	for i, file := range setup.AgentFiles {
		setup.AgentFiles[i].Trusted = slices.Contains(agreed.Versions, file.version)
		setup.Trusted = setup.Trusted && setup.AgentFiles[i].Trusted
		digest.Write([]byte(file.version))
	}
	err = json.NewEncoder(digest).Encode(setup.Commands)
	setup.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	return setup, err
}

// Trust agrees to the version of a board's Setup that the person was shown.
func (d *Delivery) Trust(ctx context.Context, boardID int64, digest string) error {
	setup, err := d.Setup(ctx, boardID)
	if err != nil {
		return err
	}
	if setup.Digest != digest {
		return fault.New(fault.Stale, "the repository's commands changed while you were reading them. Review them again")
	}
	board, err := d.repoBoard(ctx, boardID)
	if err != nil {
		return err
	}
	return d.Store.Write(ctx, func(tx *store.Tx) error { return extendTrust(tx, board, setup.Commands, setup.AgentFiles) })
}

func extendTrust(tx *store.Tx, board backlog.Board, commands Commands, files []AgentFile) error {
	agreed, err := store.Setting[trust](tx.DB, trustKey(board.ID))
	if err != nil {
		return err
	}
	for _, file := range files {
		agreed.Versions = append(slices.DeleteFunc(agreed.Versions, func(v string) bool { return v == file.version }), file.version)
	}
	agreed.Commands, agreed.Versions = commands, agreed.Versions[max(0, len(agreed.Versions)-2*maxAgentEntries):]
	tx.Touch(FeedSetup, board.ProjectID, fmt.Sprint(board.ID))
	return tx.SetSetting(trustKey(board.ID), agreed)
}

// repositoryAgentFiles covers the person's checkout and the default branch, from which worktrees are made.
func (d *Delivery) repositoryAgentFiles(ctx context.Context, board backlog.Board) ([]AgentFile, error) {
	files, err := agentFiles(board.Repo, d.AgentConfig)
	if err != nil {
		return nil, err
	}
	repo := d.Git.At(board.Repo)
	trunk, err := repo.Trunk(ctx)
	if err != nil {
		return nil, err
	}
	commit, err := repo.Freshest(ctx, trunk)
	if fault.CodeOf(err) == fault.NotReady { // no commits yet
		return files, nil
	} else if err != nil {
		return nil, err
	}
	if differs, err := repo.Differs(ctx, commit, d.AgentConfig); err != nil || !differs {
		return files, err
	}
	reading, err := d.refreshReading(ctx, board)
	if err != nil {
		return nil, err
	}
	committed, err := agentFiles(reading.dir, d.AgentConfig)
	for _, file := range committed {
		if !slices.ContainsFunc(files, func(other AgentFile) bool { return other.version == file.version }) {
			files = append(files, file)
		}
	}
	return files, err
}

// distrust says why the agent configuration in dir must not take effect, or returns "" when it may.
func (d *Delivery) distrust(ctx context.Context, boardID int64, dir string) string {
	files, err := agentFiles(dir, d.AgentConfig)
	if err != nil {
		return err.Error()
	}
	agreed, err := d.trusted(ctx, boardID)
	if err != nil {
		return err.Error()
	}
	for _, file := range files {
		if !slices.Contains(agreed.Versions, file.version) {
			return "you have not trusted this version of " + file.Path
		}
	}
	return ""
}

// agentFiles reads the files at or below the given paths. It follows links, as agents do.
func agentFiles(dir string, paths []string) ([]AgentFile, error) {
	files, queue, size := []AgentFile{}, slices.Clone(paths), int64(0)
	for i := 0; i < len(queue); i++ {
		name := queue[i]
		full := filepath.Join(dir, name)
		stat, err := os.Stat(full)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if size += stat.Size(); size > maxAgentBytes || len(queue) > maxAgentEntries {
			return nil, fault.New(fault.Invalid, "the agent configuration in %s is over %d files or %d MB, too much to check", dir, maxAgentEntries, maxAgentBytes>>20)
		}
		if stat.IsDir() {
			entries, err := os.ReadDir(full)
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				queue = append(queue, path.Join(name, entry.Name()))
			}
			continue
		}
		if !stat.Mode().IsRegular() {
			return nil, fault.New(fault.Invalid, "%s is not an ordinary file", full)
		}
		content, err := os.ReadFile(full)
		if err != nil {
			return nil, err
		}
		files = append(files, AgentFile{
			Path: name, Text: strings.ToValidUTF8(string(content[:min(len(content), maxShownBytes)]), "\uFFFD"), Cut: len(content) > maxShownBytes,
			version: versionOf(name, content),
		})
	}
	return files, nil
}

// versionOf ignores line ends, which git may make differ between two working trees of one commit.
func versionOf(name string, content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(append([]byte(name+"\x00"), bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))...)))
}

// Trusts reports whether the person has trusted this content of one of a board's Scripts.
func (d *Delivery) Trusts(ctx context.Context, boardID int64, name string, content []byte) (bool, error) {
	agreed, err := d.trusted(ctx, boardID)
	return slices.Contains(agreed.Versions, versionOf(name, content)), err
}

// configures reports whether a change to a path changes what Downbeat or agents run.
func (d *Delivery) configures(file string) bool {
	return slices.ContainsFunc(append([]string{".downbeat"}, d.AgentConfig...), func(config string) bool {
		return strings.HasPrefix(strings.ToLower(file)+"/", strings.ToLower(config)+"/")
	})
}
