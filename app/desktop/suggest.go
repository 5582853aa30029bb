package desktop

import (
	"context"

	"downbeat/backend/turn"
)

const suggestionsShown = 8

// Suggestion is something that the composer offers: Text goes into the message, and Focus goes with it.
type Suggestion struct {
	Text  string     `json:"text"`
	Focus turn.Focus `json:"focus"`
}

// Suggest completes what follows an @ in the composer.
func (a *API) Suggest(projectID int64, trigger, text string) ([]Suggestion, error) {
	return get(a, func(context.Context) (found []Suggestion, _ error) {
		if trigger != "@" {
			return nil, nil
		}
		tickets, err := a.SearchTickets(projectID, text)
		for _, ticket := range tickets[:min(len(tickets), suggestionsShown)] {
			found = append(found, Suggestion{ticket.Key, turn.Focus{Kind: "ticket", Key: ticket.Key, Title: ticket.Title}})
		}
		return found, err
	})
}
