package backlog

import "downbeat/backend/fault"

// Place says where in its column a ticket goes. Set one field.
type Place struct {
	Top    bool   `json:"top,omitempty"`
	Bottom bool   `json:"bottom,omitempty"`
	After  string `json:"after,omitempty"`
	Before string `json:"before,omitempty"`
}

const inColumn = " FROM tickets WHERE board_id = ? AND live = 1 AND status = ? AND id <> ?"

// place sets r.Position, halfway between its new neighbours so that no other ticket is written.
func (e *Editor) place(r *row, where Place) error {
	column := []any{r.BoardID, r.Status, r.ID}
	switch {
	case where.Top:
		return e.Raw("SELECT coalesce(min(position) - 1, ?)"+inColumn, append([]any{r.Position}, column...)...).Scan(&r.Position).Error
	case where.Bottom:
		return e.Raw("SELECT max(coalesce(max(position) + 1, 0), ?)"+inColumn, append([]any{r.Position}, column...)...).Scan(&r.Position).Error
	}
	key, step, beyond, order := where.After, 1.0, ">", "position, id"
	if key == "" {
		key, step, beyond, order = where.Before, -1.0, "<", "position DESC, id DESC"
	}
	anchor, err := e.find(key)
	if err != nil || anchor.ID == r.ID {
		return err
	}
	if anchor.BoardID != r.BoardID || anchor.Status != r.Status {
		return fault.New(fault.Stale, "%s is no longer in that column, so %s was not moved. Try again", anchor.Key, r.Key)
	}
	pastAnchor, args := inColumn+" AND (position, id) "+beyond+" (?, ?)", append(column, anchor.Position, anchor.ID)
	neighbour := anchor.Position + 2*step
	if err := e.Raw("SELECT position"+pastAnchor+" ORDER BY "+order+" LIMIT 1", args...).Scan(&neighbour).Error; err != nil {
		return err
	}
	if r.Position = (anchor.Position + neighbour) / 2; r.Position != anchor.Position && r.Position != neighbour {
		return nil
	}
	// No number is left between the two: move the far side away, which keeps its order.
	r.Position = anchor.Position + step/2
	return e.Exec("UPDATE tickets SET position = position + ? WHERE id IN (SELECT id"+pastAnchor+")", append([]any{step}, args...)...).Error
}
