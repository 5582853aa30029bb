package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"downbeat/backend/fault"
	"downbeat/backend/store"
)

const (
	keptItemsNamed = 50
	maxBatch       = 2000
)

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
	for len(changes) > 0 {
		batch := l.nextBatch(changes)
		changes = changes[len(batch):]
		stays, err := l.revertBatch(w, batch)
		if err != nil {
			return Undone{}, err
		}
		for _, change := range batch {
			ref := entityRef{change.Entity, change.EntityID}
			if !stays[change.ID] {
				reverted[ref], result.RunID = true, w.Actor.RunID
				continue
			}
			if change.Field == FieldLive {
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
	}
	result.Reverted, result.Kept = len(reverted), len(kept)
	return result, nil
}

// nextBatch returns the first change, with those after it that create or delete other entities in the same way.
// None of them bears on another, so they can be reverted together.
func (l *Ledger) nextBatch(changes []Change) []Change {
	first, seen := changes[0], map[int64]bool{}
	if _, bulk := l.entities[first.Entity].(Bulk); !bulk || first.Field != FieldLive {
		return changes[:1]
	}
	for i, change := range changes {
		if i == maxBatch || change.Entity != first.Entity || change.Field != FieldLive || change.New != first.New || seen[change.EntityID] {
			return changes[:i]
		}
		seen[change.EntityID] = true
	}
	return changes
}

// revertBatch returns the ids of the changes that had to be kept.
func (l *Ledger) revertBatch(w *Writer, batch []Change) (stays map[int64]bool, err error) {
	if stays, err = builtOn(w, batch); err != nil {
		return nil, err
	}
	var undos []Change
	var ids []int64
	for _, change := range batch {
		if !stays[change.ID] {
			change.Old, change.New, change.Depth, change.Root = change.New, change.Old, change.Depth+1, cmp.Or(change.Root, new(change.ID))
			undos, ids = append(undos, change), append(ids, change.EntityID)
		}
	}
	if len(undos) == 0 {
		return stays, nil
	}
	first := undos[0]
	if bulk, ok := l.entities[first.Entity].(Bulk); ok && first.Field == FieldLive {
		err = bulk.SetLive(w.Tx, ids, first.New == "true")
	} else if err = l.entities[first.Entity].Set(w.Tx, first.EntityID, first.Field, json.RawMessage(first.New)); errors.Is(err, ErrKeep) {
		return map[int64]bool{first.ID: true}, nil
	}
	if err != nil {
		return nil, err
	}
	return stays, w.RecordMany(undos)
}

// builtOn returns the ids of the changes that have a later one standing on them. A later change stands unless it is
// cancelled by its own undo, which leaves an even number in its chain.
func builtOn(w *Writer, batch []Change) (map[int64]bool, error) {
	later := "SELECT coalesce(root, id) AS chain FROM changes WHERE entity = c.entity AND entity_id = c.entity_id AND id > c.id"
	if batch[0].Field == FieldLive && batch[0].New == "true" {
		// Deleting an entity would take with it any later work on it, or that points to it.
		later += " UNION ALL SELECT coalesce(root, id) FROM changes WHERE entity = c.entity AND ref = c.entity_id AND id > c.id"
	} else {
		later += " AND field = c.field"
	}
	ids := make([]int64, len(batch))
	for i, change := range batch {
		ids[i] = change.ID
	}
	list, _ := json.Marshal(ids)
	ids = nil
	err := w.Raw(`SELECT c.id FROM json_each(?) wanted CROSS JOIN changes c ON c.id = wanted.value
		WHERE EXISTS (SELECT 1 FROM (`+later+`) GROUP BY chain HAVING count(*) % 2 = 1)`, string(list)).Scan(&ids).Error
	found := map[int64]bool{}
	for _, id := range ids {
		found[id] = true
	}
	return found, err
}
