package agent

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"downbeat/backend/turn"
)

// Outcome tells a command that failed from one that answered no. When in doubt it says failed.
func Outcome(command string, exitCode int, output string) turn.Outcome {
	if exitCode == 0 {
		return turn.OutcomeSuccess
	}
	statements := parseShell(command)
	if len(statements) == 0 {
		return turn.OutcomeFailed
	}
	last := statements[len(statements)-1]
	switch {
	case exitCode == 124 && programOf(last) == "timeout":
		return turn.OutcomeTimedOut
	case exitCode == 130:
		return turn.OutcomeInterrupted
	case exitCode != 1:
		return turn.OutcomeFailed
	}
	// A shell that could not enter a folder or open a file also exits with 1.
	if strings.Contains(strings.ToLower(output), "no such file or directory") || strings.Contains(output, "Permission denied") {
		return turn.OutcomeFailed
	}
	return meaningOfOne(last)
}

// meaningOfOne says what exit code 1 from a statement means.
func meaningOfOne(statement *syntax.Stmt) turn.Outcome {
	if statement.Negated {
		return turn.OutcomeConditionFalse
	}
	switch command := statement.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return turn.OutcomeConditionFalse
	case *syntax.Subshell:
		if len(command.Stmts) > 0 {
			return meaningOfOne(command.Stmts[len(command.Stmts)-1])
		}
	case *syntax.BinaryCmd:
		// After &&, the code may be either side's, unless one of them cannot plausibly fail.
		if command.Op != syntax.AndStmt || harmless(command.X) {
			return meaningOfOne(command.Y)
		}
		if left := meaningOfOne(command.X); harmless(command.Y) || meaningOfOne(command.Y) != turn.OutcomeFailed {
			return left
		}
	case *syntax.CallExpr:
		return meaningOfCall(words(command))
	}
	return turn.OutcomeFailed
}

func meaningOfCall(args []string) turn.Outcome {
	if len(args) == 0 {
		return turn.OutcomeFailed
	}
	has := func(word string) bool { return slices.Contains(args[1:], word) }
	switch program := path.Base(args[0]); program {
	case "grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "pgrep", "which":
		return turn.OutcomeNoMatch
	case "test", "[", "diff", "cmp":
		return turn.OutcomeConditionFalse
	case "command":
		if has("-v") {
			return turn.OutcomeNoMatch
		}
	case "git":
		if has("grep") || has("check-ignore") {
			return turn.OutcomeNoMatch
		}
		if has("--is-ancestor") || (has("diff") && (has("--quiet") || has("--exit-code"))) {
			return turn.OutcomeConditionFalse
		}
	}
	return turn.OutcomeFailed
}

func harmless(statement *syntax.Stmt) bool {
	if both, ok := statement.Cmd.(*syntax.BinaryCmd); ok {
		return harmless(both.X) && harmless(both.Y)
	}
	return slices.Contains([]string{"cd", "echo", "printf", "pwd", "true"}, programOf(statement))
}

func programOf(statement *syntax.Stmt) string {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

func words(call *syntax.CallExpr) (args []string) {
	for _, word := range call.Args {
		args = append(args, word.Lit())
	}
	return args
}

func parseShell(command string) []*syntax.Stmt {
	if len(command) > 64<<10 {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	return file.Stmts
}

// Unwrap returns the script of a command such as `/bin/bash -lc 'git status'`, and any other command as it is.
func Unwrap(command string) string {
	statements := parseShell(command)
	if len(statements) != 1 || len(statements[0].Redirs) > 0 || statements[0].Background {
		return command
	}
	call, ok := statements[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 3 || len(call.Assigns) > 0 {
		return command
	}
	// Only the system's own shells: ./bash could be anything.
	isShell := regexp.MustCompile(`^(/bin/|/usr/bin/|/usr/local/bin/|/opt/homebrew/bin/)?(ba|z)?sh -l?c$`)
	if !isShell.MatchString(call.Args[0].Lit() + " " + call.Args[1].Lit()) {
		return command
	}
	script, err := expand.Fields(&expand.Config{NoUnset: true}, call.Args[2])
	if err != nil || len(script) != 1 {
		return command
	}
	return script[0]
}
