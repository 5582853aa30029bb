package agent

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"downbeat/backend/turn"
)

// policy gives purposes and modes the same meaning for every agent: each is launched in the mode where it asks,
// and what needs no person is answered here.
type policy struct {
	setup   turn.Setup
	guarded []string
}

func (p policy) decide(request turn.Permission) (decision turn.Decision, decided bool) {
	looks := request.Action == turn.ActionRead || request.Action == turn.ActionSearch
	allow := turn.Decision{Allow: true}
	switch {
	case request.Action == turn.ActionApp:
		return allow, true
	case p.setup.Purpose.ReadOnly() && !looks && request.Action != turn.ActionFetch:
		return turn.Decision{Reason: "This turn is read-only: you may read files and use Downbeat's tools, but not edit or run commands."}, true
	case p.setup.Mode == turn.ModeBypass:
		return allow, true
	case len(request.Paths) == 0:
	case looks:
		return allow, all(request.Paths, p.readable)
	case request.Action == turn.ActionEdit && p.setup.Mode == turn.ModeAcceptEdits:
		return allow, all(request.Paths, p.editable)
	}
	return turn.Decision{}, false
}

func (p policy) readable(file string) bool {
	return slices.ContainsFunc(append([]string{p.setup.Dir}, p.setup.ReadDirs...), func(dir string) bool {
		_, inside := below(dir, file)
		return inside
	})
}

func (p policy) editable(file string) bool {
	relative, inside := below(p.setup.Dir, file)
	parts := strings.Split(strings.ToLower(filepath.ToSlash(relative)), "/")
	return inside && !slices.Contains(parts, ".git") && parts[0] != ".downbeat" &&
		!slices.ContainsFunc(p.guarded, func(pattern string) bool {
			top, _, _ := strings.Cut(pattern, "/")
			matched, _ := path.Match(top, parts[0])
			return matched
		})
}

func all(files []string, ok func(string) bool) bool {
	return !slices.ContainsFunc(files, func(file string) bool { return !ok(file) })
}

// below follows links, so that one inside dir does not open up what it points to.
func below(dir, file string) (relative string, inside bool) {
	if !filepath.IsAbs(file) || file != filepath.Clean(file) {
		return "", false
	}
	relative, err := filepath.Rel(resolve(dir), resolve(file))
	return relative, err == nil && filepath.IsLocal(relative)
}

// resolve follows the links of a path whose last parts may not exist yet. A dangling link gives "".
func resolve(file string) string {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	if _, err := os.Lstat(file); err == nil || filepath.Dir(file) == file {
		return ""
	}
	if parent := resolve(filepath.Dir(file)); parent != "" {
		return filepath.Join(parent, filepath.Base(file))
	}
	return ""
}

// Paths makes an agent's paths absolute, leaving out empty ones. A path whose meaning depends on the agent
// (one with .., or a leading ~ or @) is kept as written, and so is never allowed unasked.
func (s *Session) Paths(files ...string) (paths []string) {
	for _, file := range files {
		switch {
		case file == "":
		case strings.ContainsAny(file[:1], "~@") || strings.Contains(file, "://"):
			paths = append(paths, file)
		case slices.Contains(strings.Split(filepath.ToSlash(file), "/"), ".."):
			if !filepath.IsAbs(file) {
				file = s.Setup.Dir + string(filepath.Separator) + file
			}
			paths = append(paths, file)
		case filepath.IsAbs(file):
			paths = append(paths, filepath.Clean(file))
		default:
			paths = append(paths, filepath.Join(s.Setup.Dir, file))
		}
	}
	return paths
}
