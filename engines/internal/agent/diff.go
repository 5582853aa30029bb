package agent

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// maxDiffed keeps a huge file from being read to show a small edit.
const maxDiffed = 1 << 20

// Replacement is one part of an edit.
type Replacement struct {
	Old, New string
	All      bool
}

// Diff is a unified diff between two versions of a file.
func (s *Session) Diff(file, before, after string) string {
	name := file
	if relative, err := filepath.Rel(s.Setup.Dir, file); err == nil && filepath.IsLocal(relative) {
		name = filepath.ToSlash(relative)
	}
	return udiff.Unified("a/"+name, "b/"+name, before, after)
}

// WriteDiff shows what writing content would do to a file.
func (s *Session) WriteDiff(file, content string) string { return s.Diff(file, current(file), content) }

// EditDiff shows replacements in their place in the file or, where they do not apply to it, on their own.
func (s *Session) EditDiff(file string, replacements ...Replacement) string {
	before := current(file)
	after, applies := before, true
	var olds, news strings.Builder
	for _, r := range replacements {
		applies = applies && r.Old != "" && strings.Contains(after, r.Old)
		olds.WriteString(r.Old + "\n")
		news.WriteString(r.New + "\n")
		if applies && r.All {
			after = strings.ReplaceAll(after, r.Old, r.New)
		} else if applies {
			after = strings.Replace(after, r.Old, r.New, 1)
		}
	}
	if !applies {
		before, after = olds.String(), news.String()
	}
	return s.Diff(file, before, after)
}

func current(file string) string {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if info.Size() > maxDiffed {
		return "(the present content, too large to show)\n"
	}
	text, _ := os.ReadFile(file)
	return string(text)
}
