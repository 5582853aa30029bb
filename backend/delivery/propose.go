package delivery

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"downbeat/backend/git"
	"downbeat/backend/textfile"
)

// propose guesses a repository's commands from the files at its root. It runs none of them.
func propose(ctx context.Context, repo git.Repo) (Commands, error) {
	has := func(name string) bool { return exists(filepath.Join(repo.Dir, name)) }
	var proposal Commands
	if has(".gitmodules") {
		proposal.Setup = []string{"git submodule update --init --recursive"}
	}
	found := []Commands{nodeCommands(repo.Dir, has)}
	for _, tool := range []struct{ file, setup, check string }{
		{"go.mod", "", "go test ./..."},
		{"Cargo.toml", "", "cargo test"},
		{"uv.lock", "uv sync", "uv run pytest"},
		{"poetry.lock", "poetry install", "poetry run pytest"},
		{"Gemfile.lock", "bundle install", ""},
		{"composer.lock", "composer install", ""},
		{"mix.exs", "mix deps.get", "mix test"},
		{"gradlew", "", "./gradlew check"},
		{"pom.xml", "", "mvn verify"},
	} {
		if has(tool.file) {
			found = append(found, Commands{Setup: []string{tool.setup}, Checks: []string{tool.check}})
		}
	}
	for _, more := range found {
		proposal.Setup = append(proposal.Setup, more.Setup...)
		proposal.Checks = append(proposal.Checks, more.Checks...)
		proposal.Dev = append(proposal.Dev, more.Dev...)
	}
	preferMake(&proposal, repo.Dir)

	var envFiles []string
	for _, pattern := range []string{".env*", "*/.env*", "apps/*/.env*", "packages/*/.env*"} {
		matches, _ := fs.Glob(os.DirFS(repo.Dir), pattern)
		envFiles = append(envFiles, matches...)
	}
	// Git refuses to look behind a linked folder; that only costs a guess.
	ignored, _ := repo.Ignored(ctx, envFiles)
	for _, path := range ignored[:min(len(ignored), maxCommands)] {
		// A folder named .env is a Python environment, and production keys do not belong near an agent.
		if stat, err := os.Stat(filepath.Join(repo.Dir, path)); err == nil && !stat.IsDir() && !strings.Contains(filepath.Base(path), "prod") {
			proposal.EnvFiles = append(proposal.EnvFiles, "/"+path)
		}
	}
	return proposal.tidy()
}

func nodeCommands(dir string, has func(string) bool) (commands Commands) {
	text, _ := textfile.Read(filepath.Join(dir, "package.json"), 1<<20)
	var manifest struct{ Scripts map[string]string }
	if json.Unmarshal([]byte(text), &manifest) != nil {
		return commands
	}
	manager, install := "npm", "npm install --no-package-lock"
	switch {
	case has("pnpm-lock.yaml"):
		manager, install = "pnpm", "pnpm install --frozen-lockfile"
	case has("yarn.lock"):
		manager, install = "yarn", "yarn install"
	case has("bun.lock"), has("bun.lockb"):
		manager, install = "bun", "bun install --frozen-lockfile"
	case has("package-lock.json"):
		install = "npm ci"
	}
	commands.Setup = []string{install}
	for _, name := range []string{"lint", "typecheck", "test"} {
		if script := manifest.Scripts[name]; script != "" && !strings.Contains(script, "no test specified") {
			commands.Checks = append(commands.Checks, manager+" run "+name)
		}
	}
	for _, name := range []string{"dev", "start"} {
		if manifest.Scripts[name] != "" && commands.Dev == nil {
			commands.Dev = []string{manager + " run " + name}
		}
	}
	return commands
}

// preferMake takes a Makefile's word over guesses, since its authors wrote it for this repository.
func preferMake(proposal *Commands, dir string) {
	text, _ := textfile.Read(filepath.Join(dir, "Makefile"), 1<<20)
	var targets []string
	for line := range strings.Lines(text) {
		if names, rest, ok := strings.Cut(line, ":"); ok && !strings.ContainsAny(names, "\t#=") && !strings.HasPrefix(rest, "=") {
			targets = append(targets, strings.Fields(names)...)
		}
	}
	use := func(list *[]string, names ...string) {
		if at := slices.IndexFunc(names, func(name string) bool { return slices.Contains(targets, name) }); at >= 0 {
			*list = []string{"make " + names[at]}
		}
	}
	use(&proposal.Setup, "setup", "bootstrap", "deps")
	use(&proposal.Checks, "check", "test")
	use(&proposal.Dev, "dev", "run")
}
