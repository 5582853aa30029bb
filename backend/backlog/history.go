package backlog

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"

	"downbeat/backend/ledger"
)

// Event is one change in a ticket's history.
type Event struct {
	// ID is what ledger.UndoChange takes.
	ID     int64         `json:"id"`
	RunID  string        `json:"runId"`
	Author ledger.Author `json:"author"`
	At     time.Time     `json:"at" ts_type:"string"`
	// Field names what changed, such as "status" or "body".
	Field string `json:"field"`
	// Text follows the author's name, as in "changed the status from todo to done".
	Text string `json:"text"`
	// Before and After are set for long text.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// IsUndo marks a change made by undo or redo; Undone, one that is now reverted.
	IsUndo bool `json:"isUndo"`
	Undone bool `json:"undone"`
}

// History returns a page of a ticket's changes, newest first, before the event with the id given (0 for the latest).
func (b *Backlog) History(ctx context.Context, projectID int64, key string, before int64) ([]Event, error) {
	return view(ctx, b, func(db *gorm.DB) ([]Event, error) {
		r, err := findRow(db, projectID, key)
		if err != nil {
			return nil, err
		}
		entries, err := ledger.History(db, entityTicket, r.ID, before, DetailPage)
		if err != nil {
			return nil, err
		}
		events := make([]Event, len(entries))
		for i, entry := range entries {
			events[i] = Event{ID: entry.ID, RunID: entry.RunID, Author: entry.Author, At: entry.At, Field: entry.Field, IsUndo: entry.Depth > 0, Undone: entry.Undone}
			events[i].describe(db, entry.Change, entry.At.Equal(r.CreatedAt) || i == len(entries)-1 && len(entries) < DetailPage)
		}
		return events, nil
	})
}

func (event *Event) describe(db *gorm.DB, change ledger.Change, first bool) {
	on := change.New == "true"
	either := func(yes, no string) string {
		if on {
			return yes
		}
		return no
	}
	if blocker, ok := fieldID(change.Field, fieldBlocker); ok {
		event.Text = either("made it wait for ", "stopped it waiting for ") + keyOf(db, blocker)
		return
	}
	if _, ok := fieldID(change.Field, fieldComment); ok {
		event.Text = either("added a comment", "removed a comment")
		return
	}
	switch change.Field {
	case ledger.FieldLive:
		if event.Text = either("restored it", "moved it to the trash"); on && first && change.Depth == 0 {
			event.Text = "created it"
		}
	case "locked":
		event.Text = either("locked it", "unlocked it")
	case fieldPosition:
		event.Text = "moved it in its column"
	case "claim":
		on = change.New != "null"
		event.Text = either("claimed it", "released it")
	case fieldParent:
		on = change.New != "null"
		event.Text = either("put it under "+keyOf(db, parsed[int64](change.New)), "took it out of "+keyOf(db, parsed[int64](change.Old)))
	case "board":
		board, _ := findBoard(db, parsed[int64](change.New))
		event.Text = "moved it to the board " + board.Name
	case "body":
		event.Text, event.Before, event.After = "edited the description", parsed[string](change.Old), parsed[string](change.New)
	case "criteria":
		event.Text = "edited the acceptance criteria"
		event.Before, event.After = Checklist(parsed[[]Criterion](change.Old)), Checklist(parsed[[]Criterion](change.New))
	case "labels":
		labels := parsed[[]string](change.New)
		on = len(labels) > 0
		event.Text = either("set the labels to "+strings.Join(labels, ", "), "removed the labels")
	case "title":
		event.Text = fmt.Sprintf("changed the title from “%s” to “%s”", parsed[string](change.Old), parsed[string](change.New))
	default:
		words := strings.NewReplacer("_", " ", "workType", "work type")
		event.Text = words.Replace(fmt.Sprintf("changed the %s from %s to %s", change.Field, parsed[string](change.Old), parsed[string](change.New)))
	}
}

// parsed reads JSON that the ledger wrote from a T.
func parsed[T any](text string) (value T) {
	_ = json.Unmarshal([]byte(text), &value)
	return value
}

func keyOf(db *gorm.DB, id int64) string {
	if r, _ := rowByID(db, id); r.ID != 0 {
		return r.Key
	}
	return "a deleted ticket"
}

// Checklist writes criteria as a Markdown task list.
func Checklist(criteria []Criterion) string {
	lines := make([]string, len(criteria))
	for i, criterion := range criteria {
		if lines[i] = "- [ ] " + criterion.Text; criterion.Done {
			lines[i] = "- [x] " + criterion.Text
		}
	}
	return strings.Join(lines, "\n")
}
