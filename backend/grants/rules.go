package grants

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"downbeat/backend/turn"
)

// Rule is one thing that a grant can allow. Its pattern is shown to the person, and is matched only by being equal.
type Rule struct {
	Action  turn.Action `json:"action" ts_type:"string"`
	Pattern string      `json:"pattern"`
}

// OrdinaryFiles is the pattern for edits inside the working directory.
const OrdinaryFiles = "files in the working folder"

// RulesFor returns the rules that together allow a request made in dir, or none if it must be decided each time.
func RulesFor(request turn.Permission, dir string) (rules []Rule) {
	var patterns []string
	switch request.Action {
	case turn.ActionPlan:
	case turn.ActionCommand:
		patterns = commandPatterns(request.Command, dir)
	case turn.ActionEdit, turn.ActionRead, turn.ActionSearch:
		for _, path := range request.Paths {
			patterns = append(patterns, pathPattern(path, dir))
		}
	case turn.ActionFetch:
		if address, err := url.Parse(request.URL); err == nil && address.Host != "" {
			patterns = []string{address.Scheme + "://" + address.Host}
		} else if request.URL == "" {
			patterns = []string{request.Tool}
		}
	default:
		patterns = []string{request.Tool}
	}
	for _, pattern := range patterns {
		if pattern == "" {
			return nil
		}
		if rule := (Rule{request.Action, pattern}); !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// pathPattern singles out dot-files: they hold git's and the agents' own settings, through which an edit can run commands.
func pathPattern(path, dir string) string {
	relative, inside := within(path, dir)
	switch {
	case !inside:
		return resolved(path)
	case strings.Contains("/"+filepath.ToSlash(relative), "/."):
		return "./" + filepath.ToSlash(relative)
	}
	return OrdinaryFiles
}

func within(path, dir string) (relative string, inside bool) {
	relative, err := filepath.Rel(resolved(dir), resolved(path))
	return relative, err == nil && filepath.IsAbs(dir) && filepath.IsLocal(relative)
}

// resolved follows the links in as much of path as exists. It returns "" when it cannot tell where the path leads.
func resolved(path string) string {
	if !filepath.IsAbs(path) || slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") {
		return ""
	}
	for existing, rest := filepath.Clean(path), ""; ; {
		if _, err := os.Lstat(existing); err == nil {
			target, err := filepath.EvalSymlinks(existing)
			if err != nil {
				return ""
			}
			return filepath.Join(target, rest)
		}
		if filepath.Dir(existing) == existing {
			return ""
		}
		existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
	}
}
