package devserver

import (
	"context"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"downbeat/backend/delivery"
	"downbeat/backend/fault"
	"downbeat/backend/proc"
)

// editors and terminals are commands to run in the folder, best first.
func editors() []string {
	return []string{"code .", "cursor .", "zed .", "codium .", "subl .", "idea ."}
}

func terminals(goos string) []string {
	switch goos {
	case "darwin":
		return []string{"open -a Terminal ."}
	case "windows":
		return []string{"wt -d .", "conhost"}
	}
	return []string{"xdg-terminal-exec", "x-terminal-emulator", "gnome-terminal", "konsole", "xfce4-terminal", "kitty", "alacritty", "foot", "xterm"}
}

// OpenEditor opens an attempt's worktree in the first editor that is installed.
func (s *Servers) OpenEditor(ctx context.Context, target delivery.Target) error {
	return s.open(ctx, target, "editor", editors())
}

// OpenTerminal opens a terminal in an attempt's worktree, with its PORT.
func (s *Servers) OpenTerminal(ctx context.Context, target delivery.Target) error {
	return s.open(ctx, target, "terminal", terminals(runtime.GOOS))
}

// open does not supervise the program: it is the person's own, and stays when Downbeat quits.
func (s *Servers) open(ctx context.Context, target delivery.Target, what string, commands []string) error {
	attempt, err := s.d.Worktree(ctx, target)
	if err != nil {
		return err
	}
	// An editor may go on to serve other folders, so it does not get this one's PORT.
	env := s.d.CommandEnv(ctx)
	if what == "terminal" {
		env = s.d.EnvIn(ctx, attempt.Dir)
	}
	var names []string
	for _, command := range commands {
		words := strings.Fields(command)
		names = append(names, words[0])
		for _, dir := range filepath.SplitList(proc.Getenv(env, "PATH")) {
			path, err := exec.LookPath(filepath.Join(dir, words[0]))
			if err != nil || !filepath.IsAbs(path) {
				continue
			}
			program := exec.Command(path, words[1:]...)
			program.Dir, program.Env = attempt.Dir, env
			if err := program.Start(); err != nil {
				return err
			}
			go func() { _ = program.Wait() }()
			return nil
		}
	}
	return fault.New(fault.NotReady, "no %s was found on your PATH (%s). The worktree is %s", what, strings.Join(names, ", "), attempt.Dir)
}
