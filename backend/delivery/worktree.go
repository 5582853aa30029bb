package delivery

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"downbeat/backend/backlog"
	"downbeat/backend/command"
	"downbeat/backend/fault"
	"downbeat/backend/git"
	"downbeat/backend/proc"
	"downbeat/backend/textfile"
	"downbeat/backend/turn"
)

const (
	fetchPatience = 20 * time.Second
)

// narrator is how work done before a turn shows in its thread.
type narrator struct {
	emit     func(turn.Block)
	activity func(string)
	// lease is the thread's, so that it stays taken while a command lives.
	lease *os.File
}

func silent() narrator { return narrator{emit: func(turn.Block) {}, activity: func(string) {}} }

func (n narrator) note(format string, args ...any) {
	n.emit(turn.Block{Kind: turn.KindNote, Text: fmt.Sprintf(format, args...)})
}

func (a Attempt) hasWorktree() bool { return a.Stage != unmade && exists(filepath.Join(a.Dir, ".git")) }

// provide leaves the attempt with a worktree that is set up, doing only the steps that are missing.
func (d *Delivery) provide(ctx context.Context, attempt *Attempt, board backlog.Board, tell narrator) error {
	if !attempt.hasWorktree() {
		if err := d.checkOut(ctx, attempt, d.Git.At(board.Repo), tell); err != nil {
			return err
		}
	}
	if attempt.Stage == ready {
		return nil
	}
	commands, err := d.allowedCommands(ctx, *attempt, board, tell)
	if err != nil {
		return err
	}
	if err := d.copyIgnored(ctx, d.Git.At(board.Repo), attempt.Dir, commands.EnvFiles); err != nil {
		return fmt.Errorf("copying ignored files into the worktree: %w", err)
	}
	for _, command := range commands.Setup {
		if err := d.runSetup(ctx, attempt.Dir, command, tell); err != nil {
			return err
		}
	}
	attempt.Stage = ready
	return d.save(ctx, attempt, "", "stage")
}

func (d *Delivery) checkOut(ctx context.Context, attempt *Attempt, repo git.Repo, tell narrator) error {
	if attempt.Base == "" {
		d.fetch(ctx, repo, attempt.trunk(), tell)
		base, err := repo.Freshest(ctx, attempt.trunk())
		if err != nil {
			return err
		}
		attempt.Base = base
	}
	tell.activity("Making the worktree")
	tip, err := repo.Tip(ctx, attempt.Branch)
	switch {
	case err != nil:
		return err
	case tip == "" && attempt.Stage != unmade:
		return fault.New(fault.NotFound, "the worktree and the branch %s are both gone. Start %s over", attempt.Branch, attempt.Key)
	case tip == "":
		err = repo.CreateBranch(ctx, attempt.Branch, attempt.Base)
	case attempt.Stage != unmade:
		tell.note("The worktree was missing, so it is being remade from the branch %s.", attempt.Branch)
	}
	if err != nil {
		return err
	}
	if attempt.Stage == unmade && exists(attempt.Dir) {
		// Making it was cut short. Nobody has worked there, and its missing files would read as deletions.
		_ = repo.DiscardWorktree(ctx, attempt.Dir)
	}
	if err := repo.AddWorktree(ctx, attempt.Dir, attempt.Branch); err != nil {
		return err
	}
	attempt.Stage = checkedOut
	if attempt.LandedTo != "" {
		return d.save(ctx, attempt, "", "stage")
	}
	return d.save(ctx, attempt, backlog.StatusInProgress, "stage", "base")
}

// fetch never stops the work: being offline is ordinary.
func (d *Delivery) fetch(ctx context.Context, repo git.Repo, trunk git.Trunk, tell narrator) {
	if trunk.Remote == "" {
		return
	}
	tell.activity("Fetching " + trunk.Remote)
	limited, cancel := context.WithTimeout(ctx, fetchPatience)
	defer cancel()
	if err := repo.Fetch(limited, trunk); err != nil && ctx.Err() == nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		if limited.Err() != nil {
			reason = "no answer in " + fetchPatience.String()
		}
		tell.note("Could not fetch %s, so this starts from the %s that is here (%s).", trunk.Remote, trunk.Branch, reason)
	}
}

// allowedCommands returns what may run for an attempt, which is only ever a version that the person trusted.
func (d *Delivery) allowedCommands(ctx context.Context, attempt Attempt, board backlog.Board, tell narrator) (Commands, error) {
	agreed, err := d.trusted(ctx, board.ID)
	if err != nil || attempt.SkipSetup {
		return Commands{EnvFiles: agreed.Commands.EnvFiles}, err
	}
	current, source, err := d.commands(ctx, board)
	switch {
	case err != nil:
		return Commands{}, err
	case current.equal(agreed.Commands):
	case source == Repository && len(current.Setup) > 0:
		return Commands{}, fault.New(fault.Untrusted, "the commands in %s are new or have changed, and will not run until you trust them. "+
			"Review them in the board's settings or with `downbeat trust`, or start without set-up", configPath)
	case source == Repository:
		return Commands{}, nil
	case len(agreed.Commands.Setup) == 0 && len(current.Setup) > 0:
		tell.note("No set-up ran. To have `%s` run in each new worktree, trust it in the board's settings or with `downbeat trust`.", strings.Join(current.Setup, "`, `"))
	}
	return agreed.Commands, nil
}

// copyIgnored brings over the ignored files that patterns or .worktreeinclude name, and overwrites nothing.
func (d *Delivery) copyIgnored(ctx context.Context, repo git.Repo, dir string, patterns []string) error {
	listed, err := textfile.Read(filepath.Join(repo.Dir, ".worktreeinclude"), maxConfig)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(textfile.UnixLines(listed)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, line)
		}
	}
	paths, err := repo.IgnoredFiles(ctx, patterns)
	if err != nil {
		return err
	}
	// The checkout may be on a branch that ignores more. A file that the worktree does not ignore would be committed.
	if paths, err = d.Git.At(dir).Ignored(ctx, paths); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, path := range paths {
		if err := errors.Join(ctx.Err(), copyFile(filepath.Join(repo.Dir, path), root, path)); err != nil {
			return err
		}
	}
	return nil
}

// copyFile copies what a link points to, so that an edit in the worktree cannot reach the person's own file.
func copyFile(from string, root *os.Root, path string) error {
	stat, statErr := os.Stat(from)
	if _, err := root.Lstat(path); err == nil || statErr != nil || !stat.Mode().IsRegular() {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	copied, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, stat.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}

func (d *Delivery) runSetup(ctx context.Context, dir, script string, tell narrator) error {
	summary, _, _ := strings.Cut(script, "\n")
	tell.activity("Setting up: " + summary)
	shell, args := proc.Shell(script)
	trace, err := command.Run(ctx, d.Supervisor, proc.Command{Path: shell, Args: args, Dir: dir, Env: d.EnvIn(ctx, dir), Lease: tell.lease},
		func(line string) { tell.activity("Setting up: " + line) })
	if trace == nil {
		return err
	}
	if trace.Name, trace.Summary = "Set-up", summary; err == nil && !trace.OK {
		err = fault.New(fault.NotReady, "the set-up command `%s` failed with exit code %d. Fix it and start again, or start without set-up", summary, *trace.ExitCode)
	}
	tell.emit(turn.Block{Kind: turn.KindTrace, Trace: trace})
	return err
}
