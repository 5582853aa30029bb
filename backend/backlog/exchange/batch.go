package exchange

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/ledger"
)

// Batch is what was read from another tracker, ready to preview or import.
type Batch struct {
	name, format string
	items        []*item
	notes        notes
	// boards is set by Downbeat's own export, which can span several.
	boards []string
}

// item is a ticket whose links still hold the other tracker's ids. Record.Number is the number it would like.
type item struct {
	backlog.Record
	// where names its file and line.
	where string
	// ids are what links may call it; the first is the one that people know.
	ids               []string
	parent            string
	blockedBy, blocks []string
	board             string
	// part is its project, in a source that holds several.
	part string
}

func (it *item) label() string {
	if len(it.ids) > 0 && it.ids[0] != "" {
		return it.ids[0]
	}
	return it.where
}

func (b *Batch) at(line int) string { return fmt.Sprintf("%s, line %d", b.name, line) }

func (b *Batch) add(it *item) error {
	if len(b.items) == MaxTickets {
		return fault.New(fault.Invalid, "%s has more than the %d tickets that one import can take. Split it", b.name, MaxTickets)
	}
	if err := it.Clean(); err != nil {
		return fault.New(fault.Invalid, "%s: %w", it.where, err)
	}
	if len(it.blockedBy)+len(it.blocks) > backlog.MaxBlockers {
		return fault.New(fault.Invalid, "%s: a ticket can have %d dependencies", it.where, backlog.MaxBlockers)
	}
	b.items = append(b.items, it)
	return nil
}

// localSource identifies a ticket whose id, if it has one, means something only within one file or folder.
// Another has the same id and is the same ticket if it shares that scope, or the title.
func localSource(kind, id, scope, title string) string {
	short := func(text string) string {
		return fmt.Sprintf("%.6x", sha256.Sum256([]byte(plain(text))))
	}
	return fmt.Sprintf("local|%s|%s|%s:%s", short(scope), short(title), kind, strings.ToLower(id))
}

// identities returns the keys under which a source matches another.
func identities(source string) []string {
	if parts := strings.SplitN(source, "|", 4); len(parts) == 4 && parts[0] == "local" {
		return []string{"scope " + parts[1] + parts[3], "title " + parts[2] + parts[3]}
	}
	return []string{source}
}

// ownSource identifies a ticket that was made in Downbeat.
func ownSource(source, key string, created time.Time) string {
	return cmp.Or(source, "downbeat:"+key+"@"+created.UTC().Format(time.RFC3339Nano))
}

// numberIn returns the 42 of ENG-42, or 0.
func numberIn(id string) int64 {
	const plausible = 10_000_000
	if at := strings.LastIndexAny(id, "-#"); at >= 0 {
		if number, err := strconv.ParseInt(id[at+1:], 10, 64); err == nil && number > 0 && number < plausible {
			return number
		}
	}
	return 0
}

func comment(author string, at time.Time, body string) backlog.Comment {
	return backlog.Comment{Author: ledger.Author{Kind: "person", Name: fmt.Sprintf("%.100s", cmp.Or(strings.TrimSpace(author), "Imported"))}, CreatedAt: at, Body: body}
}

// section adds a titled part to a body, unless it is empty.
func section(body, title, text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return body
	}
	return strings.TrimSpace(body + "\n\n## " + title + "\n\n" + text)
}

// Note reports one kind of thing that did not carry over as it was.
type Note struct {
	Text string `json:"text"`
	// Count is how many cases there are; Examples names the first few.
	Count    int      `json:"count"`
	Examples []string `json:"examples"`
}

type notes []Note

const maxNotes, maxExamples = 60, 5

func (n *notes) add(example, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	at := slices.IndexFunc(*n, func(note Note) bool { return note.Text == text })
	if at < 0 && len(*n) >= maxNotes && len(args) > 0 {
		n.add(example, "Further values had no match here")
		return
	}
	if at < 0 {
		at, *n = len(*n), append(*n, Note{Text: text, Examples: []string{}})
	}
	note := &(*n)[at]
	if note.Count++; len(note.Examples) < maxExamples && example != "" {
		note.Examples = append(slices.Clip(note.Examples), fmt.Sprintf("%.120s", example))
	}
}

// leftOut reports a field that has a value and no place in a ticket.
func (b *Batch) leftOut(it *item, field string, has bool) {
	if has {
		b.notes.add(it.label(), "%s is not imported", field)
	}
}
