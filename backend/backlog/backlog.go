// Package backlog holds projects, boards and tickets, and the tools through which agents work on them.
package backlog

import (
	"context"

	"gorm.io/gorm"

	"downbeat/backend/ledger"
	"downbeat/backend/store"
)

// Kinds of entry in the change feed. A ticket's entry carries its key; the others are per project.
const (
	FeedProject = "project" // the project or its boards
	FeedTicket  = "ticket"
	FeedView    = "view"
)

// The ledger's names for what it records here.
const (
	entityTicket = "ticket"
	entityBoard  = "board"
)

// Backlog reads and edits all projects. Where a method takes a project id and a key, 0 means whichever project has that key.
type Backlog struct {
	store  *store.Store
	ledger *ledger.Ledger
}

// New also teaches the ledger to undo the backlog's changes.
func New(db *store.Store, record *ledger.Ledger) *Backlog {
	record.Register(entityTicket, ticketEntity{})
	record.Register(entityBoard, boardEntity{})
	return &Backlog{store: db, ledger: record}
}

// Editor changes one project in one transaction, recording each change. Its reads see its own writes.
type Editor struct {
	*ledger.Writer
	Project Project
	boards  map[int64]Board
}

// Edit runs fn in one transaction: if it fails, nothing changes.
func (b *Backlog) Edit(ctx context.Context, actor ledger.Actor, fn func(e *Editor) error) error {
	return b.ledger.Write(ctx, actor, func(w *ledger.Writer) error {
		e, err := NewEditor(w)
		if err != nil {
			return err
		}
		return fn(e)
	})
}

// NewEditor edits in a transaction that the caller already has.
func NewEditor(w *ledger.Writer) (*Editor, error) {
	project, err := findProject(w.DB, w.Actor.ProjectID)
	return &Editor{Writer: w, Project: project, boards: map[int64]Board{}}, err
}

// edit is Edit for a function with a result.
func edit[T any](ctx context.Context, b *Backlog, actor ledger.Actor, fn func(e *Editor) (T, error)) (result T, err error) {
	err = b.Edit(ctx, actor, func(e *Editor) error {
		result, err = fn(e)
		return err
	})
	return result, err
}

// view reads one unchanging state.
func view[T any](ctx context.Context, b *Backlog, fn func(db *gorm.DB) (T, error)) (result T, err error) {
	err = b.store.View(ctx, func(db *gorm.DB) error {
		result, err = fn(db)
		return err
	})
	return result, err
}
