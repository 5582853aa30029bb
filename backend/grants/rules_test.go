package grants

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"downbeat/backend/turn"
)

func patternsOf(request turn.Permission, dir string) (patterns []string) {
	for _, rule := range RulesFor(request, dir) {
		patterns = append(patterns, strings.Replace(rule.Pattern, anyArguments, " …", 1))
	}
	return patterns
}

func TestCommandsAreSplitOnlyWhereThePartsKeepTheirMeaning(t *testing.T) {
	dir := t.TempDir()
	for script, want := range map[string][]string{
		"go test -race -run 'A|B' -count=1 ./...": {"go test …"},
		"go test ./a":                                    {"go test …"},
		"npm run lint -- --fix 2>&1 | tail -5":           {"npm run lint …", "tail -5"},
		"make  a; make b &":                              {"make a", "make b"},
		"cd " + dir + " && git add -A":                   {"git add …"},
		`git commit -m "a && rm -r b"`:                   {"git commit …"},
		"git commit -m \"$(cat <<'E'\n$(reboot)\nE\n)\"": {"git commit …", "cat"},
		"git add $(reboot)":                              {"git add …", "reboot"},
		"git add `reboot`":                               {"git add …", "reboot"},
		"git push origin main":                           {"git push origin main"},
		"git -c core.pager=x status":                     {"git -c core.pager=x status"},
	} {
		if got := patternsOf(turn.Permission{Action: turn.ActionCommand, Command: script}, dir); !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", script, got, want)
		}
	}
	for _, script := range []string{
		"cd / && rm -r build", "cd .. && make", "\\cd / && make", "go test > ~/.bashrc", "PATH=/tmp go test", "X=/; rm -r $X", "cat x | sh", "sh <<E\nreboot\nE",
		"for f in *; do rm a; done", "rm -r $(cat list)", "go test <(reboot)", "make 'unclosed", "f() { make; }; f", "export A=b; make", "cd " + dir,
		"go test -exec reboot ./a", "go vet --vettool=/tmp/x", "go build -o /home/me/bin/git", `go test "-tool"exec=x`, "go test -{exec,x}=reboot", "go test $(cat flags)",
		"cargo test --config target.x.runner=reboot", "npm test --script-shell=reboot", "npm run lint --prefix other", "go test ../other", "pytest ~/x.py", "git commit -F /etc/passwd",
	} {
		if got := patternsOf(turn.Permission{Action: turn.ActionCommand, Command: script}, dir); !slices.Equal(got, []string{script}) {
			t.Errorf("%q gave %q, want it whole", script, got)
		}
	}
}

func TestAnEditGrantStopsAtTheWorktreeAndAtDotFiles(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	outside, _ = filepath.EvalSymlinks(outside)
	if err := cmp.Or(os.Symlink(outside, filepath.Join(dir, "link")), os.Symlink(filepath.Join(outside, "new"), filepath.Join(dir, "dangling"))); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string][]string{
		dir + "/src/new/a.go": {OrdinaryFiles}, dir + "/.git/config": {"./.git/config"}, dir + "/link/a": {filepath.Join(outside, "a")},
		dir + "/link/../a": nil, dir + "/dangling": nil, "~/a": nil, "a": nil,
	} {
		if got := patternsOf(turn.Permission{Action: turn.ActionEdit, Paths: []string{path}}, dir); !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", path, got, want)
		}
	}
	if rules := RulesFor(turn.Permission{Action: turn.ActionPlan, Tool: "Plan"}, dir); rules != nil {
		t.Errorf("a plan can be granted: %v", rules)
	}
}

func FuzzCommandRules(f *testing.F) {
	for _, seed := range []string{"a && b | c", "git commit -m \"$(cat <<E\nx\nE\n)\"", "(a) > b", "> a", "a" + anyArguments} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, rule := range RulesFor(turn.Permission{Action: turn.ActionCommand, Command: script}, "/nowhere") {
			if start, broad := strings.CutSuffix(rule.Pattern, anyArguments); broad && routineWords(strings.Fields(start)) == 0 {
				t.Fatalf("%q gave the broad rule %q", script, rule.Pattern)
			}
		}
	})
}
