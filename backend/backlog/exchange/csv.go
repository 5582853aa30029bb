package exchange

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/textfile"
)

const (
	// headerWithin is how many rows of titles and notes may come before the header.
	headerWithin = 30
	maxColumns   = 5000
)

// fieldNames gives, for each thing that a column can hold, the headings that mean it, squeezed. The best comes first.
func fieldNames() map[string][]string {
	return map[string][]string{
		"title":      {"title", "summary", "tasktitle", "issuetitle", "taskname", "subject", "name", "task", "ticket", "issue", "item"},
		"body":       {"description", "body", "details", "notes", "content"},
		"key":        {"issuekey", "key", "workitemkey", "identifier", "id", "ticketid", "taskid", "number", "#"},
		"alias":      {"issueid", "workitemid", "uuid"},
		"status":     {"status", "state", "stage", "column", "list"},
		"category":   {"statuscategory"},
		"resolution": {"resolution"},
		"priority":   {"priority"},
		"type":       {"issuetype", "type", "kind", "worktype"},
		"work":       {"work"},
		"labels":     {"labels", "label", "tags", "tag", "components"},
		"criteria":   {"acceptancecriteria", "criteria", "customfieldacceptancecriteria"},
		"parent":     {"parentkey", "parent", "parentissue", "parentid", "parenttask", "customfieldepiclink", "epiclink", "epic"},
		"blockedBy":  {"inwardissuelinkblocks", "blockedby", "dependson", "dependencies", "waitson"},
		"blocks":     {"outwardissuelinkblocks", "blocks", "blocking"},
		"comment":    {"comment", "comments"},
		"created":    {"created", "createdat", "createddate", "datecreated"},
		"updated":    {"updated", "updatedat", "updateddate", "lastupdated"},
		"started":    {"started"},
		"completed":  {"completed", "done"},
		"cancelled":  {"canceled", "cancelled"},
		"source":     {"downbeatid"},
	}
}

// table is a CSV file's header, understood.
type table struct {
	comma    rune
	headings []string
	// columns holds the positions of each field, best first; unused, those of no field.
	columns map[string][]int
	unused  []int
	// start is where the header begins, after skipped lines.
	start, skipped int
}

func newTable(headings []string) table {
	t := table{headings: headings, columns: map[string][]int{}}
	squeezed, used := make([]string, len(headings)), map[int]bool{}
	for i, heading := range headings {
		squeezed[i] = cmp.Or(squeeze(heading), strings.TrimSpace(heading))
	}
	for field, names := range fieldNames() {
		repeats := slices.Contains([]string{"labels", "parent", "blockedBy", "blocks", "comment", "alias"}, field)
		for _, name := range names {
			for i := range squeezed {
				if squeezed[i] == name && (repeats || t.columns[field] == nil) {
					t.columns[field], used[i] = append(t.columns[field], i), true
				}
			}
		}
	}
	for i := range headings {
		if !used[i] {
			t.unused = append(t.unused, i)
		}
	}
	return t
}

func (t table) has(heading string) bool {
	return slices.ContainsFunc(t.headings, func(other string) bool { return squeeze(other) == heading })
}

func csvReader(text string, comma rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = comma, -1, comma != '\t'
	return reader
}

// findHeader takes the line and the separator that give the most known columns, one of them a title.
func findHeader(text string) (best table, found bool) {
	start, skipped := 0, 0
	for line := range strings.Lines(text[:min(len(text), 1<<20)]) {
		for _, comma := range ",;\t|" {
			// Read from the whole text, because a quoted heading may span lines.
			headings, err := csvReader(text[start:min(len(text), start+1<<20)], comma).Read()
			if err != nil || len(headings) > maxColumns || strings.TrimSpace(line) == "" {
				continue
			}
			t := newTable(headings)
			if t.columns["title"] != nil && cmp.Or(len(t.columns)-len(best.columns), len(headings)-len(best.headings)) > 0 && (!found || start == best.start || len(t.columns) > len(best.columns)) {
				best, found = t, true
				best.comma, best.start, best.skipped = comma, start, skipped
			}
		}
		// Past a header this clear, lines are data, whatever they look like.
		if start, skipped = start+len(line), skipped+1; len(best.columns) >= 3 || skipped == headerWithin {
			break
		}
	}
	return best, found
}

func (b *Batch) readCSV(text string) error {
	text = textfile.UnixLines(text)
	t, found := findHeader(text)
	if !found {
		first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
		return fault.New(fault.Invalid, "%s, line 1: no column is named Title or Summary; the file begins %.80q. Add a header row that names one", b.name, first)
	}
	switch {
	case t.columns["source"] != nil:
		b.format = "Downbeat CSV"
	case t.has("issuekey") || t.has("workitemkey"):
		b.format = "Jira CSV"
	case t.has("team") && t.has("cyclenumber"):
		b.format = "Linear CSV"
	default:
		b.format = "CSV"
	}
	reader, titles := csvReader(text[t.start:], t.comma), map[string]int{}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return fault.New(fault.Invalid, `%s: a quotation mark is out of place or never closed. Put the cell in quotes, and write each " inside it twice`, b.at(t.skipped+broken.StartLine))
		} else if err != nil {
			return err
		}
		// Exports that were joined together repeat their header, and text pasted from a chat ends with a fence.
		all := strings.Join(cells, "")
		if strings.Trim(strings.TrimSpace(all), "`") == "" || slices.Equal(cells, t.headings) {
			continue
		}
		line, _ := reader.FieldPos(0)
		if isTotal(all) {
			b.notes.add(b.at(t.skipped+line), "A row of totals is not imported")
			continue
		}
		if err := b.readRow(row{table: &t, cells: cells, guarded: b.format == "Downbeat CSV" || b.format == "Linear CSV"}, t.skipped+line, titles); err != nil {
			return err
		}
	}
	if len(b.items) == 0 {
		return fault.New(fault.Invalid, "%s has a header and no tickets", b.name)
	}
	return nil
}

