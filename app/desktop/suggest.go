package desktop

import (
	"context"
	"errors"
	"path"
	"strings"

	"downbeat/backend/turn"
)

const suggestionsShown = 8

// Suggestion is something that the composer offers: Text goes into the message, and Focus goes with it.
type Suggestion struct {
	Text  string     `json:"text"`
	Focus turn.Focus `json:"focus"`
}

// Suggest completes what follows an @ or a / in the composer. engine is the thread's, or empty for a new one.
func (a *API) Suggest(projectID int64, engine, trigger, text string) ([]Suggestion, error) {
	return get(a, func(ctx context.Context) ([]Suggestion, error) {
		if trigger == "/" {
			workflows, err := a.suggestWorkflows(ctx, projectID, engine, strings.ToLower(text))
			playbooks, unread := a.suggestPlaybooks(ctx, projectID, strings.ToLower(text))
			return append(workflows, playbooks...), errors.Join(err, unread)
		}
		return a.suggestTicketsAndFiles(ctx, projectID, text)
	})
}

func (a *API) suggestWorkflows(ctx context.Context, projectID int64, engine, text string) (found []Suggestion, err error) {
	offered, err := a.app.Flows.Offered(ctx, projectID, engine)
	for _, entry := range offered {
		if len(found) < suggestionsShown && strings.Contains(strings.ToLower(entry.ID+" "+entry.Title), text) {
			found = append(found, Suggestion{"/" + entry.ID, turn.Focus{Kind: "workflow", ID: entry.ID, Title: entry.Title}})
		}
	}
	return found, err
}

func (a *API) suggestPlaybooks(ctx context.Context, projectID int64, text string) (found []Suggestion, err error) {
	shelf, err := a.app.Library.Playbooks(ctx, projectID)
	for _, entry := range shelf.Entries {
		if p := entry.Playbook; len(found) < suggestionsShown && strings.Contains(strings.ToLower(p.ID+" "+p.Title), text) {
			found = append(found, Suggestion{"/" + p.ID, turn.Focus{Kind: "playbook", ID: p.ID, Title: p.Title}})
		}
	}
	return found, err
}

// suggestTicketsAndFiles leaves documents half the list, when that many match.
func (a *API) suggestTicketsAndFiles(ctx context.Context, projectID int64, text string) (found []Suggestion, err error) {
	index, err := a.app.Library.Files(ctx, projectID)
	if err != nil {
		return nil, err
	}
	documents := index.Matching(text)
	tickets, err := a.SearchTickets(projectID, text)
	for _, ticket := range tickets[:min(len(tickets), suggestionsShown-min(len(documents), suggestionsShown/2))] {
		found = append(found, Suggestion{ticket.Key, turn.Focus{Kind: "ticket", Key: ticket.Key, Title: ticket.Title}})
	}
	for _, document := range documents[:min(len(documents), suggestionsShown-len(found))] {
		found = append(found, Suggestion{document.Path, turn.Focus{Kind: "document", ID: document.Path, Title: path.Base(document.Path)}})
	}
	return found, err
}
