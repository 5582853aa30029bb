package conductor

import (
	"cmp"
	"context"

	"downbeat/backend/fulltext"
)

const (
	threadPage    = 100
	searchMatches = 2000
)

// ThreadQuery asks for a page of threads, most recently used first.
type ThreadQuery struct {
	ProjectID int64 `json:"projectId"`
	// Archived lists the archive, which also holds finished tickets' threads, instead of the panel's threads.
	Archived bool `json:"archived,omitempty"`
	// Search looks through the titles and messages of all the project's threads, wherever they are.
	Search string `json:"search,omitempty"`
	// All lists tickets' threads too.
	All    bool `json:"all,omitempty"`
	Limit  int  `json:"limit,omitempty"`
	Offset int  `json:"offset,omitempty"`
}

// Threads lists a project's threads.
func (c *Conductor) Threads(ctx context.Context, q ThreadQuery) ([]Thread, error) {
	where, args := "WHERE project_id = ? AND last_seq > 0 AND surface <> 'step'", []any{q.ProjectID}
	switch match := fulltext.Match(q.Search, true); {
	case match != "":
		where += ` AND (number IN (SELECT -rowid FROM thread_texts WHERE thread_texts MATCH ? AND rowid < 0)
			OR id IN (SELECT thread_id FROM messages WHERE id IN (SELECT rowid FROM thread_texts WHERE thread_texts MATCH ? ORDER BY rowid DESC LIMIT ?)))`
		args = append(args, match, match, searchMatches)
	case q.Search != "":
		return []Thread{}, nil
	case q.Archived:
		where += " AND archived"
	case q.All:
		where += " AND NOT archived"
	default:
		where += " AND NOT archived AND surface IN ('assistant', 'doctor')"
	}
	limit := min(cmp.Or(max(q.Limit, 0), threadPage), 10*threadPage)
	return findThreads(c.store.Read(ctx), where+" ORDER BY updated_at DESC, number DESC LIMIT ? OFFSET ?", append(args, limit, q.Offset)...)
}

// TicketThreads returns a ticket's threads, newest first. Those after the first are earlier attempts.
func (c *Conductor) TicketThreads(ctx context.Context, ticketID int64) ([]Thread, error) {
	return findThreads(c.store.Read(ctx), "WHERE ticket_id = ? AND ticket_id <> 0 ORDER BY number DESC LIMIT ?", ticketID, threadPage)
}

// CardThreads returns the current thread of each of a project's unfinished tickets that has one, for the board's cards.
func (c *Conductor) CardThreads(ctx context.Context, projectID int64) ([]Thread, error) {
	return findThreads(c.store.Read(ctx), `WHERE project_id = ? AND NOT archived
		AND number IN (SELECT max(number) FROM threads WHERE ticket_id <> 0 GROUP BY ticket_id) ORDER BY number DESC LIMIT ?`, projectID, 10*threadPage)
}

// ActiveThreads returns the threads, in all projects, that are running, parked or waiting for the person.
func (c *Conductor) ActiveThreads(ctx context.Context) ([]Thread, error) {
	return findThreads(c.store.Read(ctx), `WHERE surface NOT IN ('probe', 'step') AND NOT archived AND id IN (
		SELECT thread_id FROM runs WHERE status = 'running' UNION SELECT thread_id FROM pending
		UNION SELECT id FROM threads WHERE parked_until IS NOT NULL) ORDER BY updated_at DESC LIMIT ?`, 10*threadPage)
}
