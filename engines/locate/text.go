package locate

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func versionIn(text string) string { return regexp.MustCompile(`\d+(\.\d+)+`).FindString(text) }

func compareVersions(a, b string) int {
	numbers := func(version string) (parts []int) {
		for part := range strings.SplitSeq(version, ".") {
			number, _ := strconv.Atoi(part)
			parts = append(parts, number)
		}
		return parts
	}
	return slices.Compare(numbers(a), numbers(b))
}

// TellingLine picks the line of a failed program's output that best names the cause.
func TellingLine(output string) string {
	output = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]").ReplaceAllString(output, "")
	named := regexp.MustCompile(`(?im)^\s*\w*error\b.*`).FindString(output)
	first, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
	line := []rune(strings.TrimSpace(cmp.Or(named, first, "it printed nothing")))
	return strings.TrimRight(string(line[:min(len(line), 300)]), ".")
}
