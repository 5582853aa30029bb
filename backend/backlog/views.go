package backlog

import (
	"cmp"
	"context"

	"downbeat/backend/store"
)

// View is a saved filter.
type View struct {
	ID        int64  `json:"id"`
	ProjectID int64  `json:"projectId"`
	Name      string `json:"name"`
	Layout    string `json:"layout" ts_type:"'board'|'list'"`
	Filter    Filter `json:"filter" gorm:"serializer:json"`
}

// Views returns a project's saved views.
func (b *Backlog) Views(ctx context.Context, projectID int64) ([]View, error) {
	views := []View{}
	err := b.store.Read(ctx).Where("project_id = ?", projectID).Order("id").Find(&views).Error
	return views, err
}

// SaveView creates a view, or replaces the one with its id.
func (b *Backlog) SaveView(ctx context.Context, view View) (_ View, err error) {
	if view.Name, err = cleanLine("a view's name", view.Name, maxName); err != nil {
		return view, err
	}
	if view.Layout, err = oneOf("layout", cmp.Or(view.Layout, "board"), []string{"board", "list"}); err != nil {
		return view, err
	}
	err = b.store.Write(ctx, func(tx *store.Tx) error {
		tx.Touch(FeedView, view.ProjectID, "")
		return tx.Save(&view).Error
	})
	return view, err
}

// DeleteView removes a view; its tickets are untouched.
func (b *Backlog) DeleteView(ctx context.Context, projectID, id int64) error {
	return b.store.Write(ctx, func(tx *store.Tx) error {
		tx.Touch(FeedView, projectID, "")
		return tx.Exec("DELETE FROM views WHERE id = ? AND project_id = ?", id, projectID).Error
	})
}
