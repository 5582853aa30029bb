package backlog

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/store"
)

const (
	maxGraphTickets = 500
	maxLoopNamed    = 20
)

func (e *Editor) patchBlockers(r *row, patch Patch) error {
	add, remove := patch.AddBlockers, patch.RemoveBlockers
	if patch.BlockedBy != nil {
		current, err := e.Get(r.Key)
		if err != nil {
			return err
		}
		add = slices.Concat(*patch.BlockedBy, add)
		remove = slices.Concat(remove, slices.DeleteFunc(current.BlockedBy, func(key string) bool {
			return slices.ContainsFunc(add, func(kept string) bool { return strings.EqualFold(strings.TrimSpace(kept), key) })
		}))
	}
	if changed, err := e.setBlockers(r, add, remove); err != nil || !changed {
		return err
	}
	return r.save(e.Tx)
}

// setBlockers leaves it to the caller to save r as a new version.
func (e *Editor) setBlockers(r *row, add, remove []string) (changed bool, err error) {
	if len(add) > MaxBlockers || len(remove) > MaxBlockers {
		return false, fault.New(fault.Invalid, "one edit can name %d tickets to wait for. Wait for their epic instead", MaxBlockers)
	}
	for i, key := range slices.Concat(remove, add) {
		wanted := i >= len(remove)
		blocker, err := findRow(e.DB, e.Project.ID, key)
		if err != nil {
			return false, err
		}
		if wanted && !blocker.Live {
			return false, inTrash(blocker)
		}
		linked, err := link(e.DB, r, blocker, wanted)
		if err != nil {
			return false, err
		}
		if !linked {
			continue
		}
		changed = true
		e.Touch(FeedTicket, r.ProjectID, blocker.Key)
		if _, err := e.Record(entityTicket, r.ID, fieldBlocker+strconv.FormatInt(blocker.ID, 10), !wanted, wanted, &blocker.ID); err != nil {
			return false, err
		}
	}
	return changed, nil
}

// setDependency is the unrecorded form, for undo.
func setDependency(tx *store.Tx, r *row, blockerID int64, wanted bool) error {
	blocker, err := rowByID(tx.DB, blockerID)
	if err != nil {
		return err
	}
	if blocker.ID == 0 && wanted {
		return fault.New(fault.NotFound, "the ticket that %s waited for no longer exists", r.Key)
	}
	if _, err := link(tx.DB, r, blocker, wanted); err != nil {
		return err
	}
	tx.Touch(FeedTicket, r.ProjectID, blocker.Key)
	return r.save(tx)
}

// link adds or removes one dependency, and reports whether that changed anything.
func link(db *gorm.DB, r, blocker *row, wanted bool) (bool, error) {
	statement := "DELETE FROM dependencies WHERE ticket_id = ? AND blocker_id = ?"
	if wanted {
		if err := checkLoop(db, r, blocker); err != nil {
			return false, err
		}
		statement = "INSERT OR IGNORE INTO dependencies VALUES (?, ?)"
	}
	result := db.Exec(statement, r.ID, blocker.ID)
	return result.RowsAffected > 0, result.Error
}

// checkLoop follows tickets in the trash too, so that restoring one can never close a loop.
func checkLoop(db *gorm.DB, r, blocker *row) error {
	if r.ID == blocker.ID {
		return fault.New(fault.Invalid, "%s cannot wait for itself", r.Key)
	}
	// Nothing is walked when nothing waits for r, which keeps building a long chain linear.
	var edges []struct{ TicketID, BlockerID int64 }
	err := db.Raw(`WITH RECURSIVE reach(id) AS (
			SELECT ? WHERE EXISTS (SELECT 1 FROM dependencies WHERE blocker_id = ?)
			UNION SELECT blocker_id FROM dependencies JOIN reach ON ticket_id = reach.id)
		SELECT ticket_id, blocker_id FROM reach CROSS JOIN dependencies ON ticket_id = reach.id`, blocker.ID, r.ID).Scan(&edges).Error
	if err != nil {
		return err
	}
	// The walk is breadth first, so the first edge into a ticket lies on a shortest path to it.
	cameFrom := map[int64]int64{}
	for _, edge := range edges {
		if cameFrom[edge.BlockerID] == 0 {
			cameFrom[edge.BlockerID] = edge.TicketID
		}
	}
	if cameFrom[r.ID] == 0 {
		return nil
	}
	loop := []string{r.Key}
	for id := cameFrom[r.ID]; id != blocker.ID; id = cameFrom[id] {
		if len(loop) == maxLoopNamed {
			loop = append(loop, "…")
			break
		}
		step, err := rowByID(db, id)
		if err != nil {
			return err
		}
		if !step.Live {
			step.Key += " (in the trash)"
		}
		loop = append(loop, step.Key)
	}
	loop = append(loop, blocker.Key, r.Key)
	slices.Reverse(loop)
	return fault.New(fault.Conflict, "%s cannot wait for %s: that would close the loop %s. Remove one of those dependencies first",
		r.Key, blocker.Key, strings.Join(loop, " → "))
}

// Graph is an epic's tickets, and those outside it that they wait for, in layers: a ticket waits only for earlier layers.
// Its edges are each ticket's BlockedBy.
type Graph struct {
	Layers [][]Summary `json:"layers"`
	// Cut is set when the epic has more tickets than are drawn.
	Cut bool `json:"cut"`
}

// Graph lays out an epic's dependencies.
func (b *Backlog) Graph(ctx context.Context, projectID int64, epicKey string) (Graph, error) {
	return view(ctx, b, func(db *gorm.DB) (Graph, error) {
		epic, err := findRow(db, projectID, epicKey)
		if err != nil {
			return Graph{}, err
		}
		tickets, err := summaries(db, `WHERE t.live AND t.id IN (
			SELECT id FROM tickets WHERE parent_id = ?
			UNION SELECT blocker_id FROM tickets JOIN dependencies ON ticket_id = id WHERE parent_id = ? AND live)
			ORDER BY t.number LIMIT ?`, epic.ID, epic.ID, maxGraphTickets+1)
		return Graph{Layers: layers(tickets[:min(len(tickets), maxGraphTickets)]), Cut: len(tickets) > maxGraphTickets}, err
	})
}

func layers(tickets []Summary) [][]Summary {
	waiting := map[string]bool{}
	for _, ticket := range tickets {
		waiting[ticket.Key] = true
	}
	all := [][]Summary{}
	for len(tickets) > 0 {
		var layer, later []Summary
		for _, ticket := range tickets {
			if slices.ContainsFunc(ticket.BlockedBy, func(key string) bool { return waiting[key] }) {
				later = append(later, ticket)
			} else {
				layer = append(layer, ticket)
			}
		}
		for _, ticket := range layer {
			delete(waiting, ticket.Key)
		}
		all, tickets = append(all, layer), later
	}
	return all
}
