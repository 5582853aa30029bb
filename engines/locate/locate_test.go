//go:build unix

package locate

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"downbeat/backend/proc"
	"downbeat/engines/enginetest"
)

func TestMain(m *testing.M) {
	proc.KeeperMain()
	os.Exit(m.Run())
}

const works = "#!/bin/sh\necho 'Widget 1.4.2 (stable)'\n"

func widget() Program { return Program{Names: []string{"widget"}, MinVersion: "1.2"} }

// machine is a home with these files and a launcher's bare PATH. ~ in a text or variable stands for the home.
func machine(t *testing.T, files map[string]string, env ...string) (*Finder, string) {
	t.Helper()
	home := t.TempDir()
	for name, text := range files {
		if err := enginetest.WriteFile(filepath.Join(home, name), strings.ReplaceAll(text, "~", home)); err != nil {
			t.Fatal(err)
		}
	}
	env = append([]string{"HOME=~", "PATH=/usr/bin:/bin", "SHELL=/bin/sh"}, env...)
	for i := range env {
		env[i] = strings.ReplaceAll(env[i], "~", home)
	}
	supervisor := proc.NewSupervisor("")
	t.Cleanup(supervisor.Close)
	finder := NewFinder(supervisor, env)
	finder.ShellLimit = time.Minute
	return finder, home
}

func TestAProgramAndItsInterpreterAreFoundThroughANoisyLoginShell(t *testing.T) {
	posix := `echo "Welcome! PATH=/nowhere"; echo oops >&2; printf 'no newline'; export PATH="~/my tools:~/runtime:$PATH"`
	for shell, startUp := range map[string]map[string]string{
		"bash": {".bash_profile": ". ~/.bashrc", ".bashrc": "case $- in *i*) ;; *) return;; esac\n" + posix},
		"zsh":  {".zshrc": posix},
		"fish": {".config/fish/config.fish": `echo Welcome; if status is-interactive; set -gx PATH "~/my tools" ~/runtime $PATH; end`,
			".local/share/fish/generated_completions/none": ""},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Fatalf("run `build/setup.sh test`: %v", err)
			}
			startUp["my tools/widget"], startUp["runtime/interpreter"] = "#!/usr/bin/env interpreter\n", works
			finder, home := machine(t, startUp, "SHELL="+path)
			got := finder.Find(t.Context(), widget(), "", false)
			if got.State != Ready || got.Source != SourceLoginShell || got.Version != "1.4.2" || len(got.Notes) > 0 {
				t.Fatalf("got %+v", got)
			}
			if want := home + "/my tools:" + home + "/runtime:"; !strings.Contains(got.SearchPath, want) || !strings.Contains(finder.Path(t.Context()), want) {
				t.Errorf("PATH is %s", got.SearchPath)
			}
		})
	}
}

func TestAHangingShellIsReportedAndTheNewestVersionManagerFolderStillFound(t *testing.T) {
	t.Parallel()
	finder, home := machine(t, map[string]string{
		"hangs":                                      "#!/bin/sh\nsleep 600\n",
		".nvm/versions/node/v9.11.0/bin/widget":      works,
		".nvm/versions/node/v22.1.0/bin/widget":      "#!/usr/bin/env interpreter\n",
		".nvm/versions/node/v22.1.0/bin/interpreter": works,
		".nvm/versions/node/v24.0.0/bin/interpreter": "#!/bin/sh\nexit 1\n",
	}, "SHELL=~/hangs")
	finder.ShellLimit = 100 * time.Millisecond
	got := finder.Find(t.Context(), widget(), "", false)
	if got.Path != home+"/.nvm/versions/node/v22.1.0/bin/widget" || got.Source != SourceKnownPlace || !strings.Contains(got.Notes[0], "timed out") {
		t.Errorf("got %+v", got)
	}
}

