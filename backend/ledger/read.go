package ledger

import (
	"context"
	"time"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
)

const summaryItems = 50

// Run is a group of changes that undo together.
type Run struct {
	ID        string    `json:"id"`
	ProjectID int64     `json:"projectId"`
	Author    Author    `json:"author" gorm:"embedded;embeddedPrefix:author_"`
	Label     string    `json:"label"`
	At        time.Time `json:"at" ts_type:"string"`
	// UndoneBy is the run that undid this one, or empty while it stands. Reverted and Kept are that undo's counts.
	UndoneBy string `json:"undoneBy"`
	Reverted int    `json:"reverted"`
	Kept     int    `json:"kept"`
}

func findRun(db *gorm.DB, id string) (run Run, err error) {
	if err = db.Raw("SELECT * FROM ledger_runs WHERE id = ?", id).Scan(&run).Error; err == nil && run.ID == "" {
		err = fault.New(fault.NotFound, "no run %q has changed the backlog. `downbeat runs` lists those that have", id)
	}
	return run, err
}

// Run returns a run that has made changes.
func (l *Ledger) Run(ctx context.Context, id string) (Run, error) {
	return findRun(l.store.Read(ctx), id)
}

// Runs returns a project's latest runs, newest first.
func (l *Ledger) Runs(ctx context.Context, projectID int64, limit int) ([]Run, error) {
	runs := []Run{}
	err := l.store.Read(ctx).Raw("SELECT * FROM ledger_runs WHERE project_id = ? ORDER BY seq DESC LIMIT ?", projectID, limit).Scan(&runs).Error
	return runs, err
}

// Summary says what a run created, updated and deleted.
func (l *Ledger) Summary(db *gorm.DB, runID string) (turn.Changes, error) {
	var touched []struct {
		Entity   string
		EntityID int64
		// Was and Is are the first and last values of FieldLive, when the run changed it.
		Was, Is string
	}
	err := db.Raw(`SELECT entity, entity_id,
			(SELECT old FROM changes WHERE id = first_live) AS was, (SELECT new FROM changes WHERE id = last_live) AS "is"
		FROM (SELECT entity, entity_id, min(id) AS first,
			min(id) FILTER (WHERE field = @live) AS first_live, max(id) FILTER (WHERE field = @live) AS last_live
			FROM changes WHERE run_id = @run GROUP BY entity, entity_id)
		ORDER BY first`, map[string]any{"live": FieldLive, "run": runID}).Scan(&touched).Error
	if err != nil {
		return turn.Changes{}, err
	}
	summary := turn.Changes{Items: []turn.ChangedItem{}}
	for _, one := range touched {
		item := turn.ChangedItem{}
		switch {
		case one.Is == "false":
			item.Verb = "deleted"
			summary.Deleted++
		case one.Was == "false":
			item.Verb = "created"
			summary.Created++
		default:
			item.Verb = "updated"
			summary.Updated++
		}
		if len(summary.Items) < summaryItems {
			if item.Key, item.Title, err = l.entities[one.Entity].Describe(db, one.EntityID); err != nil {
				return turn.Changes{}, err
			}
			summary.Items = append(summary.Items, item)
		}
	}
	return summary, nil
}

// Entry is a change with its author.
type Entry struct {
	Change
	Author Author `gorm:"embedded;embeddedPrefix:author_"`
	// Undone is set while the change is reverted.
	Undone bool
}

// History returns an entity's changes before the one with id before (0 for the latest), newest first.
func History(db *gorm.DB, entity string, id, before int64, limit int) (entries []Entry, err error) {
	err = db.Raw(`SELECT c.*, r.author_kind, r.author_name,
			(SELECT count(*) FROM changes WHERE root = coalesce(c.root, c.id) AND id > c.id) % 2 AS undone
		FROM changes c JOIN ledger_runs r ON r.id = c.run_id
		WHERE c.entity = ? AND c.entity_id = ? AND (? = 0 OR c.id < ?) ORDER BY c.id DESC LIMIT ?`,
		entity, id, before, before, limit).Scan(&entries).Error
	return entries, err
}
