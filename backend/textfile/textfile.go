// Package textfile reads and writes the text files that people also edit with other programs.
package textfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"downbeat/backend/fault"
)

// Read returns the text of a file of at most limit bytes.
func Read(path string, limit int64) (string, error) {
	// Checked before opening, which would block on a named pipe.
	if stat, err := os.Stat(path); err == nil && !stat.Mode().IsRegular() {
		return "", fault.New(fault.Invalid, "%s is not an ordinary file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return Decode(path, file, limit)
}

// Decode reads UTF-8, or UTF-16 with a byte order mark. name is for messages.
func Decode(name string, in io.Reader, limit int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(in, limit+1))
	if err != nil {
		return "", err
	}
	if int64(len(data)) > limit {
		if limit >= 1<<20 {
			return "", fault.New(fault.Invalid, "%s is over the limit of %d MB. Shorten or split it", name, limit>>20)
		}
		return "", fault.New(fault.Invalid, "%s is over the limit of %d kB. Shorten or split it", name, limit>>10)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return "", err
	}
	line := 1
	for text := range bytes.Lines(data) {
		if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
			return "", fault.New(fault.Invalid, "%s, line %d: this is not UTF-8 text. Save the file as UTF-8", name, line)
		}
		line++
	}
	return string(data), nil
}

// UnixLines turns Windows and old Mac line ends into newlines.
func UnixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Write replaces a file in one step, making its folder if needed, so that no reader or crash sees half of it.
func Write(path string, content []byte) error {
	return Stream(path, func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
}

// Stream is Write for content that is made as it is written.
func Stream(path string, write func(io.Writer) error) error {
	// A file that is a link into someone's dotfiles stays one.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if stat, err := os.Stat(path); err == nil && !stat.Mode().IsRegular() {
		return fault.New(fault.Invalid, "%s is not an ordinary file", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".saving-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	mode := os.FileMode(0o644)
	if stat, err := os.Stat(path); err == nil {
		mode = stat.Mode().Perm()
	}
	if err := cmp.Or(write(draft), draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// Inside refuses a path that a link leads out of root. A repository's links must not reach the person's other files.
func Inside(root, path string) error {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	for part := path; ; part = filepath.Dir(part) {
		target, err := filepath.EvalSymlinks(part)
		if errors.Is(err, fs.ErrNotExist) && part != filepath.Dir(part) {
			continue
		}
		if relative, _ := filepath.Rel(root, target); err == nil && !filepath.IsLocal(relative) {
			return fault.New(fault.Refused, "%s is a link that leads out of %s. Put a copy there instead", path, root)
		}
		return err
	}
}

// YAML decodes text that begins on the given line of a file, and names the file's line when it cannot.
func YAML(name, text string, firstLine int, into any, options ...yaml.DecodeOption) error {
	err := fault.Guard(func() error { return yaml.UnmarshalWithOptions([]byte(text), into, options...) })
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		return fault.New(fault.Invalid, "%s, line %d: %s", name, firstLine-1+located.GetToken().Position.Line, located.GetMessage())
	}
	if err != nil {
		return fault.New(fault.Invalid, "%s: %w", name, err)
	}
	return nil
}

// FrontMatter splits Markdown into the YAML between its opening pair of --- lines, which begins on firstLine, and the rest.
func FrontMatter(text string) (head string, firstLine int, body string, found bool) {
	lines := strings.Split(UnixLines(text), "\n")
	for i, line := range lines {
		switch line = strings.TrimRight(line, " \t"); {
		case firstLine == 0 && line == "---":
			firstLine = i + 2
		case firstLine == 0 && line != "":
			return "", 0, text, false
		case line == "---":
			return strings.Join(lines[firstLine-1:i], "\n"), firstLine, strings.Join(lines[i+1:], "\n"), true
		}
	}
	return "", 0, text, false
}

// List is a YAML list of text for which people may also write a single value.
type List []string

// UnmarshalYAML implements yaml.InterfaceUnmarshaler.
func (l *List) UnmarshalYAML(decode func(any) error) error {
	var one string
	if decode(&one) == nil {
		*l = List{one}
		return nil
	}
	return decode((*[]string)(l))
}
