package backlog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/fulltext"
)

// Sizes of a page of tickets.
const (
	DefaultPage = 50
	MaxPage     = 1000
)

const manyMatches = 1000

// Filter narrows a project's tickets. Within a list any value matches; Labels must all be present.
type Filter struct {
	// BoardID 0 means every board.
	BoardID    int64      `json:"boardId,omitempty"`
	Statuses   []Status   `json:"statuses,omitempty" ts_type:"string[]"`
	Priorities []Priority `json:"priorities,omitempty" ts_type:"string[]"`
	Labels     []string   `json:"labels,omitempty"`
	Kind       Kind       `json:"kind,omitempty"`
	Parent     string     `json:"parent,omitempty"`
	// Ready tickets are todo, with every blocker done or cancelled. Waiting ones have an open blocker.
	Ready   bool `json:"ready,omitempty"`
	Waiting bool `json:"waiting,omitempty"`
	// Text must match as in Search.
	Text string `json:"text,omitempty"`
	// Trashed shows the trash instead.
	Trashed bool `json:"trashed,omitempty"`
}

// Query asks for one page. Tickets of a single status come in their manual order; otherwise the newest come first.
type Query struct {
	ProjectID int64  `json:"projectId"`
	Filter    Filter `json:"filter"`
	Limit     int    `json:"limit,omitempty"`
	Cursor    string `json:"cursor,omitempty"`
}

// Page is part of a list. NextCursor is empty at its end.
type Page struct {
	Tickets    []Summary `json:"tickets"`
	NextCursor string    `json:"nextCursor"`
}

const openBlocker = `EXISTS (SELECT 1 FROM dependencies d CROSS JOIN tickets b ON b.id = d.blocker_id
	WHERE d.ticket_id = t.id AND b.live AND b.status NOT IN ('done', 'cancelled'))`

type conditions struct {
	sql  []string
	args []any
}

func (c *conditions) add(sql string, args ...any) {
	c.sql, c.args = append(c.sql, sql), append(c.args, args...)
}

func (c *conditions) where() string { return "WHERE " + strings.Join(c.sql, " AND ") }

// conditions selects the filter's tickets, as t.
func (f Filter) conditions(db *gorm.DB, projectID int64) (*conditions, error) {
	c := &conditions{}
	if f.BoardID != 0 {
		// The project is checked through the board, so that the board's index alone can answer.
		c.add("t.board_id = (SELECT id FROM boards WHERE id = ? AND project_id = ?)", f.BoardID, projectID)
	} else {
		c.add("t.project_id = ?", projectID)
	}
	c.add("t.live = ?", !f.Trashed)
	if len(f.Statuses) > 0 {
		c.add("t.status IN ?", f.Statuses)
	}
	if len(f.Priorities) > 0 {
		c.add("t.priority IN ?", f.Priorities)
	}
	if f.Kind != "" {
		c.add("t.kind = ?", f.Kind)
	}
	for _, label := range f.Labels[:min(len(f.Labels), MaxLabels)] {
		quoted, _ := json.Marshal(label)
		// instr is a cheap first sieve for the exact test after it.
		c.add("instr(lower(t.labels), lower(?)) AND EXISTS (SELECT 1 FROM json_each(t.labels) WHERE value = ? COLLATE NOCASE)", string(quoted), label)
	}
	if f.Parent != "" {
		parent, err := findRow(db, projectID, f.Parent)
		if err != nil {
			return nil, err
		}
		c.add("t.parent_id = ?", parent.ID)
	}
	if f.Ready {
		c.add("t.status = 'todo' AND NOT " + openBlocker)
	}
	if f.Waiting {
		c.add(openBlocker)
	}
	if match := fulltext.Match(f.Text, true); match != "" {
		few, err := matching(db, "ticket_texts", projectID, match, manyMatches)
		if err != nil {
			return nil, err
		}
		if len(few) < manyMatches {
			c.add("t.id IN (SELECT id FROM tickets WHERE project_id = ? AND number IN ?)", projectID, append(few, numberIn(f.Text)))
		} else {
			// Looking each match up would cost more than running through the board's index, which the + makes SQLite do.
			c.add("+t.number IN (SELECT rowid & 0xffffffff FROM ticket_texts WHERE ticket_texts MATCH ? AND rowid BETWEEN ? AND ? UNION ALL SELECT ?)",
				match, searchID(projectID, 0), searchID(projectID, maxNumber), numberIn(f.Text))
		}
	}
	return c, nil
}

