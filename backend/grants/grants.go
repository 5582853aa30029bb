// Package grants remembers what the person has allowed agents to do, whichever agent asks and in whichever worktree.
package grants

import (
	"context"
	"time"

	"gorm.io/gorm"

	"downbeat/backend/store"
)

// FeedGrant entries say that a project's grants have changed.
const FeedGrant = "grant"

// Grant is a rule that the person has allowed.
type Grant struct {
	ID        int64 `json:"id"`
	ProjectID int64 `json:"projectId"`
	// Scope is a ticket's key, a thread's id, or empty for the whole project.
	Scope string `json:"scope"`
	Rule
	CreatedAt time.Time `json:"createdAt" ts_type:"string"`
}

// Add allows rules in a scope.
func Add(tx *store.Tx, projectID int64, scope string, rules []Rule) error {
	tx.Touch(FeedGrant, projectID, "")
	for _, rule := range rules {
		err := tx.Exec("INSERT OR IGNORE INTO grants (project_id, scope, action, pattern, created_at) VALUES (?, ?, ?, ?, ?)",
			projectID, scope, rule.Action, rule.Pattern, tx.Now).Error
		if err != nil {
			return err
		}
	}
	return nil
}

// Cover reports whether every one of the rules is allowed in scope or in the whole project. No rules are never covered.
func Cover(db *gorm.DB, projectID int64, scope string, rules []Rule) (covered bool, err error) {
	for _, rule := range rules {
		err = db.Raw("SELECT EXISTS (SELECT 1 FROM grants WHERE project_id = ? AND action = ? AND pattern = ? AND scope IN ('', ?))",
			projectID, rule.Action, rule.Pattern, scope).Scan(&covered).Error
		if err != nil || !covered {
			return false, err
		}
	}
	return covered, nil
}

// List returns a project's grants, newest first.
func List(ctx context.Context, db *store.Store, projectID int64) ([]Grant, error) {
	list := []Grant{}
	err := db.Read(ctx).Where("project_id = ?", projectID).Order("id DESC").Find(&list).Error
	return list, err
}

// Revoke removes a grant; the next such request asks again.
func Revoke(ctx context.Context, db *store.Store, projectID, id int64) error {
	return db.Write(ctx, func(tx *store.Tx) error {
		tx.Touch(FeedGrant, projectID, "")
		return tx.Exec("DELETE FROM grants WHERE id = ? AND project_id = ?", id, projectID).Error
	})
}
