package exchange

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"gorm.io/gorm"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/ledger"
	"downbeat/backend/textfile"
)

// ownVersion numbers the layout of the JSON export.
const ownVersion = 1

// ownTicket is a ticket in the JSON export. Links hold keys.
type ownTicket struct {
	Key   string `json:"key"`
	Board string `json:"board"`
	backlog.Record
	Parent    string       `json:"parent,omitempty"`
	BlockedBy []string     `json:"blockedBy,omitempty"`
	Comments  []ownComment `json:"comments,omitempty"`
}

type ownComment struct {
	Author    ledger.Author `json:"author"`
	CreatedAt time.Time     `json:"createdAt"`
	Body      string        `json:"body"`
}

// Export writes a project as "json", which imports back whole, or as "csv", which leaves out comments and the trash.
// It returns the number of tickets written.
func (x *Exchange) Export(ctx context.Context, projectID int64, format string, to io.Writer) (count int, err error) {
	project, err := x.Backlog.Project(ctx, projectID)
	if err != nil {
		return 0, err
	}
	out := bufio.NewWriter(to)
	var write func(ownTicket) error
	var ending string
	switch format {
	case "json":
		write, ending = beginJSON(out, project), "\n]}\n"
	case "csv":
		write = beginCSV(out)
	default:
		return 0, fault.New(fault.Invalid, "%q is not a format to export. Use json or csv", format)
	}
	boards := map[int64]string{}
	for _, board := range project.Boards {
		boards[board.ID] = board.Name
	}
	err = x.Store.View(ctx, func(db *gorm.DB) error {
		return backlog.Dump(ctx, db, projectID, func(record backlog.Record) error {
			if record.Trashed && format == "csv" {
				return nil
			}
			count++
			// Only a ticket in the trash can be on a board that was removed.
			return write(toOwn(project, cmp.Or(boards[record.BoardID], project.Boards[0].Name), record))
		})
	})
	if err != nil {
		return 0, err
	}
	_, _ = out.WriteString(ending)
	return count, out.Flush()
}

// ExportFile is Export to a file, which is replaced only once the export is whole.
func (x *Exchange) ExportFile(ctx context.Context, projectID int64, format, path string) (count int, err error) {
	err = textfile.Stream(path, func(out io.Writer) error {
		if format == "csv" {
			// Without this mark, Excel reads the file in the machine's own code page.
			if _, err := io.WriteString(out, "\ufeff"); err != nil {
				return err
			}
		}
		count, err = x.Export(ctx, projectID, format, out)
		return err
	})
	return count, err
}

func toOwn(project backlog.Project, board string, record backlog.Record) ownTicket {
	ticket := ownTicket{Key: project.Key(record.Number), Board: board, Record: record}
	ticket.Source = ownSource(record.Source, ticket.Key, record.CreatedAt)
	if record.Parent != 0 {
		ticket.Parent = project.Key(record.Parent)
	}
	for _, number := range record.BlockedBy {
		ticket.BlockedBy = append(ticket.BlockedBy, project.Key(number))
	}
	for _, comment := range record.Comments {
		ticket.Comments = append(ticket.Comments, ownComment{comment.Author, comment.CreatedAt.UTC(), comment.Body})
	}
	return ticket
}

// beginJSON puts each ticket on a line of its own, so that exports diff well. The writer keeps any error for Flush.
func beginJSON(out *bufio.Writer, project backlog.Project) func(ownTicket) error {
	var boards []string
	for _, board := range project.Boards {
		boards = append(boards, board.Name)
	}
	about, _ := json.Marshal(map[string]any{"name": project.Name, "prefix": project.Prefix, "boards": boards})
	fmt.Fprintf(out, `{"downbeat":%d,"project":%s,"tickets":[`, ownVersion, about)
	separator := "\n"
	return func(ticket ownTicket) error {
		line, err := json.Marshal(ticket)
		if err == nil {
			_, err = fmt.Fprintf(out, "%s%s", separator, line)
		}
		separator = ",\n"
		return err
	}
}

func beginCSV(out *bufio.Writer) func(ownTicket) error {
	// Every cell is quoted, so that a spreadsheet set to split at semicolons cannot find a formula inside one.
	writeRow := func(cells ...string) error {
		for i, cell := range cells {
			if needsGuard(cell) {
				cell = "'" + cell
			}
			cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		_, err := out.WriteString(strings.Join(cells, ",") + "\r\n")
		return err
	}
	_ = writeRow("Key", "Title", "Status", "Priority", "Kind", "Work", "Board", "Labels", "Parent", "Blocked by", "Description", "Acceptance criteria", "Created", "Updated", "Downbeat ID")
	return func(t ownTicket) error {
		return writeRow(t.Key, t.Title, string(t.Status), string(t.Priority), string(t.Kind), string(t.WorkType), t.Board, strings.Join(t.Labels, ", "),
			t.Parent, strings.Join(t.BlockedBy, ", "), t.Body, backlog.Checklist(t.Criteria), t.CreatedAt.Format(time.RFC3339), t.UpdatedAt.Format(time.RFC3339), t.Source)
	}
}

// needsGuard reports whether a spreadsheet could take a cell for a formula. Text that already looks guarded counts
// too, so that removing the guard gives back exactly what was there.
func needsGuard(cell string) bool {
	cell = strings.TrimLeft(cell, "'")
	visible := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return strings.IndexAny(cell, "\t\r") == 0 || strings.IndexAny(visible, "=+-@＝＋－＠") == 0
}

func (b *Batch) readOwn(text string) error {
	b.format = "Downbeat JSON"
	f := b.openJSON(text)
	if err := f.expect('{'); err != nil {
		return err
	}
	var version int
	var project struct{ Boards []string }
	for f.More() {
		key, err := f.Token()
		switch err = f.explain(err); {
		case err != nil:
		case key == "downbeat":
			if _, err = f.next(&version); err == nil && version > ownVersion {
				err = fault.New(fault.Invalid, "%s was written by a newer Downbeat. Update this one to import it", b.name)
			}
		case key == "project":
			_, err = f.next(&project)
		case key == "tickets":
			err = f.each(func() error { return b.readOwnTicket(f) })
		default:
			_, err = f.next(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if err := f.expect('}'); err != nil || !f.ended() {
		return cmp.Or(err, fault.New(fault.Invalid, "%s: there is more after the end of the export. Import one export at a time", f.where()))
	}
	if b.boards = project.Boards; version == 0 {
		return fault.New(fault.Invalid, `%s, line 1: this JSON has no "downbeat" version, so it is not from `+"`downbeat export`", b.name)
	}
	return nil
}

func (b *Batch) readOwnTicket(f *jsonFile) error {
	var ticket ownTicket
	where, err := f.next(&ticket)
	if err != nil {
		return err
	}
	it := &item{Record: ticket.Record, where: where, ids: []string{ticket.Key}, parent: ticket.Parent, blockedBy: ticket.BlockedBy, board: ticket.Board}
	if _, it.Number, _ = backlog.SplitKey(ticket.Key); it.Number <= 0 {
		return fault.New(fault.Invalid, "%s: %.40q is not a key such as SHOP-42", where, ticket.Key)
	}
	it.Source = ownSource(it.Source, ticket.Key, it.CreatedAt)
	for _, said := range ticket.Comments {
		kept := comment(said.Author.Name, said.CreatedAt, said.Body)
		kept.Author.Kind = cmp.Or(said.Author.Kind, kept.Author.Kind)
		it.Comments = append(it.Comments, kept)
	}
	return b.add(it)
}
