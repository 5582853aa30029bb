package backlog

import (
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/ledger"
)

// MaxBulk is how many tickets one edit can name.
const MaxBulk = 10_000

// Patch changes the fields that are set.
type Patch struct {
	// BaseVersion, when set, refuses the patch if the ticket has changed since that version.
	BaseVersion int64        `json:"baseVersion,omitempty"`
	Title       *string      `json:"title,omitempty"`
	Body        *string      `json:"body,omitempty"`
	Criteria    *[]Criterion `json:"criteria,omitempty"`
	Status      *Status      `json:"status,omitempty"`
	Priority    *Priority    `json:"priority,omitempty"`
	Kind        *Kind        `json:"kind,omitempty"`
	WorkType    *WorkType    `json:"workType,omitempty"`
	BoardID     *int64       `json:"boardId,omitempty"`
	Locked      *bool        `json:"locked,omitempty"`
	// Trashed moves the ticket to the trash, or back.
	Trashed *bool `json:"trashed,omitempty"`
	// Parent is a key, or empty for none.
	Parent *string `json:"parent,omitempty"`
	// Labels and BlockedBy replace the whole list; the Add and Remove forms then adjust it.
	Labels         *[]string `json:"labels,omitempty"`
	AddLabels      []string  `json:"addLabels,omitempty"`
	RemoveLabels   []string  `json:"removeLabels,omitempty"`
	BlockedBy      *[]string `json:"blockedBy,omitempty"`
	AddBlockers    []string  `json:"addBlockers,omitempty"`
	RemoveBlockers []string  `json:"removeBlockers,omitempty"`
	Place          *Place    `json:"place,omitempty"`
}

// Update changes one ticket.
func (b *Backlog) Update(ctx context.Context, actor ledger.Actor, key string, patch Patch) (Ticket, error) {
	return edit(ctx, b, actor, func(e *Editor) (Ticket, error) {
		if err := e.Update(key, patch); err != nil {
			return Ticket{}, err
		}
		return e.Get(key)
	})
}

// UpdateMany applies one patch to all the tickets or to none, as one undo. Placed tickets keep the order given.
func (b *Backlog) UpdateMany(ctx context.Context, actor ledger.Actor, keys []string, patch Patch) error {
	if len(keys) > MaxBulk {
		return fault.New(fault.Invalid, "one edit can change %d tickets, and this names %d", MaxBulk, len(keys))
	}
	return b.Edit(ctx, actor, func(e *Editor) error {
		for _, key := range keys {
			if err := e.Update(key, patch); err != nil {
				return err
			}
			if patch.Place != nil {
				patch.Place = &Place{After: key}
			}
		}
		return nil
	})
}

// Update changes one ticket.
func (e *Editor) Update(key string, patch Patch) error {
	before, err := findRow(e.DB, e.Project.ID, key)
	if err != nil {
		return err
	}
	if patch.Trashed == nil && !before.Live {
		return inTrash(before)
	}
	if patch.BaseVersion != 0 && patch.BaseVersion != before.Version {
		return fault.New(fault.Stale, "%s has changed since version %d and is now at version %d. Read it again, then repeat the change if it still applies",
			before.Key, patch.BaseVersion, before.Version)
	}
	after, err := e.patched(*before, patch)
	if err != nil {
		return err
	}
	if err := e.permit(before, after); err != nil {
		return err
	}
	if err := e.commit(before, after); err != nil {
		return err
	}
	return e.patchBlockers(after, patch)
}

func set[T any](field *T, value *T) {
	if value != nil {
		*field = *value
	}
}

func (e *Editor) patched(r row, patch Patch) (*row, error) {
	before := r
	set(&r.Title, patch.Title)
	set(&r.Body, patch.Body)
	set(&r.Criteria, patch.Criteria)
	set(&r.Status, patch.Status)
	set(&r.Priority, patch.Priority)
	set(&r.Kind, patch.Kind)
	set(&r.WorkType, patch.WorkType)
	set(&r.Locked, patch.Locked)
	set(&r.Labels, patch.Labels)
	r.Labels = slices.DeleteFunc(slices.Concat(r.Labels, patch.AddLabels), func(label string) bool {
		return slices.ContainsFunc(patch.RemoveLabels, func(gone string) bool { return strings.EqualFold(gone, label) })
	})
	if patch.Trashed != nil {
		r.Live = !*patch.Trashed
	}
	if err := r.clean(); err != nil {
		return nil, err
	}
	if patch.BoardID != nil {
		board, err := e.board(*patch.BoardID)
		if err != nil {
			return nil, err
		}
		r.BoardID = board.ID
	}
	if patch.Parent != nil {
		if err := e.setParent(&r, *patch.Parent); err != nil {
			return nil, err
		}
	}
	moved := r.Status != before.Status
	if moved && (r.Status == StatusTodo || r.Status == StatusBacklog) {
		r.Claim = nil
	}
	if patch.Place == nil && moved && r.Status.Closed() {
		// What was just finished is what people look for in these columns.
		patch.Place = &Place{Top: true}
	}
	if patch.Place != nil {
		return &r, e.place(&r, *patch.Place)
	}
	return &r, nil
}

