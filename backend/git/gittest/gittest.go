// Package gittest makes real repositories for tests, out of reach of the machine's own git configuration.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Repo is a working tree that a test drives as a person would.
type Repo struct {
	Dir string
	// Env has a throwaway HOME whose git configuration holds an identity.
	Env []string
	t   testing.TB
}

// Empty returns a repository on main with no commits, at a path with a space and non-ASCII letters.
func Empty(t testing.TB) Repo {
	t.Helper()
	home := TempDir(t)
	repo := Repo{Dir: home, t: t, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}}
	repo.Write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n")
	dir := filepath.Join(TempDir(t), "café shop")
	repo.Git("init", "--quiet", dir)
	return repo.At(dir)
}

// New returns a repository with one commit of the given paths and contents, or of a README.
func New(t testing.TB, pathsAndContents ...string) Repo {
	t.Helper()
	repo := Empty(t)
	if len(pathsAndContents) == 0 {
		pathsAndContents = []string{"README.md", "# Shop\n"}
	}
	repo.Commit("First commit", pathsAndContents...)
	return repo
}

// TempDir is t.TempDir without links, as git reports paths.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// At returns another folder with the same environment.
func (r Repo) At(dir string) Repo {
	r.Dir = dir
	return r
}

// Git runs a command that must succeed and returns its trimmed output.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	var complaint strings.Builder
	cmd := exec.CommandContext(r.t.Context(), "git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.Dir, r.Env, &complaint
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s%s", args, err, out, &complaint)
	}
	return strings.TrimSpace(string(out))
}

// Path returns the full path of a file.
func (r Repo) Path(name string) string { return filepath.Join(r.Dir, name) }

// Write takes pairs of a path and its content. Content that starts with #! is made executable.
func (r Repo) Write(pathsAndContents ...string) {
	r.t.Helper()
	for i := 0; i < len(pathsAndContents); i += 2 {
		path, content, mode := r.Path(pathsAndContents[i]), pathsAndContents[i+1], os.FileMode(0o600)
		if strings.HasPrefix(content, "#!") {
			mode = 0o700
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Read returns a file's content, or "" when it is missing.
func (r Repo) Read(name string) string {
	content, _ := os.ReadFile(r.Path(name))
	return string(content)
}

// Remove deletes a file or folder.
func (r Repo) Remove(name string) {
	r.t.Helper()
	if err := os.RemoveAll(r.Path(name)); err != nil {
		r.t.Fatal(err)
	}
}

// Commit writes files, commits everything and returns the commit.
func (r Repo) Commit(message string, pathsAndContents ...string) string {
	r.t.Helper()
	r.Write(pathsAndContents...)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Publish gives the repository a bare remote named origin, and returns someone else's clone of it.
func (r Repo) Publish() Repo {
	r.t.Helper()
	remote, clone := TempDir(r.t), TempDir(r.t)
	r.Git("clone", "--quiet", "--bare", ".", remote)
	r.Git("remote", "add", "origin", remote)
	r.Git("fetch", "--quiet", "origin")
	r.Git("clone", "--quiet", remote, clone)
	return r.At(clone)
}
