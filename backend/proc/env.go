package proc

import (
	"runtime"
	"slices"
	"strings"
)

// Getenv reads a variable from a list of NAME=value pairs in which, as for a started program, the last one wins.
func Getenv(env []string, name string) string {
	for _, pair := range slices.Backward(env) {
		key, value, _ := strings.Cut(pair, "=")
		if key == name || (runtime.GOOS == "windows" && strings.EqualFold(key, name)) {
			return value
		}
	}
	return ""
}
