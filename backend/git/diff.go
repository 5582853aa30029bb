package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// MaxLineBytes is where a line of a diff is cut.
const MaxLineBytes = 4 << 10

// Range is two commits or trees to compare.
type Range struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Change is what happened to one file.
type Change struct {
	Path string `json:"path"`
	// OldPath is set for a rename.
	OldPath string `json:"oldPath,omitempty"`
	Status  string `json:"status" ts_type:"'added'|'modified'|'deleted'|'renamed'"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Binary  bool   `json:"binary"`
	// Mode is the file's new mode, such as 100755, when that changed or is not that of an ordinary file.
	Mode string `json:"mode,omitempty"`
}

// Line is one line of a diff. Old and New are its numbers in each version, or 0 where it is absent.
type Line struct {
	Kind string `json:"kind" ts_type:"'hunk'|'context'|'added'|'deleted'|'note'"`
	Old  int    `json:"old,omitempty"`
	New  int    `json:"new,omitempty"`
	Text string `json:"text"`
	// Cut marks a line longer than MaxLineBytes.
	Cut bool `json:"cut,omitempty"`
}

func (r Range) args(options ...string) []string {
	return append(append([]string{"diff-tree", "-r", "--find-renames"}, options...), "--end-of-options", r.From, r.To)
}

// Changes lists the files that differ, with their line counts.
func (r Repo) Changes(ctx context.Context, span Range) ([]Change, error) {
	records, err := r.records(ctx, span.args("-z", "--raw", "--numstat")...)
	if err != nil {
		return nil, err
	}
	// First comes ":oldmode newmode oldid newid status", then its one or two paths, for each file.
	var changes []Change
	for len(records) > 1 && strings.HasPrefix(records[0], ":") {
		fields := strings.Fields(records[0][1:])
		change := Change{Path: records[1], Status: "modified"}
		records = records[2:]
		switch fields[4][0] {
		case 'A':
			change.Status, fields[0] = "added", "100644"
		case 'D':
			change.Status, fields[0] = "deleted", fields[1]
		case 'R':
			change.Status, change.OldPath, change.Path, records = "renamed", change.Path, records[0], records[1:]
		}
		if fields[0] != fields[1] {
			change.Mode = fields[1]
		}
		changes = append(changes, change)
	}
	// Then, in the same order, "added<tab>deleted<tab>path"; a rename's two paths follow as records.
	for i := range changes {
		counts := strings.SplitN(records[0], "\t", 3)
		changes[i].Binary = counts[0] == "-"
		changes[i].Added, _ = strconv.Atoi(counts[0])
		changes[i].Deleted, _ = strconv.Atoi(counts[1])
		if records = records[1:]; changes[i].OldPath != "" {
			records = records[2:]
		}
	}
	return changes, nil
}

// Generated returns, for those of paths that .gitattributes speaks of, whether it marks them as generated.
func (r Repo) Generated(ctx context.Context, paths []string) (map[string]bool, error) {
	marked := map[string]bool{}
	if len(paths) == 0 {
		return marked, nil
	}
	out, err := r.feed(ctx, joinRecords(paths), "check-attr", "-z", "--stdin", "linguist-generated")
	for records := splitRecords(out); len(records) >= 3; records = records[3:] {
		if value := records[2]; value != "unspecified" {
			marked[records[0]] = value == "set" || value == "true"
		}
	}
	return marked, err
}

// WritePatch writes the whole diff in the form that `git apply` takes.
func (r Repo) WritePatch(ctx context.Context, span Range, out io.Writer) error {
	return r.stream(ctx, "", out, span.args("--patch", "--binary")...)
}

// Lines returns up to limit lines of one file's diff, starting at offset, and whether more follow.
// Git is stopped as soon as the page is full.
func (r Repo) Lines(ctx context.Context, span Range, file Change, offset, limit int) (lines []Line, more bool, err error) {
	args := append(span.args("--patch"), "--")
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	for _, path := range []string{file.Path, file.OldPath} {
		if path != "" {
			// The exclusion matters when a folder has taken the place of a file.
			args = append(args, literal(path), ":(exclude)"+escape.Replace(path)+"/?*")
		}
	}
	ctx, stop := context.WithCancel(ctx)
	patch, out := io.Pipe()
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		out.CloseWithError(r.stream(ctx, "", out, args...))
	}()
	defer func() {
		stop()
		_ = patch.Close()
		<-finished
	}()

	reader := patchReader{in: bufio.NewReaderSize(patch, MaxLineBytes)}
	lines = []Line{}
	for index := 0; ; index++ {
		line, err := reader.next()
		switch {
		case errors.Is(err, io.EOF):
			return lines, false, nil
		case err != nil:
			return nil, false, err
		case len(lines) == limit:
			return lines, true, nil
		case index >= offset:
			lines = append(lines, line)
		}
	}
}

// patchReader turns a patch into numbered lines, dropping the file headers.
type patchReader struct {
	in       *bufio.Reader
	inHunk   bool
	old, new int
}

func (p *patchReader) next() (Line, error) {
	for {
		text, cut, err := p.readLine()
		if err != nil {
			return Line{}, err
		}
		if strings.HasPrefix(text, "@@ -") {
			_, after, _ := strings.Cut(text, " +")
			_, _ = fmt.Sscanf(text, "@@ -%d", &p.old)
			_, _ = fmt.Sscanf(after, "%d", &p.new)
			p.inHunk = true
			return Line{Kind: "hunk", Text: text}, nil
		}
		if p.inHunk = p.inHunk && !strings.HasPrefix(text, "diff "); !p.inHunk {
			continue
		}
		if text == "" { // diff.suppressBlankEmpty
			text = " "
		}
		line := Line{Text: text[1:], Cut: cut}
		switch text[0] {
		case '+':
			line.Kind, line.New = "added", p.new
			p.new++
		case '-':
			line.Kind, line.Old = "deleted", p.old
			p.old++
		case '\\':
			line.Kind, line.Text = "note", strings.TrimSpace(line.Text)
		default:
			line.Kind, line.Old, line.New = "context", p.old, p.new
			p.old++
			p.new++
		}
		return line, nil
	}
}

func (p *patchReader) readLine() (text string, cut bool, err error) {
	start, cut, err := p.in.ReadLine()
	text = strings.ToValidUTF8(string(start), "\uFFFD")
	for rest := cut; rest && err == nil; {
		_, rest, err = p.in.ReadLine()
	}
	return text, cut, err
}
