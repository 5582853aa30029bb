package locate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// knownPlaces are where installers put programs. A pattern may start with ~ or a $VARIABLE, and is left out when
// that is unset; a * stands for a version, of which the newest comes first.
func knownPlaces(goos string) []string {
	everywhere := []string{"~/.local/bin", "~/bin", "$BUN_INSTALL/bin", "~/.bun/bin", "$PNPM_HOME", "$VOLTA_HOME/bin", "~/.cargo/bin"}
	if goos == "windows" {
		return append(everywhere,
			"$APPDATA/npm", "$NPM_CONFIG_PREFIX", "$NVM_SYMLINK", "$ProgramFiles/nodejs", "$LOCALAPPDATA/pnpm",
			"$LOCALAPPDATA/Volta/bin", "$LOCALAPPDATA/mise/shims", "$APPDATA/fnm/node-versions/*/installation",
			"$SCOOP/shims", "~/scoop/shims", "$LOCALAPPDATA/Microsoft/WinGet/Links", "$ProgramData/chocolatey/bin")
	}
	places := append(everywhere,
		"$NPM_CONFIG_PREFIX/bin", "$npm_config_prefix/bin", "~/.npm-global/bin", "~/.npm-packages/bin", "~/.yarn/bin", "~/.volta/bin",
		"$NVM_DIR/versions/node/*/bin", "~/.nvm/versions/node/*/bin", "~/.config/nvm/versions/node/*/bin", "~/.local/share/nvm/*/bin",
		"$FNM_DIR/node-versions/*/installation/bin", "~/.fnm/node-versions/*/installation/bin",
		"~/.local/share/fnm/node-versions/*/installation/bin",
		"$ASDF_DATA_DIR/shims", "~/.asdf/shims", "$MISE_DATA_DIR/shims", "~/.local/share/mise/shims", "~/.nix-profile/bin")
	if goos == "darwin" {
		return append(places, "~/Library/pnpm", "~/Library/Application Support/fnm/node-versions/*/installation/bin",
			"/opt/homebrew/bin", "/usr/local/bin")
	}
	return append(places, "~/.local/share/pnpm", "~/.linuxbrew/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/local/bin", "/snap/bin")
}

// fileNames adds what Windows can run. npm also writes a shell script under the bare name there, which it cannot.
func fileNames(goos string, names []string) (files []string) {
	if goos != "windows" {
		return names
	}
	for _, name := range names {
		if slices.Contains([]string{".exe", ".cmd", ".bat"}, strings.ToLower(filepath.Ext(name))) {
			files = append(files, name)
		} else {
			files = append(files, name+".exe", name+".cmd", name+".bat")
		}
	}
	return files
}

// existing expands patterns into the paths that are there.
func (f *Finder) existing(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		root, rest, _ := strings.Cut(pattern, "/")
		switch root {
		case "":
			root = "/"
		case "~":
			root = f.Home()
		default:
			root = f.getenv(root[1:])
		}
		if !filepath.IsAbs(root) {
			continue
		}
		before, after, versioned := strings.Cut(rest, "*")
		found := []string{filepath.Join(root, before)}
		if versioned {
			found = newestFirst(found[0], after)
		}
		for _, path := range found {
			if _, err := os.Stat(path); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return unique(paths)
}

func newestFirst(parent, below string) (paths []string) {
	versions, _ := os.ReadDir(parent)
	slices.SortFunc(versions, func(a, b os.DirEntry) int { return compareVersions(versionIn(b.Name()), versionIn(a.Name())) })
	for _, version := range versions {
		paths = append(paths, filepath.Join(parent, version.Name(), below))
	}
	return paths
}
