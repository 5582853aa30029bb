package backlog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"downbeat/backend/fulltext"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
)

const bulkPage = 2000

// Record is all that is kept of a ticket when it leaves or enters a project. Links hold ticket numbers, and include
// those to tickets in the trash.
type Record struct {
	Number    int64       `json:"-"`
	BoardID   int64       `json:"-"`
	Title     string      `json:"title"`
	Body      string      `json:"body,omitempty"`
	Criteria  []Criterion `json:"criteria,omitempty"`
	Status    Status      `json:"status"`
	Priority  Priority    `json:"priority"`
	Kind      Kind        `json:"kind"`
	WorkType  WorkType    `json:"workType"`
	Labels    []string    `json:"labels,omitempty"`
	Locked    bool        `json:"locked,omitempty"`
	Trashed   bool        `json:"trashed,omitempty"`
	Position  float64     `json:"position"`
	CreatedAt time.Time   `json:"createdAt"`
	UpdatedAt time.Time   `json:"updatedAt"`
	Source    string      `json:"source"`
	Parent    int64       `json:"-"`
	BlockedBy []int64     `json:"-"`
	Comments  []Comment   `json:"-"`
}

func (record *Record) row() row {
	return row{
		Number: record.Number, BoardID: record.BoardID, Title: record.Title, Body: record.Body, Criteria: record.Criteria, Labels: record.Labels,
		Status: cmp.Or(record.Status, StatusTodo), Priority: cmp.Or(record.Priority, PriorityNone), Kind: cmp.Or(record.Kind, KindTicket),
		WorkType: cmp.Or(record.WorkType, WorkGeneral), Locked: record.Locked, Live: !record.Trashed, Position: record.Position, Source: record.Source, Version: 1,
	}
}

// Clean tidies a record as any ticket is, or says why it cannot be one.
func (record *Record) Clean() error {
	r := record.row()
	err := r.clean()
	record.Title, record.Body, record.Criteria, record.Labels = r.Title, r.Body, r.Criteria, r.Labels
	record.Status, record.Priority, record.Kind = r.Status, r.Priority, r.Kind
	if record.WorkType != "" {
		record.WorkType = r.WorkType
	}
	record.Comments = slices.DeleteFunc(record.Comments, func(comment Comment) bool { return strings.TrimSpace(comment.Body) == "" })
	for i := 0; i < len(record.Comments) && err == nil; i++ {
		record.Comments[i].Body, err = cleanBody("a comment", record.Comments[i].Body)
	}
	return err
}

// Dump calls fn with every ticket of a project in key order, those in the trash included, a page at a time.
func Dump(ctx context.Context, db *gorm.DB, projectID int64, fn func(Record) error) error {
	const inPage = " WHERE t.project_id = ? AND t.number > ? AND t.number <= ? "
	for after := int64(0); ctx.Err() == nil; {
		var rows []row
		if err := db.Raw("SELECT * FROM tickets WHERE project_id = ? AND number > ? ORDER BY number LIMIT ?", projectID, after, bulkPage).Scan(&rows).Error; err != nil || len(rows) == 0 {
			return err
		}
		records := make(map[int64]*Record, len(rows))
		for _, r := range rows {
			records[r.ID] = &Record{
				Number: r.Number, BoardID: r.BoardID, Title: r.Title, Body: r.Body, Criteria: r.Criteria, Labels: r.Labels,
				Status: r.Status, Priority: r.Priority, Kind: r.Kind, WorkType: r.WorkType, Locked: r.Locked, Trashed: !r.Live,
				Position: r.Position, CreatedAt: r.CreatedAt.UTC(), UpdatedAt: r.UpdatedAt.UTC(), Source: r.Source,
			}
		}
		var (
			parents, blockers []struct{ ID, Number int64 }
			comments          []Comment
			page              = []any{projectID, after, rows[len(rows)-1].Number}
		)
		err := errors.Join(
			db.Raw("SELECT t.id, p.number FROM tickets t CROSS JOIN tickets p ON p.id = t.parent_id"+inPage, page...).Scan(&parents).Error,
			db.Raw("SELECT t.id, b.number FROM tickets t CROSS JOIN dependencies d ON d.ticket_id = t.id CROSS JOIN tickets b ON b.id = d.blocker_id"+
				inPage+"ORDER BY b.number", page...).Scan(&blockers).Error,
			db.Raw("SELECT c.* FROM tickets t CROSS JOIN comments c ON c.ticket_id = t.id"+inPage+"AND c.live ORDER BY c.id", page...).Scan(&comments).Error)
		if err != nil {
			return err
		}
		for _, link := range parents {
			records[link.ID].Parent = link.Number
		}
		for _, link := range blockers {
			records[link.ID].BlockedBy = append(records[link.ID].BlockedBy, link.Number)
		}
		for _, comment := range comments {
			records[comment.TicketID].Comments = append(records[comment.TicketID].Comments, comment)
		}
		for _, r := range rows {
			if err := fn(*records[r.ID]); err != nil {
				return err
			}
			after = r.Number
		}
	}
	return ctx.Err()
}

