package agent

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"downbeat/backend/proc"
	"downbeat/backend/turn"
)

// Installer is one way to install an agent.
type Installer struct {
	// Script is a line for the platform's shell. Its first word is the program that must be on this machine.
	Script string
	// Systems are values of GOOS; none means all.
	Systems []string
}

// Curl runs a vendor's install script on macOS and Linux.
func Curl(url, shell string) Installer {
	return Installer{"curl -fsSL " + url + " | " + shell, []string{"darwin", "linux"}}
}

// PowerShell runs a vendor's install script on Windows.
func PowerShell(url string) Installer {
	return Installer{`powershell -NoProfile -Command "irm '` + url + `' | iex"`, []string{"windows"}}
}

// Npm installs a package globally.
func Npm(args string) Installer { return Installer{Script: "npm install -g " + args} }

// Brew installs with Homebrew on macOS.
func Brew(args string) Installer { return Installer{"brew install " + args, []string{"darwin"}} }

// Winget installs on Windows.
func Winget(id string) Installer { return Installer{"winget install " + id, []string{"windows"}} }

// usable keeps the scripts that can run on a system with the programs for which has is true.
func usable(installers []Installer, goos string, has func(program string) bool) (scripts []string) {
	for _, installer := range installers {
		program, _, _ := strings.Cut(installer.Script, " ")
		if (installer.Systems == nil || slices.Contains(installer.Systems, goos)) && has(program) {
			scripts = append(scripts, installer.Script)
		}
	}
	return scripts
}

// SetupSteps implements turn.Installable.
func (b *Base) SetupSteps(ctx context.Context, options turn.Options) turn.SetupSteps {
	steps := turn.SetupSteps{Install: []turn.SetupCommand{}, SignInHint: b.spec.SignInHint}
	searchPath := b.Finder.Path(ctx)
	for _, script := range usable(b.spec.Install, runtime.GOOS, func(program string) bool { return b.Finder.Has(searchPath, program) }) {
		path, args := proc.Shell(script)
		steps.Install = append(steps.Install, turn.SetupCommand{
			Shown: script, Path: path, Args: args, Dir: b.Finder.NeutralDir(), Env: b.Finder.Env(searchPath),
		})
	}
	if b.spec.SignIn == nil && b.spec.SignInHint == "" {
		return steps
	}
	if command, err := b.Command(ctx, options, b.spec.SignIn...); err == nil {
		shown := strings.Join(append([]string{b.spec.Program.Names[0]}, command.Args...), " ")
		steps.SignIn = &turn.SetupCommand{Shown: shown, Path: command.Path, Args: command.Args, Dir: command.Dir, Env: command.Env}
	}
	return steps
}
