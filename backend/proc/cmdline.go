package proc

import (
	"slices"
	"strings"
)

// cmdLine returns the raw Windows command line for what cmd.exe runs, whose quoting differs from that of
// other programs: a script from Shell, or a batch file such as npm's shims.
func cmdLine(path string, args []string) (line string, needed bool) {
	const prefix = `cmd.exe /d /s /c `
	lower := strings.ToLower(path)
	if strings.HasSuffix(lower, "cmd.exe") && len(args) == 4 && slices.Equal(args[:3], []string{"/d", "/s", "/c"}) {
		return prefix + `"` + args[3] + `"`, true
	}
	if !strings.HasSuffix(lower, ".cmd") && !strings.HasSuffix(lower, ".bat") {
		return "", false
	}
	words := []string{`"` + path + `"`}
	for _, arg := range args {
		words = append(words, batchWord(arg))
	}
	return prefix + `"` + strings.Join(words, " ") + `"`, true
}

// batchWord keeps an argument inside quotes throughout, so that it survives both cmd.exe and the shim's own %*.
func batchWord(arg string) string {
	var word strings.Builder
	word.WriteByte('"')
	backslashes := 0
	for _, r := range arg {
		switch r {
		case '"':
			word.WriteString(strings.Repeat(`\`, backslashes) + `""`)
		case '%':
			word.WriteString(`%%cd:~,%`) // an empty expansion after the sign, so that it names no variable
		case '\r', '\n':
			word.WriteByte(' ') // cmd.exe would drop the rest of the line
		default:
			word.WriteRune(r)
		}
		if backslashes++; r != '\\' {
			backslashes = 0
		}
	}
	return word.String() + strings.Repeat(`\`, backslashes) + `"`
}
