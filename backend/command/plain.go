package command

import "regexp"

// Plain removes the colours and cursor movements from what a command printed.
func Plain(output string) string {
	return regexp.MustCompile(`\x1b(\[[0-9;?]*[A-Za-z]|c)|\r`).ReplaceAllString(output, "")
}
