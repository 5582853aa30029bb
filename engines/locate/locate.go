// Package locate finds an agent's program wherever it was installed, and the PATH on which it runs.
package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"downbeat/backend/proc"
	"downbeat/backend/turn"
	"downbeat/engines/internal/memo"
)

// underVariable, if set, keeps a search to programs whose path starts with it, so that tests never run the machine's own agents.
const underVariable = "DOWNBEAT_AGENTS_UNDER"

// The states of a search.
const (
	Ready   = "ready"
	Missing = "missing"
	Broken  = "broken"
)

// Where a candidate came from, in the order tried.
const (
	SourceChosen     = "chosen"
	SourceAppPath    = "path"
	SourceLoginShell = "login-shell"
	SourceKnownPlace = "known-place"
)

// Program says what to look for.
type Program struct {
	// Names are the program's file names, best first, without a Windows extension; or one full path.
	Names []string
	// MinVersion, when set, rules out older programs.
	MinVersion string
	// NoVersion is for a program that may not know --version: it counts as ready if it exists.
	NoVersion bool
	// Places are the vendor's own folders and DesktopApps the vendor's apps that come without the program.
	// Both are patterns as in knownPlaces.
	Places      []string
	DesktopApps []string
}

// Result is the outcome of a search.
type Result struct {
	turn.CLI
	// SearchPath is the PATH on which the program worked.
	SearchPath string
}

// Finder searches one environment. Making one does no I/O.
type Finder struct {
	// ShellLimit and VersionLimit bound the login shell and each candidate.
	ShellLimit, VersionLimit time.Duration

	supervisor *proc.Supervisor
	env        []string
	goos       string
	login      memo.Memo[loginPath]
}

// NewFinder takes the app's environment.
func NewFinder(supervisor *proc.Supervisor, env []string) *Finder {
	return &Finder{ShellLimit: 5 * time.Second, VersionLimit: 20 * time.Second, supervisor: supervisor, env: env, goos: runtime.GOOS}
}

// Path is the PATH that the person has in a terminal.
func (f *Finder) Path(ctx context.Context) string {
	return joinPath(mergePaths(f.appDirs(), f.loginPath(ctx, false).dirs))
}

// Env is the app's environment with another PATH.
func (f *Finder) Env(searchPath string) []string {
	return append(slices.Clone(f.env), "PATH="+searchPath)
}

// Home is the person's home folder.
func (f *Finder) Home() string { return cmp.Or(f.getenv("USERPROFILE"), f.getenv("HOME")) }

// Find tries each candidate until one works. With refresh it also asks the login shell again.
func (f *Finder) Find(ctx context.Context, program Program, chosen string, refresh bool) Result {
	result := Result{CLI: turn.CLI{
		State: Missing, Platform: f.goos + "/" + runtime.GOARCH, AppPath: f.getenv("PATH"),
		Attempts: []turn.Attempt{}, Searched: []string{}, Notes: []string{},
	}}
	login := f.loginPath(ctx, refresh)
	if login.problem != "" {
		result.Notes = append(result.Notes, login.problem)
	}
	terminal := mergePaths(f.appDirs(), login.dirs)
	known := f.existing(slices.Concat(program.Places, knownPlaces(f.goos)))

	try := func(path, source string) bool {
		// A folder that is not on PATH leads it, because the Node.js that a script needs lives beside it.
		dirs := slices.Concat(terminal, known)
		if dir := filepath.Dir(path); filepath.IsAbs(dir) && !slices.Contains(terminal, dir) {
			dirs = slices.Insert(dirs, 0, dir)
		}
		searchPath := joinPath(unique(dirs))
		version, err := f.version(ctx, program, path, searchPath)
		if err != nil {
			result.Attempts = append(result.Attempts, turn.Attempt{Path: path, Source: source, Outcome: err.Error()})
			if isFile(path) {
				result.State = Broken
			}
			return false
		}
		result.Attempts = append(result.Attempts, turn.Attempt{Path: path, Source: source, OK: true, Outcome: cmp.Or(version, "found")})
		result.State, result.Path, result.Source, result.Version, result.SearchPath = Ready, path, source, version, searchPath
		return true
	}

	if chosen = cleanChosen(chosen, f.Home()); chosen != "" {
		if try(chosen, SourceChosen) {
			return result
		}
		result.Notes = append(result.Notes, fmt.Sprintf("The chosen program, %s, does not run: %s.", chosen, result.Attempts[0].Outcome))
	}
	if len(program.Names) == 1 && filepath.IsAbs(cleanChosen(program.Names[0], f.Home())) {
		try(cleanChosen(program.Names[0], f.Home()), SourceChosen)
		return result
	}
	seen := map[string]bool{}
	for _, group := range []struct {
		source string
		dirs   []string
	}{{SourceAppPath, f.appDirs()}, {SourceLoginShell, login.dirs}, {SourceKnownPlace, known}} {
		for _, dir := range group.dirs {
			resolved, _ := filepath.EvalSymlinks(dir)
			if resolved = cmp.Or(resolved, dir); seen[resolved] {
				continue
			}
			seen[resolved] = true
			result.Searched = append(result.Searched, dir)
			for _, name := range fileNames(f.goos, program.Names) {
				if path := filepath.Join(dir, name); path != chosen && strings.HasPrefix(path, f.getenv(underVariable)) && isFile(path) && try(path, group.source) {
					return result
				}
			}
		}
	}
	result.Notes = append(result.Notes, f.nearMisses(ctx, program)...)
	return result
}

