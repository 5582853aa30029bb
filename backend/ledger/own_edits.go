package ledger

import (
	"context"

	"downbeat/backend/fault"
	"downbeat/backend/store"
)

// UndoOwn reverts the person's latest edit that still stands. One that cannot be reverted leaves the stack,
// so that the next press reaches the edit before it.
func (l *Ledger) UndoOwn(ctx context.Context, projectID int64) (Undone, error) {
	return l.step(ctx, "there is no edit of yours to undo",
		"SELECT id, id AS edit FROM ledger_runs WHERE project_id = @project AND own_edit AND undone_by = '' ORDER BY seq DESC LIMIT 1", projectID)
}

// RedoOwn brings back the edit that was undone last, unless the person has made another since.
func (l *Ledger) RedoOwn(ctx context.Context, projectID int64) (Undone, error) {
	return l.step(ctx, "there is no edit of yours to redo", `SELECT undo.id, edit.id AS edit
		FROM ledger_runs edit JOIN ledger_runs undo ON undo.id = edit.undone_by
		WHERE edit.project_id = @project AND edit.own_edit
			AND undo.seq > (SELECT max(seq) FROM ledger_runs WHERE project_id = @project AND own_edit)
		ORDER BY undo.seq DESC LIMIT 1`, projectID)
}

func (l *Ledger) step(ctx context.Context, none, query string, projectID int64) (result Undone, err error) {
	err = l.store.Write(ctx, func(tx *store.Tx) error {
		var next struct{ ID, Edit string }
		if err := tx.Raw(query, map[string]any{"project": projectID}).Scan(&next).Error; err != nil {
			return err
		}
		if next.ID == "" {
			return fault.New(fault.NotFound, "%s", none)
		}
		if result, err = l.undoRun(tx, next.ID); err != nil || result.RunID != "" {
			return err
		}
		return tx.Exec("UPDATE ledger_runs SET own_edit = false WHERE id = ?", next.Edit).Error
	})
	return result, err
}