func TestBrokenCandidatesDoNotHideAWorkingOne(t *testing.T) {
	t.Parallel()
	finder, home := machine(t, map[string]string{
		"a/widget":           "#!/bin/sh\necho 'at line 1' >&2; echo 'Error: native binary not installed' >&2; exit 1\n",
		"b/widget":           "#!/bin/sh\necho 1.1.9\n",
		"c/widget":           "not a program",
		".asdf/shims/widget": "#!/bin/sh\nexec ~/.asdf/real \"$@\"\n",
		".asdf/real":         works,
	}, "PATH=.:~/a:~/b:~/c:/usr/bin:/bin")
	got := finder.Find(t.Context(), widget(), ` "~/gone/widget" `, false)
	var outcomes []string
	for _, attempt := range got.Attempts {
		outcomes = append(outcomes, attempt.Outcome)
	}
	for i, want := range []string{"no such file", "native binary not installed", "1.1.9 is too old", "permission denied", "1.4.2"} {
		if i >= len(outcomes) || !strings.Contains(outcomes[i], want) {
			t.Fatalf("attempt %d should say %q: %q", i, want, outcomes)
		}
	}
	if got.State != Ready || !strings.Contains(got.Notes[0], home+"/gone/widget") || slices.Contains(got.Searched, ".") {
		t.Errorf("got %+v", got)
	}
	if got := finder.Find(t.Context(), widget(), "~/.asdf/real", false); got.Source != SourceChosen || len(got.Attempts) != 1 {
		t.Errorf("with a chosen path, got %+v", got)
	}
}

func TestAProgramThatHangsIsBroken(t *testing.T) {
	t.Parallel()
	finder, _ := machine(t, map[string]string{"bin/widget": "#!/bin/sh\nsleep 600\n"})
	finder.VersionLimit = 100 * time.Millisecond
	if got := finder.Find(t.Context(), widget(), "", false); got.State != Broken || !strings.Contains(got.Attempts[0].Outcome, "did not print its version") {
		t.Errorf("got %+v", got)
	}
}

func TestRefreshingSeesWhatAnInstallerAddedToTheShell(t *testing.T) {
	t.Parallel()
	finder, home := machine(t, map[string]string{"Applications/Widget.app/x": "", "new/widget": works})
	program := widget()
	program.DesktopApps = []string{"~/Applications/Widget.app"}
	got := finder.Find(t.Context(), program, "", false)
	if got.State != Missing || !strings.Contains(got.Notes[0], "desktop app") || got.AppPath != "/usr/bin:/bin" || len(got.Searched) == 0 {
		t.Fatalf("got %+v", got)
	}
	_ = enginetest.WriteFile(filepath.Join(home, ".profile"), "export PATH=$HOME/new:$PATH")
	if got := finder.Find(t.Context(), program, "", true); got.State != Ready {
		t.Errorf("got %+v", got)
	}
}

func TestASearchCanBeKeptToOneFolder(t *testing.T) {
	t.Parallel()
	finder, _ := machine(t, map[string]string{"bin/widget": works}, underVariable+"=~/elsewhere")
	if got := finder.Find(t.Context(), widget(), "", false); got.State != Missing {
		t.Errorf("got %+v", got)
	}
}

func TestTheRulesOfOtherSystems(t *testing.T) {
	t.Parallel()
	finder, home := machine(t, map[string]string{
		"Roaming/npm/widget": works, "Roaming/npm/widget.cmd": works,
		"Library/Application Support/fnm/node-versions/v22.0.0/installation/bin/gadget": works,
		"system/wsl.exe": "#!/bin/sh\necho /home/me/.local/bin/$5\n",
	}, "APPDATA=~/Roaming", "PATH=~/system")
	gadget := Program{Names: []string{"gadget"}}

	finder.goos = "windows"
	if got := finder.Find(t.Context(), widget(), "", false); got.Path != home+"/Roaming/npm/widget.cmd" || len(got.Attempts) != 1 {
		t.Errorf("npm's shim on Windows: got %+v", got)
	}
	if got := finder.Find(t.Context(), gadget, "", false); got.State != Missing || !strings.Contains(got.Notes[0], "only inside WSL (/home/me/.local/bin/gadget)") {
		t.Errorf("WSL: got %+v", got)
	}
	finder.goos = "darwin"
	if got := finder.Find(t.Context(), gadget, "", false); got.State != Ready {
		t.Errorf("fnm on macOS: got %+v", got)
	}
}
