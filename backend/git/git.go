// Package git is the only place that runs git. It uses the person's own program, so that their configuration, hooks,
// signing and LFS apply, and it reports failures in git's own words.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"downbeat/backend/fault"
)

// The oldest git with `merge-tree --write-tree`.
const minMajor, minMinor = 2, 38

const (
	maxComplaint = 8 << 10
	// exitGrace is how long git gets to remove its lock files after being asked to stop.
	exitGrace = 2 * time.Second
)

// Git runs the git program in a given environment.
type Git struct {
	// Path, when set, gives the PATH on which hooks and filters are found. A window does not inherit the person's own.
	Path func(context.Context) string

	env       []string
	supported atomic.Bool
}

// New starts no process. env holds NAME=value pairs, usually the app's own.
func New(env []string) *Git {
	return &Git{env: append(WithoutRedirects(env),
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
		"GIT_EDITOR=:", "GIT_SEQUENCE_EDITOR=:", "GIT_OPTIONAL_LOCKS=0")}
}

// WithoutRedirects drops the variables that point git at another repository or change how it reads its arguments.
// Git sets them for hooks and aliases, so Downbeat inherits them when it is started from one.
func WithoutRedirects(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		switch name, _, _ := strings.Cut(pair, "="); strings.ToUpper(name) {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
			"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS",
			"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
			"GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE":
			return true
		}
		return false
	})
}

// Version returns git's version, or says why this git will not do.
func (g *Git) Version(ctx context.Context) (string, error) {
	cmd := exec.CommandContext(ctx, "git", "version")
	cmd.Env = g.env
	detach(cmd)
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", fault.New(fault.NotReady, "git could not be run (%w). Install git %d.%d or later from https://git-scm.com", err, minMajor, minMinor)
	}
	version := strings.TrimSpace(strings.TrimPrefix(string(out), "git version "))
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major < minMajor || major == minMajor && minor < minMinor {
		return version, fault.New(fault.NotReady, "git %s is too old. Install git %d.%d or later from https://git-scm.com", version, minMajor, minMinor)
	}
	g.supported.Store(true)
	return version, nil
}

// Repo is one working tree of a repository: the main checkout or a linked worktree.
type Repo struct {
	Dir string
	git *Git
	env []string
}

// At returns the working tree rooted at dir, without looking at it.
func (g *Git) At(dir string) Repo { return Repo{Dir: dir, git: g} }

func (r Repo) with(env ...string) Repo {
	r.env = slices.Concat(r.env, env)
	return r
}

// Error is a git command that failed. Its message is what git or a hook printed.
type Error struct {
	Command  string
	ExitCode int
	Output   string
}

func (e *Error) Error() string {
	if e.Output == "" {
		return fmt.Sprintf("git %s exited with status %d", e.Command, e.ExitCode)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Output)
}

// saidNo reports exit status 1, with which git answers questions in the negative.
func saidNo(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.ExitCode == 1
}

// stream runs git, writing its standard output to out.
func (r Repo) stream(ctx context.Context, stdin string, out io.Writer, args ...string) error {
	if !r.git.supported.Load() {
		if _, err := r.git.Version(ctx); err != nil {
			return err
		}
	}
	var complaint tail
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.Dir, slices.Concat(r.git.env, r.env), exitGrace
	cmd.Stdout, cmd.Stderr = out, &complaint
	if out == nil {
		cmd.Stdout = &complaint
	}
	if r.git.Path != nil {
		cmd.Env = append(cmd.Env, "PATH="+r.git.Path(ctx))
	}
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	detach(cmd)
	err := cmd.Run()
	// A helper that git left running, such as an SSH control master, may keep the pipes open.
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Error{Command: args[0], ExitCode: exit.ExitCode(), Output: strings.TrimSpace(string(complaint))}
	}
	if _, statErr := os.Stat(r.Dir); statErr != nil {
		return fault.New(fault.NotFound, "the folder %s is gone. If it was moved, open it in its new place", r.Dir)
	}
	return fmt.Errorf("git %s: %w", args[0], err)
}

// do runs a command for its effect. All that it prints goes into the error if it fails.
func (r Repo) do(ctx context.Context, args ...string) error {
	return r.stream(ctx, "", nil, args...)
}

// feed runs a command on some input and returns its output, even when it fails.
func (r Repo) feed(ctx context.Context, stdin string, args ...string) (string, error) {
	var out bytes.Buffer
	err := r.stream(ctx, stdin, &out, args...)
	return out.String(), err
}

// line runs a command that prints one line.
func (r Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.feed(ctx, "", args...)
	return strings.TrimRight(out, "\r\n"), err
}

// optional runs a command that prints one line, or says no, which gives "".
func (r Repo) optional(ctx context.Context, args ...string) (string, error) {
	out, err := r.line(ctx, args...)
	if saidNo(err) {
		return "", nil
	}
	return out, err
}

// test runs a command that answers with its exit status.
func (r Repo) test(ctx context.Context, args ...string) (bool, error) {
	err := r.do(ctx, args...)
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// records runs a command that was given -z.
func (r Repo) records(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.feed(ctx, "", args...)
	return splitRecords(out), err
}

func splitRecords(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

func joinRecords(records []string) string { return strings.Join(records, "\x00") + "\x00" }

func literal(path string) string { return ":(literal)" + path }

// tail keeps the end of what is written to it, which is where git and its hooks give their reason.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-maxComplaint):]
	return len(p), nil
}

// NameFiles lists paths for a message, counting those past the first few.
func NameFiles(paths []string) string {
	const named = 10
	if len(paths) <= named {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:named], ", "), len(paths)-named)
}
