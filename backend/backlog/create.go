package backlog

import (
	"cmp"
	"context"

	"downbeat/backend/fault"
	"downbeat/backend/ledger"
)

// maxNumber is what fits beside the project in a search rowid.
const maxNumber = 1<<31 - 1

// Draft is a ticket to create. Only the title is required.
type Draft struct {
	// BoardID 0 is the parent's board, or else the project's first.
	BoardID   int64       `json:"boardId,omitempty"`
	Title     string      `json:"title"`
	Body      string      `json:"body,omitempty"`
	Criteria  []Criterion `json:"criteria,omitempty"`
	Status    Status      `json:"status,omitempty"`
	Priority  Priority    `json:"priority,omitempty"`
	Kind      Kind        `json:"kind,omitempty"`
	WorkType  WorkType    `json:"workType,omitempty"`
	Labels    []string    `json:"labels,omitempty"`
	Parent    string      `json:"parent,omitempty"`
	BlockedBy []string    `json:"blockedBy,omitempty"`
	// Top puts it first in its column rather than last.
	Top bool `json:"top,omitempty"`
}

// Create adds one ticket.
func (b *Backlog) Create(ctx context.Context, actor ledger.Actor, draft Draft) (Ticket, error) {
	return edit(ctx, b, actor, func(e *Editor) (Ticket, error) {
		key, err := e.Create(draft)
		if err != nil {
			return Ticket{}, err
		}
		return e.Get(key)
	})
}

// Create adds a ticket and returns its key.
func (e *Editor) Create(draft Draft) (key string, err error) {
	r := &row{
		ProjectID: e.Project.ID, Live: true, Version: 1,
		Title: draft.Title, Body: draft.Body, Criteria: draft.Criteria, Labels: draft.Labels,
		Status: cmp.Or(draft.Status, StatusTodo), Priority: cmp.Or(draft.Priority, PriorityNone), Kind: cmp.Or(draft.Kind, KindTicket),
		CreatedAt: e.Now.UTC(), UpdatedAt: e.Now.UTC(),
	}
	if draft.Parent != "" {
		parent, err := e.find(draft.Parent)
		if err != nil {
			return "", err
		}
		r.ParentID, draft.BoardID = &parent.ID, cmp.Or(draft.BoardID, parent.BoardID)
	}
	board, err := e.board(draft.BoardID)
	if err != nil {
		return "", err
	}
	r.BoardID, r.WorkType = board.ID, cmp.Or(draft.WorkType, board.usualWork())
	if err := r.clean(); err != nil {
		return "", err
	}
	if r.Number, err = e.takeNumber(0); err != nil {
		return "", err
	}
	r.Key, r.Position = e.Project.Key(r.Number), float64(r.Number)
	if err := e.place(r, Place{Top: draft.Top, Bottom: !draft.Top}); err != nil {
		return "", err
	}
	if err := e.insert(r); err != nil {
		return "", err
	}
	_, err = e.setBlockers(r, draft.BlockedBy, nil)
	return r.Key, err
}

func (board Board) usualWork() WorkType {
	if board.Repo == "" {
		return WorkGeneral
	}
	return WorkCoding
}

func (e *Editor) insert(r *row) error {
	if err := e.Writer.Create(r).Error; err != nil {
		return err
	}
	e.Touch(FeedTicket, r.ProjectID, r.Key)
	if _, err := e.Record(entityTicket, r.ID, ledger.FieldLive, false, r.Live, nil); err != nil {
		return err
	}
	// Recorded apart from the creation, so that undo knows the parent is in use.
	if _, err := e.Record(entityTicket, r.ID, fieldParent, nil, r.ParentID, r.ParentID); err != nil {
		return err
	}
	return r.index(e.DB, true)
}

// takeNumber gives out the next number, or for an import every number up to the one wanted.
func (e *Editor) takeNumber(wanted int64) (number int64, err error) {
	err = e.Raw("UPDATE projects SET last_number = iif(? = 0, last_number + 1, max(last_number, ?)) WHERE id = ? RETURNING last_number",
		wanted, wanted, e.Project.ID).Scan(&number).Error
	if number = cmp.Or(wanted, number); err == nil && (number < 1 || number > maxNumber) {
		err = fault.New(fault.Invalid, "a ticket's number must be from 1 to %d, and %d is not", maxNumber, number)
	}
	return number, err
}