// List returns a page of tickets.
func (b *Backlog) List(ctx context.Context, q Query) (Page, error) {
	db := b.store.Read(ctx)
	c, err := q.Filter.conditions(db, q.ProjectID)
	if err != nil {
		return Page{}, err
	}
	manual := len(q.Filter.Statuses) == 1 || q.Filter.Ready
	var after struct {
		position   float64
		id, number int64
	}
	if q.Cursor != "" {
		if _, err := fmt.Sscanf(q.Cursor, "%g/%d/%d", &after.position, &after.id, &after.number); err != nil {
			return Page{}, fault.New(fault.Invalid, "%.60q is not a cursor. Pass the nextCursor of the page before, or none to start again", q.Cursor)
		}
		if manual {
			c.add("(t.position, t.id) > (?, ?)", after.position, after.id)
		} else {
			c.add("t.number < ?", after.number)
		}
	}
	order := "t.position, t.id"
	if !manual {
		order = "t.number DESC"
		c.add("t.project_id = ?", q.ProjectID)
	}
	limit := pageSize(q.Limit)
	// Ids first: if the order needs a sort, only the page's own tickets have their links counted.
	tickets, err := summaries(db, "WHERE t.id IN (SELECT t.id FROM tickets t "+c.where()+" ORDER BY "+order+" LIMIT ?) ORDER BY "+order, append(c.args, limit+1)...)
	if len(tickets) <= limit {
		return Page{Tickets: tickets}, err
	}
	last := tickets[limit-1]
	_, number, _ := SplitKey(last.Key)
	return Page{Tickets: tickets[:limit], NextCursor: fmt.Sprintf("%v/%d/%d", last.Position, last.ID, number)}, nil
}

func pageSize(limit int) int { return min(cmp.Or(max(limit, 0), DefaultPage), MaxPage) }

// Counts returns how many tickets of each status pass the filter.
func (b *Backlog) Counts(ctx context.Context, projectID int64, filter Filter) (map[string]int, error) {
	db := b.store.Read(ctx)
	c, err := filter.conditions(db, projectID)
	if err != nil {
		return nil, err
	}
	const scopeConditions = 2
	query := db.Raw("SELECT t.status, count(*) AS n FROM tickets t "+c.where()+" GROUP BY t.status", c.args...)
	if len(c.sql) == scopeConditions && !filter.Trashed {
		query = db.Raw(`SELECT status, sum(n) AS n FROM ticket_counts
			WHERE board_id IN (SELECT id FROM boards WHERE project_id = ? AND ? IN (0, id)) GROUP BY status`, projectID, filter.BoardID)
	}
	var rows []struct {
		Status string
		N      int
	}
	err = query.Scan(&rows).Error
	counts := map[string]int{}
	for _, status := range Statuses() {
		counts[string(status)] = 0
	}
	for _, row := range rows {
		counts[row.Status] = row.N
	}
	return counts, err
}

// Labels returns the labels in use, most used first.
func (b *Backlog) Labels(ctx context.Context, projectID int64) ([]string, error) {
	labels := []string{}
	err := b.store.Read(ctx).Raw("SELECT label FROM label_counts WHERE project_id = ? AND n > 0 ORDER BY n DESC, label LIMIT ?", projectID, MaxPage).Scan(&labels).Error
	return labels, err
}
