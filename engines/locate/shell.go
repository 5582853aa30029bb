package locate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"downbeat/backend/proc"
)

const marker = "@@downbeat-path@@"

type loginPath struct {
	dirs    []string
	problem string
}

// loginPath asks the person's shell, because an app started from a launcher never ran its start-up files.
func (f *Finder) loginPath(ctx context.Context, refresh bool) loginPath {
	if f.goos == "windows" {
		return loginPath{}
	}
	found, _ := f.login.Get(ctx, "", refresh, func(ctx context.Context) (loginPath, time.Duration) {
		return f.askShell(ctx), time.Hour
	})
	return found
}

func (f *Finder) askShell(ctx context.Context) loginPath {
	shell := cmp.Or(f.getenv("SHELL"), "/bin/sh")
	ctx, cancel := context.WithTimeout(ctx, f.ShellLimit)
	defer cancel()
	out, err := f.supervisor.Output(ctx, proc.Command{Path: shell, Args: shellArgs(shell), Dir: f.NeutralDir(), Env: f.env})
	if parts := strings.Split(out.Stdout, marker); len(parts) >= 3 {
		return loginPath{dirs: splitPath(parts[len(parts)-2])}
	}
	if ctx.Err() != nil {
		return loginPath{problem: fmt.Sprintf("The login shell, %s, timed out after %s, so its PATH was not searched.", shell, f.ShellLimit)}
	}
	cause := TellingLine(out.Stderr)
	if err != nil {
		cause = err.Error()
	}
	return loginPath{problem: fmt.Sprintf("The login shell, %s, did not report its PATH: %s", shell, cause)}
}

// shellArgs has sh do the printing: a single-quoted argument is all that bash, zsh, fish, nushell and csh agree on.
func shellArgs(shell string) []string {
	script := `/bin/sh -c 'printf "` + marker + `%s` + marker + `" "$PATH"'`
	if strings.HasSuffix(shell, "csh") { // takes -l only as its sole flag
		return []string{"-i", "-c", script}
	}
	return []string{"-l", "-i", "-c", script}
}

// splitPath leaves out relative entries, which would find programs in whatever repository is current.
func splitPath(path string) (dirs []string) {
	for _, dir := range filepath.SplitList(path) {
		if filepath.IsAbs(dir) {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	return dirs
}

func joinPath(dirs []string) string { return strings.Join(dirs, string(filepath.ListSeparator)) }

// mergePaths keeps the shell's order, after the folders that only the app has, such as an activated environment.
func mergePaths(app, login []string) []string {
	appOnly := slices.DeleteFunc(slices.Clone(app), func(dir string) bool { return slices.Contains(login, dir) })
	return unique(slices.Concat(appOnly, login))
}

func unique(dirs []string) (once []string) {
	for _, dir := range dirs {
		if !slices.Contains(once, dir) {
			once = append(once, dir)
		}
	}
	return once
}
