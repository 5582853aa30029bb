package agent

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"downbeat/backend/turn"
)

func TestOutcomes(t *testing.T) {
	for want, commands := range map[turn.Outcome][]string{
		turn.OutcomeNoMatch: {
			"grep x f", "LC_ALL=C /bin/grep x f 2>/dev/null", "cat f | rg x", "cd src && grep -r x .", "git -C a grep x",
			"make; grep x log", "command -v go", "(cd a; grep x f)", "grep -q x f && echo yes",
		},
		turn.OutcomeConditionFalse: {
			"test -f x", "[ -d x ]", "[[ a == b ]]", "! ls", "git diff --quiet", "diff a b", "test -f a && test -f b",
		},
		turn.OutcomeFailed: {
			"go test ./...", "make && grep x log", "grep x f && make", "grep x f | sort", "echo grep; false", "echo 'a; grep x'",
			"git diff", "grep 'unclosed", "", "X=1",
		},
	} {
		for _, command := range commands {
			if got := Outcome(command, 1, ""); got != want {
				t.Errorf("%q: got %s, want %s", command, got, want)
			}
		}
	}
	if Outcome("grep x absent", 2, "") != turn.OutcomeFailed || Outcome("cd gone && grep x f", 1, "cd: gone: No such file or directory") != turn.OutcomeFailed {
		t.Error("a search that could not run should have failed")
	}
	if Outcome("timeout 1 make", 124, "") != turn.OutcomeTimedOut {
		t.Error("timeout's code should read as timed out")
	}
}

func TestOnlyWhatIsPlainlyInsideIsAllowedUnasked(t *testing.T) {
	dir, readable, outside := t.TempDir(), t.TempDir(), t.TempDir()
	for name, target := range map[string]string{"out": outside, "dangling": filepath.Join(outside, "new")} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	s := &Session{Setup: turn.Setup{Purpose: turn.Code, Mode: turn.ModeAcceptEdits, Dir: dir, ReadDirs: []string{readable}}}
	p := policy{s.Setup, []string{".claude/settings.json", "opencode.json"}}
	for file, want := range map[string][2]bool{ // read, edit
		"a.txt": {true, true}, "new/deep/a.txt": {true, true}, ".gitignore": {true, true},
		readable + "/a": {true, false}, ".git/hooks/pre-commit": {true, false}, ".Claude/settings.json": {true, false},
		"opencode.json": {true, false}, ".downbeat/config.yaml": {true, false},
		outside + "/a": {}, dir + "-sibling/a": {}, "../a": {}, "out/a": {}, "out/../a": {}, "dangling": {}, "~/.ssh/config": {},
	} {
		for i, action := range []turn.Action{turn.ActionRead, turn.ActionEdit} {
			if decision, decided := p.decide(turn.Permission{Action: action, Paths: s.Paths(file)}); (decided && decision.Allow) != want[i] {
				t.Errorf("%s %s: allowed unasked should be %v", action, file, want[i])
			}
		}
	}
}

func TestAnOverlongLineIsSkippedAndTheRestKept(t *testing.T) {
	input := io.MultiReader(strings.NewReader("one\r\n\n"), strings.NewReader(strings.Repeat("x", maxFrame+1<<20)), strings.NewReader("\ntwo"))
	var got []string
	readLines(bufio.NewReaderSize(input, 1<<20), func(line []byte) { got = append(got, string(line[:3])) })
	if !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("got %q", got)
	}
}

func TestInstallersNeedTheirSystemAndTheirProgram(t *testing.T) {
	installers := []Installer{Curl("https://example.invalid/i", "sh"), PowerShell("https://example.invalid/i"), Brew("x"), Winget("X"), Npm("x")}
	for goos, want := range map[string]string{"linux": "curl", "darwin": "curl brew", "windows": "powershell winget"} {
		var got []string
		for _, script := range usable(installers, goos, func(program string) bool { return program != "npm" }) {
			got = append(got, strings.Fields(script)[0])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q", goos, got)
		}
	}
}

func TestOnlyAPlainShellWrapperIsUnwrapped(t *testing.T) {
	for wrapped, want := range map[string]string{
		`/bin/bash -lc 'git tag v1'`: "git tag v1", `zsh -c "echo \"it's\" \$HOME"`: `echo "it's" $HOME`, `sh -c ls`: "ls",
		`./bash -c ls`: "", `bash -c ls; rm x`: "", `bash -c ls > x`: "", `X=1 bash -c ls`: "", `bash -c "ls $(rm x)"`: "", `bash -c "ls $X"`: "",
	} {
		if got := Unwrap(wrapped); got != want && (want != "" || got != wrapped) {
			t.Errorf("%s: got %s", wrapped, got)
		}
	}
}
