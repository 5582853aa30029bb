// Package ledger records who changed what in which run, in the transaction that changes it, and undoes it.
package ledger

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"gorm.io/gorm"

	"downbeat/backend/store"
)

// FeedLedger entries carry the id of a run that was undone or redone.
const FeedLedger = "ledger"

// FieldLive is the field that says whether an entity exists: creating sets it, deleting clears it.
const FieldLive = "live"

// Author is who made a change.
type Author struct {
	Kind string `json:"kind" ts_type:"'person'|'agent'|'app'"`
	Name string `json:"name"`
}

// IsAgent reports whether locks and the other limits on agents apply.
func (a Author) IsAgent() bool { return a.Kind == "agent" }

// Actor is an author at work in one project.
type Actor struct {
	Author    Author
	ProjectID int64
	// RunID groups writes into one undo. Without it each write is a run of its own.
	RunID string
	// Label says what the run was, such as "Import tasks.csv".
	Label string
}

// Person is the user.
func Person(projectID int64) Actor {
	return Actor{Author: Author{Kind: "person", Name: "You"}, ProjectID: projectID}
}

// Agent is a model at work in a run.
func Agent(projectID int64, name, runID string) Actor {
	return Actor{Author: Author{Kind: "agent", Name: name}, ProjectID: projectID, RunID: runID}
}

// App is Downbeat itself, as when a merge makes a ticket done.
func App(projectID int64) Actor {
	return Actor{Author: Author{Kind: "app", Name: "Downbeat"}, ProjectID: projectID}
}

// NewID returns an id for a run or anything else that is named before it is stored.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// Entity is a kind of thing whose changes can be undone.
type Entity interface {
	// Set gives a field an earlier value, without recording it. It returns ErrKeep, having changed nothing,
	// when that value no longer fits.
	Set(tx *store.Tx, id int64, field string, value json.RawMessage) error
	// Describe returns what people call it.
	Describe(db *gorm.DB, id int64) (key, title string, err error)
}

// Bulk is an Entity that can delete or bring back many at once, which undoing an import needs. It keeps none.
type Bulk interface {
	SetLive(tx *store.Tx, ids []int64, live bool) error
}

// ErrKeep is returned by Entity.Set.
var ErrKeep = errors.New("the earlier value no longer fits")

// Change is one field of one entity going from Old to New, both JSON.
type Change struct {
	ID       int64
	RunID    string
	At       time.Time
	Entity   string
	EntityID int64
	Field    string
	Old, New string
	// Ref is another entity of the same kind that the change points to. Undo does not delete one that is pointed to.
	Ref   *int64
	Root  *int64
	Depth int
}

// Ledger is the record of all projects.
type Ledger struct {
	store    *store.Store
	entities map[string]Entity
}

// New returns a ledger that knows no entities yet.
func New(db *store.Store) *Ledger { return &Ledger{store: db, entities: map[string]Entity{}} }

// Register makes changes to a kind of entity undoable.
func (l *Ledger) Register(name string, entity Entity) { l.entities[name] = entity }

// Writer is a transaction with an author.
type Writer struct {
	*store.Tx
	Actor   Actor
	ownEdit bool
	started bool
}

// Write runs fn in one transaction.
func (l *Ledger) Write(ctx context.Context, actor Actor, fn func(w *Writer) error) error {
	return l.store.Write(ctx, func(tx *store.Tx) error { return fn(NewWriter(tx, actor)) })
}

// NewWriter signs what is recorded in a transaction that the caller already has.
func NewWriter(tx *store.Tx, actor Actor) *Writer {
	w := &Writer{Tx: tx, Actor: actor, ownEdit: actor.RunID == "" && actor.Author.Kind == "person"}
	if actor.RunID == "" {
		w.Actor.RunID = NewID()
	}
	return w
}

// Record notes that a field went from before to after, unless they are equal. It reports whether it did.
func (w *Writer) Record(entity string, id int64, field string, before, after any, ref *int64) (changed bool, err error) {
	old, err := json.Marshal(before)
	if err != nil {
		return false, err
	}
	current, err := json.Marshal(after)
	if err != nil || string(old) == string(current) {
		return false, err
	}
	return true, w.insert(Change{Entity: entity, EntityID: id, Field: field, Old: string(old), New: string(current), Ref: ref})
}

func (w *Writer) insert(c Change) error {
	actor := w.Actor
	if !w.started {
		// A run that writes again after being undone has something to undo again.
		err := w.Exec(`INSERT INTO ledger_runs (id, project_id, author_kind, author_name, label, at, own_edit) VALUES (?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT (id) DO UPDATE SET undone_by = '' WHERE undone_by <> ''`,
			actor.RunID, actor.ProjectID, actor.Author.Kind, actor.Author.Name, actor.Label, w.Now, w.ownEdit).Error
		if err != nil {
			return err
		}
		w.started = true
	}
	return w.Exec("INSERT INTO changes (run_id, at, entity, entity_id, field, old, new, ref, root, depth) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		actor.RunID, w.Now, c.Entity, c.EntityID, c.Field, c.Old, c.New, c.Ref, c.Root, c.Depth).Error
}

// RecordMany notes changes to one kind of entity in bulk, in order. Their Old and New are JSON already.
func (w *Writer) RecordMany(changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	if err := w.insert(changes[0]); err != nil || len(changes) == 1 {
		return err
	}
	rows := make([][7]any, len(changes)-1)
	for i, c := range changes[1:] {
		rows[i] = [7]any{c.EntityID, c.Field, c.Old, c.New, c.Ref, c.Root, c.Depth}
	}
	list, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	return w.Exec(`INSERT INTO changes (run_id, at, entity, entity_id, field, old, new, ref, root, depth)
		SELECT ?, ?, ?, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6 FROM json_each(?)`,
		w.Actor.RunID, w.Now, changes[0].Entity, string(list)).Error
}

// Forget erases the history of an entity that is being deleted for good.
func (w *Writer) Forget(entity string, id int64) error {
	return w.Exec("DELETE FROM changes WHERE entity = ? AND entity_id = ?", entity, id).Error
}