// nearMisses explains why a person may believe that the program is installed.
func (f *Finder) nearMisses(ctx context.Context, program Program) (notes []string) {
	if apps := f.existing(program.DesktopApps); len(apps) > 0 {
		notes = append(notes, fmt.Sprintf("The desktop app is installed (%s), but Downbeat needs the command-line program.", apps[0]))
	}
	if f.goos != "windows" || len(program.Names) == 0 {
		return notes
	}
	ctx, cancel := context.WithTimeout(ctx, f.ShellLimit)
	defer cancel()
	args := []string{"--exec", "sh", "-lc", `command -v "$0"`, program.Names[0]}
	if out, err := f.supervisor.Output(ctx, proc.Command{Path: "wsl.exe", Args: args, Env: f.env}); err == nil && out.ExitCode == 0 {
		notes = append(notes, fmt.Sprintf("It is installed only inside WSL (%s). Install it in Windows too.", strings.TrimSpace(out.Stdout)))
	}
	return notes
}

func (f *Finder) version(ctx context.Context, program Program, path, searchPath string) (string, error) {
	switch {
	case !filepath.IsAbs(path):
		return "", errors.New("it is not a full path")
	case !isFile(path):
		return "", errors.New("there is no such file")
	case program.NoVersion:
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, f.VersionLimit)
	defer cancel()
	out, err := f.supervisor.Output(ctx, proc.Command{Path: path, Args: []string{"--version"}, Dir: f.NeutralDir(), Env: f.Env(searchPath)})
	if errors.Is(err, context.DeadlineExceeded) {
		return "", fmt.Errorf("it did not print its version within %s", f.VersionLimit)
	}
	if err != nil {
		return "", err
	}
	if out.ExitCode != 0 {
		return "", fmt.Errorf("it exited with code %d: %s", out.ExitCode, TellingLine(out.Stderr+"\n"+out.Stdout))
	}
	version := cmp.Or(versionIn(out.Stdout), versionIn(out.Stderr))
	if version == "" {
		return "", errors.New("it printed no version")
	}
	if compareVersions(version, program.MinVersion) < 0 {
		return "", fmt.Errorf("version %s is too old; Downbeat needs %s or later", version, program.MinVersion)
	}
	return version, nil
}

// NeutralDir is where probes run: the app's own directory may be a repository, whose configuration they must not load.
func (f *Finder) NeutralDir() string {
	if info, err := os.Stat(f.Home()); err == nil && info.IsDir() {
		return f.Home()
	}
	return string(filepath.Separator)
}

// Has reports whether a helper such as npm is on a PATH.
func (f *Finder) Has(searchPath, name string) bool {
	return slices.ContainsFunc(splitPath(searchPath), func(dir string) bool {
		return slices.ContainsFunc(fileNames(f.goos, []string{name}), func(file string) bool { return isFile(filepath.Join(dir, file)) })
	})
}

func (f *Finder) getenv(name string) string { return proc.Getenv(f.env, name) }

func (f *Finder) appDirs() []string { return splitPath(f.getenv("PATH")) }

// cleanChosen accepts a path as people paste it: padded, in quotes, or starting with ~.
func cleanChosen(path, home string) string {
	path = strings.Trim(strings.TrimSpace(path), `"'`)
	if strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		return filepath.Join(home, path[2:])
	}
	return path
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
