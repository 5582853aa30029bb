package enginetest

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// Key is the made-up API key that every agent is given.
const Key = "sk-made-up-for-tests"

// Home is a throwaway home folder in which agents talk to a scripted model.
type Home struct {
	Dir string `json:"home"`
	// Bin leads PATH and holds the installed agents.
	Bin string `json:"bin"`
	// Env is a whole environment, built from nothing.
	Env []string `json:"env"`
}

// Start gives a test a model and a home in which the agents with these engine ids are installed.
func Start(t testing.TB, agents ...string) (*Model, Home) {
	t.Helper()
	model := NewModel()
	t.Cleanup(model.Close)
	home, err := NewHome(t.TempDir(), model.URL, agents...)
	if err != nil {
		t.Fatal(err)
	}
	return model, home
}

// NewHome fills dir. Every agent is configured and signed in, but only those named are on PATH.
func NewHome(dir, modelURL string, agents ...string) (Home, error) {
	home := Home{Dir: filepath.Join(dir, "home"), Bin: filepath.Join(dir, "bin")}
	temp := filepath.Join(dir, "tmp")
	home.Env = []string{
		"HOME=" + home.Dir, "TMPDIR=" + temp, "PATH=" + home.Bin + ":/usr/bin:/bin", "SHELL=/bin/bash", "LANG=C.UTF-8",
		"DOWNBEAT_AGENTS_UNDER=" + dir,
		// The model refuses to be a proxy, so anything that an agent tries elsewhere fails at once.
		"HTTPS_PROXY=" + modelURL, "NO_PROXY=127.0.0.1,localhost", "npm_config_registry=" + modelURL + "/npm/",
	}
	for _, folder := range []string{home.Dir, home.Bin, temp} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return home, err
		}
	}
	fill := strings.NewReplacer("$URL", modelURL, "$KEY", Key).Replace
	files := map[string]string{".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"}
	for _, agent := range knownAgents() {
		home.Env = append(home.Env, strings.Fields(fill(agent.env))...)
		maps.Copy(files, agent.files)
	}
	for name, text := range files {
		if err := WriteFile(filepath.Join(home.Dir, name), fill(text)); err != nil {
			return home, err
		}
	}
	if err := os.Symlink(Node(), filepath.Join(home.Bin, "node")); err != nil {
		return home, err
	}
	if err := WriteFile(filepath.Join(home.Bin, "curl"), curl()); err != nil {
		return home, err
	}
	for _, id := range agents {
		program, err := Program(id)
		if err == nil {
			err = os.Symlink(program, filepath.Join(home.Bin, filepath.Base(program)))
		}
		if err != nil {
			return home, err
		}
	}
	return home, nil
}

// curl stands in for the download of a vendor's install script, with one that links the pinned program.
func curl() string {
	script := "#!/bin/sh\ncase \"$*\" in\n"
	for _, agent := range knownAgents() {
		if program, err := Program(agent.id); err == nil && agent.installer != "" {
			install := fmt.Sprintf(`mkdir -p ~/.local/bin && ln -sf '%s' ~/.local/bin/ && echo Installed %s`, program, agent.program)
			script += fmt.Sprintf("*%s) echo \"%s\" ;;\n", agent.installer, install)
		}
	}
	return script + "*) exec /usr/bin/curl \"$@\" ;;\nesac\n"
}

// Program returns the path of the pinned program behind an engine id.
func Program(id string) (string, error) {
	agents := knownAgents()
	at := slices.IndexFunc(agents, func(a agent) bool { return a.id == id })
	if at < 0 {
		return "", fmt.Errorf("no pinned agent is called %q", id)
	}
	path := filepath.Join(buildDir(), "agents", "node_modules", ".bin", agents[at].program)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("the pinned agents are not installed; run `build/setup.sh test`: %w", err)
	}
	return path, nil
}

// Node returns the Node.js that the set-up script fetched, or the machine's own where that was new enough.
func Node() string {
	fetched := filepath.Join(buildDir(), "tools", "node", "bin", "node")
	if _, err := os.Stat(fetched); err != nil {
		if own, err := exec.LookPath("node"); err == nil {
			return own
		}
	}
	return fetched
}

func buildDir() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "..", "build")
}

// WriteFile makes the folder too. A text that starts with #! becomes a program.
func WriteFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	mode := os.FileMode(0o600)
	if strings.HasPrefix(text, "#!") {
		mode = 0o700
	}
	return os.WriteFile(path, []byte(text), mode)
}
