package desktop

import (
	"context"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/ledger"
)

const searchResults = 20

// Tickets returns one page of a list.
func (a *API) Tickets(query backlog.Query) (backlog.Page, error) {
	return get(a, func(ctx context.Context) (backlog.Page, error) { return a.app.Backlog.List(ctx, query) })
}

// TicketCounts returns how many tickets of each status pass a filter.
func (a *API) TicketCounts(projectID int64, filter backlog.Filter) (map[string]int, error) {
	return get(a, func(ctx context.Context) (map[string]int, error) { return a.app.Backlog.Counts(ctx, projectID, filter) })
}

// TicketKeys returns the keys of all that pass a filter, if one edit can take that many.
func (a *API) TicketKeys(projectID int64, filter backlog.Filter) ([]string, error) {
	return get(a, func(ctx context.Context) (keys []string, err error) {
		query := backlog.Query{ProjectID: projectID, Filter: filter, Limit: backlog.MaxPage}
		for len(keys) < backlog.MaxBulk {
			page, err := a.app.Backlog.List(ctx, query)
			for _, ticket := range page.Tickets {
				keys = append(keys, ticket.Key)
			}
			if query.Cursor = page.NextCursor; err != nil || query.Cursor == "" {
				return keys, err
			}
		}
		return nil, fault.New(fault.Invalid, "at most %d tickets can be selected. Narrow the filter, or fold some columns", backlog.MaxBulk)
	})
}

// SearchTickets returns the best matches or, with no text, the newest tickets.
func (a *API) SearchTickets(projectID int64, text string) ([]backlog.Summary, error) {
	return get(a, func(ctx context.Context) ([]backlog.Summary, error) {
		if strings.TrimSpace(text) != "" {
			return a.app.Backlog.Search(ctx, projectID, text, searchResults)
		}
		page, err := a.app.Backlog.List(ctx, backlog.Query{ProjectID: projectID, Limit: searchResults})
		return page.Tickets, err
	})
}

// Labels returns those in use, most used first.
func (a *API) Labels(projectID int64) ([]string, error) {
	return get(a, func(ctx context.Context) ([]string, error) { return a.app.Backlog.Labels(ctx, projectID) })
}

// Ticket returns a ticket with what it is linked to.
func (a *API) Ticket(key string) (backlog.Detail, error) {
	return get(a, func(ctx context.Context) (backlog.Detail, error) { return a.app.Backlog.Detail(ctx, 0, key) })
}

// EpicGraph lays out an epic's dependencies.
func (a *API) EpicGraph(key string) (backlog.Graph, error) {
	return get(a, func(ctx context.Context) (backlog.Graph, error) { return a.app.Backlog.Graph(ctx, 0, key) })
}

// CreateTicket adds a ticket as the person.
func (a *API) CreateTicket(projectID int64, draft backlog.Draft) (backlog.Ticket, error) {
	return get(a, func(ctx context.Context) (backlog.Ticket, error) {
		return a.app.Backlog.Create(ctx, ledger.Person(projectID), draft)
	})
}

// UpdateTickets changes all of them or none, as one undo.
func (a *API) UpdateTickets(projectID int64, keys []string, patch backlog.Patch) error {
	return a.do(func(ctx context.Context) error {
		return a.app.Backlog.UpdateMany(ctx, ledger.Person(projectID), keys, patch)
	})
}

// ReleaseTicket takes back an agent's claim.
func (a *API) ReleaseTicket(projectID int64, key string) error {
	return a.edit(projectID, func(e *backlog.Editor) error { return e.Release(key) })
}

// PurgeTicket deletes a ticket in the trash for good.
func (a *API) PurgeTicket(projectID int64, key string) error {
	return a.edit(projectID, func(e *backlog.Editor) error { return e.Purge(key) })
}

// CommentPage is oldest first. Earlier asks for the page before it, and is 0 when there is none.
type CommentPage struct {
	Comments []backlog.Comment `json:"comments"`
	Earlier  int64             `json:"earlier"`
}

// Comments returns a ticket's latest comments, or those before an earlier page.
func (a *API) Comments(ticketID, earlier int64) (CommentPage, error) {
	return get(a, func(ctx context.Context) (page CommentPage, err error) {
		if page.Comments, err = a.app.Backlog.Comments(ctx, ticketID, earlier); len(page.Comments) == backlog.DetailPage {
			page.Earlier = page.Comments[0].ID
		}
		return page, err
	})
}

// AddComment comments as the person.
func (a *API) AddComment(projectID int64, key, body string) error {
	return a.edit(projectID, func(e *backlog.Editor) error {
		_, err := e.Comment(key, body)
		return err
	})
}

// RemoveComment can be undone.
func (a *API) RemoveComment(projectID int64, key string, id int64) error {
	return a.edit(projectID, func(e *backlog.Editor) error { return e.RemoveComment(key, id) })
}