// Load adds many tickets at once. The caller sees to it that they are Clean, that their numbers are free, and that
// their links name tickets and form no loop. progress is told how many are in, and its error ends the load.
func (e *Editor) Load(records []Record, progress func(done int) error) error {
	ids, err := e.reserve(records)
	if err != nil {
		return err
	}
	var (
		links        []ledger.Change
		dependencies [][2]int64
		done         int
	)
	for page := range slices.Chunk(records, bulkPage) {
		if err := e.loadPage(page, ids); err != nil {
			return err
		}
		for _, record := range page {
			id := ids[record.Number]
			if parent := ids[record.Parent]; parent != 0 {
				links = append(links, ledger.Change{Entity: entityTicket, EntityID: id, Field: fieldParent, Old: "null", New: strconv.FormatInt(parent, 10), Ref: &parent})
			}
			for _, number := range record.BlockedBy {
				blocker := ids[number]
				dependencies = append(dependencies, [2]int64{id, blocker})
				links = append(links, ledger.Change{Entity: entityTicket, EntityID: id, Field: fieldBlocker + strconv.FormatInt(blocker, 10), Old: "false", New: "true", Ref: &blocker})
			}
		}
		if done += len(page); progress != nil {
			if err := progress(done); err != nil {
				return err
			}
		}
	}
	pairs, err := json.Marshal(append([][2]int64{}, dependencies...))
	if err != nil {
		return err
	}
	e.Touch(FeedTicket, e.Project.ID, "")
	// Links are recorded after all the tickets, so that undo takes them away first.
	return errors.Join(e.Exec("INSERT INTO dependencies SELECT value ->> 0, value ->> 1 FROM json_each(?)", string(pairs)).Error, e.RecordMany(links))
}

// reserve returns the id of every ticket of the project by number, those about to be loaded included.
func (e *Editor) reserve(records []Record) (map[int64]int64, error) {
	var (
		existing   []struct{ ID, Number int64 }
		lastID     int64
		lastNumber int64
	)
	err := errors.Join(
		// A ticket may come before its parent.
		e.Exec("PRAGMA defer_foreign_keys = ON").Error,
		e.Raw("SELECT id, number FROM tickets WHERE project_id = ?", e.Project.ID).Scan(&existing).Error,
		e.Raw("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'tickets'").Scan(&lastID).Error)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	ids := make(map[int64]int64, len(existing)+len(records))
	for _, ticket := range existing {
		ids[ticket.Number] = ticket.ID
	}
	for i, record := range records {
		ids[record.Number], lastNumber = lastID+1+int64(i), max(lastNumber, record.Number)
	}
	_, err = e.takeNumber(lastNumber)
	return ids, err
}

func (e *Editor) loadPage(records []Record, ids map[int64]int64) error {
	var (
		rows          []row
		comments      []Comment
		created       []ledger.Change
		titles, texts = map[int64]string{}, map[int64]string{}
	)
	for _, record := range records {
		board, err := e.board(record.BoardID)
		if err != nil {
			return err
		}
		r := record.row()
		r.ID, r.ProjectID, r.BoardID, r.WorkType = ids[r.Number], e.Project.ID, board.ID, cmp.Or(record.WorkType, board.usualWork())
		r.CreatedAt, r.UpdatedAt = cmp.Or(record.CreatedAt, e.Now).UTC(), cmp.Or(record.UpdatedAt, record.CreatedAt, e.Now).UTC()
		r.Locked = r.Locked && !e.Actor.Author.IsAgent()
		if parent := ids[record.Parent]; parent != 0 {
			r.ParentID = &parent
		}
		rows = append(rows, r)
		for _, comment := range record.Comments {
			comment.ID, comment.TicketID, comment.Live, comment.CreatedAt = 0, r.ID, true, cmp.Or(comment.CreatedAt, r.CreatedAt).UTC()
			comments = append(comments, comment)
		}
		if r.Live {
			created = append(created, ledger.Change{Entity: entityTicket, EntityID: r.ID, Field: ledger.FieldLive, Old: "false", New: "true"})
			titles[searchID(r.ProjectID, r.Number)], texts[searchID(r.ProjectID, r.Number)] = r.Title, r.searchText()
		}
	}
	return cmp.Or(store.InsertMany(e.DB, rows), store.InsertMany(e.DB, comments), e.RecordMany(created),
		fulltext.PutMany(e.DB, "ticket_titles", titles), fulltext.PutMany(e.DB, "ticket_texts", texts))
}

// Origin is where a ticket came from.
type Origin struct {
	ID, Number int64
	Source     string
	CreatedAt  time.Time
	Position   float64
	// Undone marks a ticket that is in the trash only because the run that created it was undone.
	Undone bool
}

// Origins lists every ticket of a project, and the highest number that it has ever given out.
func Origins(db *gorm.DB, projectID int64) (origins []Origin, lastNumber int64, err error) {
	err = errors.Join(
		// Its creation is its first change: the root of the undo that last trashed it.
		db.Raw(`SELECT id, number, source, created_at, position, iif(live OR worktree <> '', false, coalesce(
				(SELECT root FROM changes WHERE entity = @entity AND entity_id = t.id AND field = @live ORDER BY id DESC LIMIT 1) =
				(SELECT id FROM changes WHERE entity = @entity AND entity_id = t.id AND field = @live ORDER BY id LIMIT 1), false)) AS undone
			FROM tickets t WHERE project_id = @project`, map[string]any{"entity": entityTicket, "live": ledger.FieldLive, "project": projectID}).Scan(&origins).Error,
		db.Raw("SELECT last_number FROM projects WHERE id = ?", projectID).Scan(&lastNumber).Error)
	return origins, lastNumber, err
}

// Replace deletes for good the Undone tickets that a Load is about to bring in again.
func (e *Editor) Replace(undone []int64) error {
	ids, err := json.Marshal(append([]int64{}, undone...))
	if err != nil {
		return err
	}
	return errors.Join(
		e.Exec("DELETE FROM changes WHERE entity = ? AND entity_id IN (SELECT value FROM json_each(?))", entityTicket, string(ids)).Error,
		e.Exec("DELETE FROM tickets WHERE NOT live AND project_id = ? AND id IN (SELECT value FROM json_each(?))", e.Project.ID, string(ids)).Error)
}
