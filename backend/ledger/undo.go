package ledger

import (
	"context"
	"encoding/json"
	"errors"

	"downbeat/backend/fault"
	"downbeat/backend/store"
)

const keptItemsNamed = 50

// Undone is the outcome of an undo. It counts tickets; one of which only some fields were kept counts as both.
type Undone struct {
	Reverted int `json:"reverted"`
	Kept     int `json:"kept"`
	// KeptKeys names the first of the kept.
	KeptKeys []string `json:"keptKeys"`
	// RunID is the undo's own run: undoing it is a redo. It is empty when nothing could be reverted.
	RunID string `json:"runId"`
}

// Undo reverts a run in one step, keeping whatever has been changed since.
func (l *Ledger) Undo(ctx context.Context, runID string) (result Undone, err error) {
	err = l.store.Write(ctx, func(tx *store.Tx) error {
		result, err = l.undoRun(tx, runID)
		return err
	})
	return result, err
}

// Redo undoes the undo of a run.
func (l *Ledger) Redo(ctx context.Context, runID string) (result Undone, err error) {
	err = l.store.Write(ctx, func(tx *store.Tx) error {
		run, err := findRun(tx.DB, runID)
		if err != nil {
			return err
		}
		if run.UndoneBy == "" {
			return fault.New(fault.Stale, "run %s is not undone, so there is nothing to redo", runID)
		}
		result, err = l.undoRun(tx, run.UndoneBy)
		return err
	})
	return result, err
}

// UndoChange reverts one entry of an entity's history.
func (l *Ledger) UndoChange(ctx context.Context, changeID int64) (result Undone, err error) {
	err = l.store.Write(ctx, func(tx *store.Tx) error {
		var change Change
		if err := tx.Limit(1).Find(&change, changeID).Error; err != nil {
			return err
		}
		if change.ID == 0 {
			return fault.New(fault.NotFound, "there is no change %d", changeID)
		}
		run, err := findRun(tx.DB, change.RunID)
		if err != nil {
			return err
		}
		w := NewWriter(tx, Person(run.ProjectID))
		if result, err = l.revert(w, "c.id = ?", changeID); err == nil && result.Reverted == 0 {
			return fault.New(fault.Stale, "that change was not undone, because it has been changed or built on since")
		}
		return err
	})
	return result, err
}

func (l *Ledger) undoRun(tx *store.Tx, runID string) (Undone, error) {
	run, err := findRun(tx.DB, runID)
	if err != nil {
		return Undone{}, err
	}
	if run.UndoneBy != "" {
		return Undone{}, fault.New(fault.Stale, "run %s is already undone. To bring it back, undo run %s", runID, run.UndoneBy)
	}
	actor := Person(run.ProjectID)
	actor.RunID, actor.Label = NewID(), "Undo"
	result, err := l.revert(NewWriter(tx, actor), "c.run_id = ?", runID)
	if err != nil || result.RunID == "" {
		return result, err
	}
	err = errors.Join(
		tx.Exec("UPDATE ledger_runs SET undoes = ? WHERE id = ?", runID, result.RunID).Error,
		tx.Exec("UPDATE ledger_runs SET reverted = ?, kept = ? WHERE id = ?", result.Reverted, result.Kept, runID).Error)
	// Undoing an undo brings back the run before it, which may itself be an undo that takes effect again.
	for undone := true; err == nil && runID != ""; undone = !undone {
		tx.Touch(FeedLedger, run.ProjectID, runID)
		err = tx.Raw("UPDATE ledger_runs SET undone_by = iif(?, ?, '') WHERE id = ? RETURNING undoes", undone, result.RunID, runID).Scan(&runID).Error
	}
	return result, err
}

type entityRef struct {
	entity string
	id     int64
}

// revert takes back the chosen changes, newest first. One that was undone and redone is reverted through its redo.
func (l *Ledger) revert(w *Writer, where string, arg any) (Undone, error) {
	var changes []Change
	err := w.Raw(`SELECT head.* FROM changes c
		JOIN changes head ON head.id = coalesce((SELECT max(id) FROM changes WHERE root = coalesce(c.root, c.id)), c.id)
		WHERE `+where+` AND (head.depth - c.depth) % 2 = 0 ORDER BY head.id DESC`, arg).Scan(&changes).Error
	if err != nil {
		return Undone{}, err
	}
	result := Undone{KeptKeys: []string{}}
	reverted, kept := map[entityRef]bool{}, map[entityRef]bool{}
	for _, change := range changes {
		ref := entityRef{change.Entity, change.EntityID}
		err := l.revertOne(w, change)
		switch {
		case err == nil:
			reverted[ref], result.RunID = true, w.Actor.RunID
			continue
		case !errors.Is(err, ErrKeep):
			return Undone{}, err
		case change.Field == FieldLive:
			// A ticket that stays is not also counted for the links it loses.
			delete(reverted, ref)
		}
		if !kept[ref] && len(result.KeptKeys) < keptItemsNamed {
			key, _, err := l.entities[ref.entity].Describe(w.DB, ref.id)
			if err != nil {
				return Undone{}, err
			}
			result.KeptKeys = append(result.KeptKeys, key)
		}
		kept[ref] = true
	}
	result.Reverted, result.Kept = len(reverted), len(kept)
	return result, nil
}

func (l *Ledger) revertOne(w *Writer, change Change) error {
	// Later changes stand unless each is cancelled by its own undo, which leaves an even number in its chain.
	later := "SELECT coalesce(root, id) AS chain FROM changes WHERE entity = @entity AND entity_id = @id AND id > @after"
	if change.Field == FieldLive && change.New == "true" {
		// Deleting an entity would take with it any later work on it, or that points to it.
		later += " UNION ALL SELECT coalesce(root, id) FROM changes WHERE entity = @entity AND ref = @id AND id > @after"
	} else {
		later += " AND field = @field"
	}
	var builtOn bool
	err := w.Raw("SELECT EXISTS (SELECT 1 FROM ("+later+") GROUP BY chain HAVING count(*) % 2 = 1)",
		map[string]any{"entity": change.Entity, "id": change.EntityID, "after": change.ID, "field": change.Field}).Scan(&builtOn).Error
	if err != nil {
		return err
	}
	if builtOn {
		return ErrKeep
	}
	if err := l.entities[change.Entity].Set(w.Tx, change.EntityID, change.Field, json.RawMessage(change.Old)); err != nil {
		return err
	}
	if change.Root == nil {
		change.Root = &change.ID
	}
	change.Old, change.New, change.Depth = change.New, change.Old, change.Depth+1
	return w.insert(change)
}
