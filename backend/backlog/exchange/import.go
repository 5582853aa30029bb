package exchange

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/ledger"
)

const sampleSize = 8

// Target is where a batch goes.
type Target struct {
	ProjectID int64 `json:"projectId"`
	// BoardID 0 is the project's first.
	BoardID int64 `json:"boardId"`
	// Part picks one of Summary.Parts. When empty it is the only one, or the one named like the project.
	Part string `json:"part,omitempty"`
}

// Summary says what an import would do, or did.
type Summary struct {
	Name   string `json:"name"`
	Format string `json:"format"`
	// Parts lists the projects of a source that holds several, and Part is the one chosen, if any.
	Parts []string `json:"parts"`
	Part  string   `json:"part"`
	// Created counts the new tickets, and Skipped those that were imported before and are left as they are.
	Created      int      `json:"created"`
	Skipped      int      `json:"skipped"`
	Dependencies int      `json:"dependencies"`
	Comments     int      `json:"comments"`
	Sample       []Sample `json:"sample"`
	Notes        []Note   `json:"notes"`
	// RunID is what to undo. It is empty for a preview, and when nothing changed.
	RunID string `json:"runId"`
}

// Sample is one of the first new tickets.
type Sample struct {
	Key      string           `json:"key"`
	Title    string           `json:"title"`
	Status   backlog.Status   `json:"status" ts_type:"'backlog'|'todo'|'in_progress'|'in_review'|'done'|'cancelled'"`
	Priority backlog.Priority `json:"priority" ts_type:"'none'|'low'|'medium'|'high'|'urgent'"`
	Labels   []string         `json:"labels"`
}

// Preview changes nothing.
func (x *Exchange) Preview(ctx context.Context, batch *Batch, target Target) (summary Summary, err error) {
	project, err := x.Backlog.Project(ctx, target.ProjectID)
	if err != nil {
		return summary, err
	}
	err = x.Store.View(ctx, func(db *gorm.DB) error {
		p, err := makePlan(db, project, batch, target.Part)
		summary = p.summary()
		return err
	})
	return summary, err
}

// Import adds a batch in one transaction and one run. progress, which may be nil, is told how many tickets are in.
// If it fails or ctx ends, nothing changes.
func (x *Exchange) Import(ctx context.Context, actor ledger.Actor, batch *Batch, target Target, progress func(done, total int)) (summary Summary, err error) {
	if actor.RunID == "" {
		actor.RunID, actor.Label = ledger.NewID(), "Import "+batch.name
	}
	project, err := x.Backlog.Project(ctx, actor.ProjectID)
	if err != nil {
		return summary, err
	}
	err = x.Backlog.Edit(ctx, actor, func(e *backlog.Editor) error {
		p, err := makePlan(e.DB, project, batch, target.Part)
		if err != nil {
			return err
		}
		if summary = p.summary(); len(p.parts) > 1 && p.part == "" {
			return fault.New(fault.Confirm, "%s holds several projects: %s. Choose one", batch.name, strings.Join(p.parts, ", "))
		}
		boards, err := placeBoards(e, project, batch.boards, target.BoardID)
		if err != nil || len(p.records) == 0 {
			return err
		}
		for i := range p.records {
			p.records[i].BoardID = cmp.Or(boards[p.fresh[i].board], target.BoardID)
		}
		if err := e.Replace(p.replaced); err != nil {
			return err
		}
		summary.RunID = actor.RunID
		return e.Load(p.records, func(done int) error {
			if progress != nil {
				progress(done, len(p.records))
			}
			return ctx.Err()
		})
	})
	return summary, err
}

// placeBoards finds or makes a board for each of an export's. Its first goes to the target unless its name is here.
func placeBoards(e *backlog.Editor, project backlog.Project, names []string, target int64) (map[string]int64, error) {
	ids := map[string]int64{}
	for i, name := range names {
		at := slices.IndexFunc(project.Boards, func(board backlog.Board) bool { return strings.EqualFold(board.Name, name) })
		switch {
		case len(names) == 1 || i == 0 && at < 0:
			ids[name] = target
		case at >= 0:
			ids[name] = project.Boards[at].ID
		default:
			board, err := e.CreateBoard(name, "")
			if err != nil {
				return nil, err
			}
			ids[name] = board.ID
		}
	}
	return ids, nil
}

func (p *plan) summary() Summary {
	summary := Summary{
		Name: p.batch.name, Format: p.batch.format, Parts: append([]string{}, p.parts...), Part: p.part,
		Created: len(p.records), Skipped: p.skipped, Sample: []Sample{}, Notes: append([]Note{}, p.notes...),
	}
	for _, record := range p.records {
		summary.Dependencies += len(record.BlockedBy)
		summary.Comments += len(record.Comments)
		if len(summary.Sample) < sampleSize {
			summary.Sample = append(summary.Sample, Sample{p.project.Key(record.Number), record.Title, record.Status, record.Priority, record.Labels})
		}
	}
	return summary
}