// isTotal recognises a row whose only word is "Total".
func isTotal(cells string) bool {
	return len(cells) < 200 && slices.Contains([]string{"total", "totals", "grandtotal"}, strings.Trim(squeeze(cells), "0123456789"))
}

type row struct {
	*table
	cells []string
	// guarded files put an apostrophe before text that a spreadsheet would run.
	guarded bool
}

func (r row) cell(i int) string {
	if i >= len(r.cells) {
		return ""
	}
	if rest, quoted := strings.CutPrefix(r.cells[i], "'"); r.guarded && quoted && needsGuard(rest) {
		return rest
	}
	return r.cells[i]
}

func (r row) all(field string) (values []string) {
	for _, i := range r.columns[field] {
		if value := strings.TrimSpace(r.cell(i)); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func (r row) one(field string) string { return cmp.Or(r.all(field)...) }

func (r row) list(field string) []string { return splitList(strings.Join(r.all(field), "\n")) }

// readRow counts titles in order to tell apart rows that have the same one and no id.
func (b *Batch) readRow(r row, line int, titles map[string]int) error {
	it := &item{where: b.at(line), ids: append([]string{r.one("key")}, r.all("alias")...), parent: r.one("parent")}
	if len(r.cells) > len(r.headings) && strings.TrimSpace(strings.Join(r.cells[len(r.headings):], "")) != "" {
		return fault.New(fault.Invalid, "%s: this row has %d cells and the header has %d. Put quotes around any cell that holds %q", it.where, len(r.cells), len(r.headings), r.comma)
	}
	if it.Title = r.one("title"); it.Title == "" {
		return fault.New(fault.Invalid, "%s: the column %q is empty. Give the row a title, or delete it", it.where, r.headings[r.columns["title"][0]])
	}
	it.Body, it.Labels, it.Criteria = r.one("body"), r.list("labels"), checklist(r.one("criteria"))
	it.blockedBy, it.blocks = r.list("blockedBy"), r.list("blocks")
	it.CreatedAt, it.UpdatedAt, it.Number = b.time(it, r.one("created")), b.time(it, r.one("updated")), numberIn(it.ids[0])
	it.setType(r.one("type"))
	b.setPriority(it, r.one("priority"))
	b.setStatus(it, r.one("status"), r.broadStatus())
	if it.Status == backlog.StatusDone && statusNamed(r.one("resolution")) == backlog.StatusCancelled {
		it.Status = backlog.StatusCancelled
	}
	for _, text := range r.all("comment") {
		it.Comments = append(it.Comments, b.csvComment(text))
	}
	for _, i := range r.unused {
		if strings.TrimSpace(r.cell(i)) != "" {
			b.notes.add("", "The column %.60q is not imported", cmp.Or(strings.TrimSpace(r.headings[i]), fmt.Sprintf("number %d", i+1)))
		}
	}

	switch key := strings.ToUpper(it.ids[0]); {
	case r.one("source") != "":
		it.Source, it.WorkType = r.one("source"), backlog.WorkType(r.one("work"))
	case key != "" && b.format == "Jira CSV":
		it.Source, it.Body = "jira:"+key, fromJiraMarkup(it.Body)
	case key != "" && b.format == "Linear CSV":
		it.Source = "linear:" + key
	case key != "":
		it.Source = localSource("csv", key, b.name, it.Title)
	default:
		title := plain(it.Title)
		titles[title]++
		it.Source = localSource("row", fmt.Sprint(titles[title]), title, title)
	}
	return b.add(it)
}

// broadStatus is what other columns say of a status that the team named itself.
func (r row) broadStatus() string {
	set := func(field string) bool {
		return !slices.Contains([]string{"", "no", "n", "false", "0"}, strings.ToLower(r.one(field)))
	}
	switch {
	case set("cancelled"):
		return "cancelled"
	case set("completed"):
		return "done"
	case set("started"):
		return "started"
	}
	return r.one("category")
}

// csvComment takes apart Jira's "date;author;text".
func (b *Batch) csvComment(text string) backlog.Comment {
	if parts := strings.SplitN(text, ";", 3); len(parts) == 3 && b.format == "Jira CSV" {
		if at, ok := parseTime(parts[0]); ok {
			return comment(parts[1], at, fromJiraMarkup(parts[2]))
		}
	}
	return comment("", time.Time{}, text)
}
