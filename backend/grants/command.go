package grants

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxParsed = 32 << 10
	// anyArguments cannot be typed as part of a command: it would open a comment.
	anyArguments = " # with any arguments"
)

// routineWords says how many leading words name a routine command, whose other arguments vary from one call to the next
// without changing what is at stake. It is 0 for the rest, which are allowed only exactly as they were.
func routineWords(words []string) int {
	word := func(i int) string {
		if i < len(words) {
			return words[i]
		}
		return ""
	}
	is := func(i int, choices ...string) bool { return slices.Contains(choices, word(i)) }
	switch {
	case is(0, "pytest", "rspec"):
		return 1
	case is(0, "git") && is(1, "add", "commit", "status"),
		is(0, "go") && is(1, "test", "build", "vet"),
		is(0, "cargo") && is(1, "test", "build", "check", "clippy"),
		is(0, "npm", "pnpm", "yarn", "bun", "dotnet", "swift") && is(1, "test"):
		return 2
	case is(0, "npm", "pnpm", "yarn", "bun") && is(1, "run") && word(2) != "" && !strings.HasPrefix(word(2), "-"):
		return 3
	}
	return 0
}

// strays reports whether a routine command's arguments make it something else: they name another program to run or a
// place outside dir, or could come to.
func strays(words []string, dir string) bool {
	unquote := strings.NewReplacer(`"`, "", `'`, "", `\`, "")
	isGit := words[0] == "git"
	for i, word := range words[1:] {
		if isGit && slices.Contains([]string{"-m", "-am", "--message"}, words[i]) {
			continue
		}
		if !isGit && !isSingleQuoted(word) && strings.ContainsAny(word, "$`{") {
			return true
		}
		value := unquote.Replace(word)
		if flag, isFlag := strings.CutPrefix(value, "-"); isFlag {
			if flag, value, _ = strings.Cut(strings.TrimPrefix(flag, "-"), "="); slices.Contains([]string{
				"exec", "toolexec", "vettool", "ldflags", "gccgoflags", "overlay", "config", "script-shell", "shell", "node-options", "userconfig", "prefix", "basetemp",
			}, flag) {
				return true
			}
		}
		_, inside := within(value, dir)
		if filepath.IsAbs(value) && !inside && value != "/dev/null" || strings.HasPrefix(value, "~") || slices.Contains(strings.Split(value, "/"), "..") {
			return true
		}
	}
	return false
}

func isSingleQuoted(word string) bool {
	return strings.Count(word, "'") == 2 && strings.HasPrefix(word, "'") && strings.HasSuffix(word, "'")
}

// commandPatterns returns one pattern for each command in a script, those inside $(…) too. A script whose parts
// could mean something else in another script (variables, loops, a change of folder) is one pattern as a whole.
func commandPatterns(script, dir string) []string {
	whole := []string{""}
	if script = strings.TrimSpace(script); script == "" || len(script) > maxParsed {
		return whole
	}
	if !strings.HasSuffix(script, anyArguments) {
		whole[0] = script
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return whole
	}
	var patterns []string
	separable := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			pattern, ok := statementPattern(node, script, dir)
			if separable = separable && ok; pattern != "" {
				patterns = append(patterns, pattern)
			}
		case *syntax.ParamExp, *syntax.ArithmExp, *syntax.ProcSubst:
			separable = false
		}
		return separable
	})
	if !separable || len(patterns) == 0 {
		return whole
	}
	return patterns
}

// statementPattern returns no pattern for a statement that only joins others, or that is harmless.
func statementPattern(statement *syntax.Stmt, script, dir string) (pattern string, separable bool) {
	if slices.ContainsFunc(statement.Redirs, touchesFile) {
		return "", false
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		// What is piped into a program that is not a plain filter may be code, as with `… | sh`.
		piped := command.Op == syntax.Pipe || command.Op == syntax.PipeAll
		return "", !piped || isFilter(command.Y)
	case *syntax.Subshell, *syntax.Block:
		return "", len(statement.Redirs) == 0
	case *syntax.CallExpr:
		if len(command.Assigns) > 0 || slices.ContainsFunc(statement.Redirs, feedsText) && !isFilter(statement) {
			return "", false
		}
		return callPattern(command, script, dir)
	}
	return "", false
}

func callPattern(call *syntax.CallExpr, script, dir string) (pattern string, separable bool) {
	words, computed := make([]string, len(call.Args)), false
	for i, word := range call.Args {
		words[i] = script[word.Pos().Offset():word.End().Offset()]
		computed = computed || strings.ContainsAny(words[i], "$`")
	}
	if count := routineWords(words); count > 0 && !strays(words, dir) {
		return strings.Join(words[:count], " ") + anyArguments, true
	}
	if words[0] == "cd" && len(words) == 2 {
		folder := strings.Trim(words[1], `"'`)
		relative, inside := within(folder, dir)
		return "", inside && relative == "." && !strings.ContainsAny(folder, "$`~*?[{\\\"'")
	}
	// Quoted or escaped, a program's name could be one of those that change the shell.
	changesShell := strings.ContainsAny(words[0], `"'\`) ||
		slices.Contains([]string{"cd", "pushd", "popd", "source", ".", "eval", "alias", "set", "builtin", "command"}, words[0])
	return strings.Join(words, " "), !computed && !changesShell
}

func isFilter(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && slices.Contains([]string{"cat", "head", "tail", "grep", "wc", "sort", "uniq"}, call.Args[0].Lit())
}

func feedsText(redirect *syntax.Redirect) bool {
	return redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc || redirect.Op == syntax.WordHdoc
}

func touchesFile(redirect *syntax.Redirect) bool {
	target := redirect.Word.Lit()
	joinsStreams := redirect.Op == syntax.DplOut && (target == "1" || target == "2")
	return !feedsText(redirect) && !joinsStreams && target != "/dev/null"
}