// permit holds the limits on agents, and on tickets that have work on a branch.
func (e *Editor) permit(before, after *row) error {
	if before.Branch != "" && !before.Status.Closed() && before.BoardID != after.BoardID {
		return fault.New(fault.Refused, "%s has work on the branch %s, so it stays on its repository's board until it is done or cancelled", before.Key, before.Branch)
	}
	if !e.Actor.Author.IsAgent() {
		return nil
	}
	switch {
	case before.Locked:
		return fault.New(fault.Refused, "the person has locked %s, so agents cannot change it. Tell them what you would change instead", before.Key)
	case after.Locked:
		return fault.New(fault.Refused, "only the person can lock a ticket")
	case before.Branch != "" && after.Status == StatusDone && before.Status != StatusDone:
		return fault.New(fault.Refused, "%s becomes done when its branch is merged. End your turn when the work is ready, and it will go to review", before.Key)
	}
	return nil
}

// commit records and saves the fields that differ.
func (e *Editor) commit(before, after *row) error {
	var columns []string
	old := before.fields()
	for i, field := range after.fields() {
		var ref *int64
		if field.name == fieldParent {
			ref = after.ParentID
		}
		changed, err := e.Record(entityTicket, after.ID, field.name, old[i].pointer, field.pointer, ref)
		if err != nil {
			return err
		}
		if changed {
			columns = append(columns, field.column)
		}
	}
	if len(columns) == 0 {
		return nil
	}
	return after.save(e.Tx, columns...)
}

// find returns a ticket of this project that is not in the trash.
func (e *Editor) find(key string) (*row, error) {
	r, err := findRow(e.DB, e.Project.ID, key)
	if err == nil && !r.Live {
		err = inTrash(r)
	}
	return r, err
}

func inTrash(r *row) error {
	return fault.New(fault.Refused, "%s is in the trash. The person can restore it from there", r.Key)
}

func (e *Editor) setParent(r *row, key string) error {
	r.ParentID = nil
	if key == "" {
		return nil
	}
	parent, err := e.find(key)
	if err != nil {
		return err
	}
	r.ParentID = &parent.ID
	return checkParent(e.DB, r)
}

func checkParent(db *gorm.DB, r *row) error {
	if r.ParentID == nil {
		return nil
	}
	var ancestors []int64
	err := db.Raw(`WITH RECURSIVE up(id, parent_id) AS (
		SELECT id, parent_id FROM tickets WHERE id = ? UNION SELECT t.id, t.parent_id FROM tickets t JOIN up ON t.id = up.parent_id)
		SELECT id FROM up`, *r.ParentID).Scan(&ancestors).Error
	switch {
	case err != nil:
		return err
	case len(ancestors) == 0:
		return fault.New(fault.NotFound, "the parent of %s no longer exists", r.Key)
	case slices.Contains(ancestors, r.ID):
		return fault.New(fault.Invalid, "%s cannot go under itself or one of its own children. Choose another parent", r.Key)
	}
	return nil
}

// SetWorkplace notes a ticket's branch and worktree. These mirror git, so undo leaves them alone.
func (e *Editor) SetWorkplace(key, branch, worktree string) error {
	r, err := findRow(e.DB, e.Project.ID, key)
	if err != nil {
		return err
	}
	e.Touch(FeedTicket, r.ProjectID, r.Key)
	return e.Exec("UPDATE tickets SET branch = ?, worktree = ? WHERE id = ?", branch, worktree, r.ID).Error
}

// Purge deletes a ticket in the trash for good, with its history. Its key is not given out again.
func (e *Editor) Purge(key string) error {
	r, err := findRow(e.DB, e.Project.ID, key)
	switch {
	case err != nil:
		return err
	case e.Actor.Author.IsAgent():
		return fault.New(fault.Refused, "only the person can delete a ticket for good")
	case r.Live:
		return fault.New(fault.Refused, "%s is not in the trash. Delete it first", r.Key)
	case r.Worktree != "":
		return fault.New(fault.Refused, "%s still has a worktree at %s, so it stays in the trash", r.Key, r.Worktree)
	}
	e.Touch(FeedTicket, r.ProjectID, r.Key)
	if err := e.Forget(entityTicket, r.ID); err != nil {
		return err
	}
	return e.Exec("DELETE FROM tickets WHERE id = ?", r.ID).Error
}
