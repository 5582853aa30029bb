// Package code lets a model with no tools of its own read the project's repositories, so that its plans fit the code.
package code

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"downbeat/backend/turn"
)

const (
	maxFile     = 8 << 20
	maxRead     = 48 << 10
	maxListed   = 500
	maxMatches  = 100
	maxSearched = 50_000
)

// Reader reaches a session's folders and nothing else.
type Reader struct {
	// dirs starts with the working directory, which may be "".
	dirs []string
}

// NewReader does no I/O.
func NewReader(setup turn.Setup) Reader {
	return Reader{append([]string{setup.Dir}, setup.ReadDirs...)}
}

// Tools describes the reader to a model.
func (c Reader) Tools() []turn.Tool {
	if strings.Join(c.dirs, "") == "" {
		return nil
	}
	tool := func(name, description, properties, required string) turn.Tool {
		const pathField = `"path":{"type":"string","description":"Absolute, or relative to the working directory"}`
		return turn.Tool{Name: name, Description: description, Schema: fmt.Appendf(nil,
			`{"type":"object","properties":{%s%s},"required":[%s]}`, pathField, properties, required)}
	}
	return []turn.Tool{
		tool("list_code", "Lists one folder of a repository.", "", ""),
		tool("read_code", "Reads a text file of a repository, with line numbers. A long one comes in parts.",
			`,"line":{"type":"integer","description":"The first line to read"}`, `"path"`),
		tool("search_code", "Finds the lines under a folder that match a regular expression, ignoring case. Skips hidden and dependency folders.",
			`,"pattern":{"type":"string"}`, `"pattern"`),
	}
}

// Action classes a tool that may be one of these, or else is one of Downbeat's.
func Action(name string) (action turn.Action, ours bool) {
	switch name {
	case "list_code", "read_code":
		return turn.ActionRead, true
	case "search_code":
		return turn.ActionSearch, true
	}
	return turn.ActionApp, false
}

// Call runs one of the tools.
func (c Reader) Call(ctx context.Context, name string, rawArgs json.RawMessage) ([]byte, error) {
	var args struct {
		Path, Pattern string
		Line          int
	}
	if err := json.Unmarshal(rawArgs, &args); err != nil {
		return nil, err
	}
	root, file, err := c.open(args.Path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	switch name {
	case "list_code":
		return list(root.FS(), file)
	case "read_code":
		return read(root.FS(), file, args.Line)
	}
	return search(ctx, root.FS(), file, args.Pattern)
}

// open returns the folder that holds a path. os.Root keeps links from leading out of it.
func (c Reader) open(file string) (*os.Root, string, error) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(cmp.Or(c.dirs...), file)
	}
	for _, dir := range c.dirs {
		if relative, err := filepath.Rel(dir, file); dir != "" && err == nil && filepath.IsLocal(relative) {
			root, err := os.OpenRoot(dir)
			return root, filepath.ToSlash(relative), err
		}
	}
	return nil, "", fmt.Errorf("%s is outside the folders that you may read: %s", file, strings.Trim(strings.Join(c.dirs, ", "), ", "))
}

func list(files fs.FS, dir string) (out []byte, err error) {
	entries, err := fs.ReadDir(files, dir)
	for i, entry := range entries {
		if i == maxListed {
			return fmt.Appendf(out, "[%d more]", len(entries)-i), nil
		}
		out = append(out, entry.Name()...)
		if entry.IsDir() {
			out = append(out, '/')
		}
		out = append(out, '\n')
	}
	return out, err
}

// lines refuses the files that by convention hold secrets, which would otherwise go to the provider unasked.
func lines(files fs.FS, name string) (*bufio.Scanner, error) {
	base := strings.ToLower(path.Base(name))
	if base == ".env" || (strings.HasPrefix(base, ".env.") && base != ".env.example") || slices.Contains(strings.Split(name, "/"), ".git") {
		return nil, errors.New("this file may hold secrets, so it cannot be read")
	}
	info, err := fs.Stat(files, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFile {
		return nil, errors.New("this is not a file of at most 8 MB")
	}
	text, err := fs.ReadFile(files, name)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("this is not a text file")
	}
	scanner := bufio.NewScanner(bytes.NewReader(text))
	scanner.Buffer(nil, maxFile+1)
	return scanner, err
}

func shortened(line []byte, limit int) []byte {
	if len(line) <= limit {
		return line
	}
	return append(bytes.ToValidUTF8(line[:limit], nil), "…"...)
}

func read(files fs.FS, name string, from int) (out []byte, err error) {
	text, err := lines(files, name)
	for number := 1; err == nil && text.Scan(); number++ {
		if len(out) > maxRead {
			return fmt.Appendf(out, "[Read on from line %d.]", number), nil
		}
		if number >= from {
			out = fmt.Appendf(out, "%d\t%s\n", number, shortened(text.Bytes(), 2000))
		}
	}
	return out, err
}

func search(ctx context.Context, files fs.FS, dir, pattern string) (out []byte, err error) {
	matcher, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return nil, err
	}
	matches, searched := 0, 0
	err = fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil || (err != nil && name == dir):
			return cmp.Or(ctx.Err(), err)
		case entry.IsDir() && name != dir && (entry.Name()[0] == '.' || slices.Contains([]string{"node_modules", "vendor", "target", "dist"}, entry.Name())):
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		}
		text, unreadable := lines(files, name)
		for number := 1; unreadable == nil && matches < maxMatches && text.Scan(); number++ {
			if matcher.Match(text.Bytes()) {
				matches++
				out = fmt.Appendf(out, "%s:%d: %s\n", name, number, shortened(text.Bytes(), 300))
			}
		}
		if searched++; matches == maxMatches || searched == maxSearched {
			out = append(out, "[Stopped here. Search a smaller folder, or for something rarer.]"...)
			return fs.SkipAll
		}
		return nil
	})
	return out, err
}
