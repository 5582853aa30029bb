package backlog

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"gorm.io/gorm"
)

// DetailPage is how many comments, children, dependents or history entries are read at once.
const DetailPage = 200

// Links to tickets in the trash are left out, here and wherever dependencies count.
const summaryColumns = `t.id, (SELECT prefix FROM projects WHERE id = t.project_id), t.number, t.project_id, t.board_id, t.title,
	t.status, t.priority, t.kind, t.work_type, t.labels, t.locked, NOT t.live, coalesce(t.claim, ''), t.version, t.branch, t.worktree, t.position,
	coalesce((SELECT number FROM tickets WHERE id = t.parent_id AND live), 0),
	coalesce((SELECT group_concat(b.number || ':' || b.status, ' ') FROM dependencies d CROSS JOIN tickets b ON b.id = d.blocker_id WHERE d.ticket_id = t.id AND b.live), ''),
	(SELECT count(*) FROM tickets WHERE parent_id = t.id AND live = 1 AND status <> 'cancelled'),
	(SELECT count(*) FROM tickets WHERE parent_id = t.id AND live = 1 AND status = 'done')`

// summaries reads the tickets t that clause selects.
func summaries(db *gorm.DB, clause string, args ...any) ([]Summary, error) {
	list, err := readTickets(db, false, clause, args...)
	out := make([]Summary, len(list))
	for i := range list {
		out[i] = list[i].Summary
	}
	return out, err
}

// readTickets scans by hand because every list goes through it, and reflection would double its cost.
func readTickets(db *gorm.DB, whole bool, clause string, args ...any) ([]Ticket, error) {
	columns := summaryColumns
	if whole {
		columns += ", t.body, t.criteria, t.created_at, t.updated_at, t.source"
	}
	rows, err := db.Raw("SELECT "+columns+" FROM tickets t "+clause, args...).Rows()
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	list := []Ticket{}
	for rows.Next() {
		var (
			t                       Ticket
			project                 Project
			number, parent          int64
			blockers                string
			labels, claim, criteria []byte
		)
		into := []any{&t.ID, &project.Prefix, &number, &t.ProjectID, &t.BoardID, &t.Title, &t.Status, &t.Priority, &t.Kind, &t.WorkType,
			&labels, &t.Locked, &t.Trashed, &claim, &t.Version, &t.Branch, &t.Worktree, &t.Position, &parent, &blockers, &t.Children, &t.ChildrenDone}
		if whole {
			into = append(into, &t.Body, &criteria, &t.CreatedAt, &t.UpdatedAt, &t.Source)
		}
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		if err := cmp.Or(decode(labels, &t.Labels), decode(claim, &t.Claim), decode(criteria, &t.Criteria)); err != nil {
			return nil, err
		}
		t.Key, t.CreatedAt, t.UpdatedAt = project.Key(number), t.CreatedAt.UTC(), t.UpdatedAt.UTC()
		if parent != 0 {
			t.Parent = project.Key(parent)
		}
		t.BlockedBy, t.WaitingOn = []string{}, []string{}
		for blocker := range strings.FieldsSeq(blockers) {
			digits, status, _ := strings.Cut(blocker, ":")
			t.BlockedBy = append(t.BlockedBy, project.Prefix+"-"+digits)
			if !Status(status).Closed() {
				t.WaitingOn = append(t.WaitingOn, project.Prefix+"-"+digits)
			}
		}
		list = append(list, t)
	}
	return list, rows.Err()
}

func decode(text []byte, into any) error {
	if len(text) == 0 {
		return nil
	}
	return json.Unmarshal(text, into)
}

func getTicket(db *gorm.DB, projectID int64, key string) (Ticket, error) {
	prefix, number, _ := SplitKey(key)
	list, err := readTickets(db, true, "WHERE t.project_id = (SELECT id FROM projects WHERE prefix = ? AND ? IN (0, id)) AND t.number = ?", prefix, projectID, number)
	if err != nil {
		return Ticket{}, err
	}
	if len(list) == 0 {
		return Ticket{}, noSuchTicket(key)
	}
	return list[0], nil
}

// Get returns a ticket, also one in the trash.
func (b *Backlog) Get(ctx context.Context, projectID int64, key string) (Ticket, error) {
	return getTicket(b.store.Read(ctx), projectID, key)
}

// Get returns a ticket of the editor's project, also one in the trash.
func (e *Editor) Get(key string) (Ticket, error) { return getTicket(e.DB, e.Project.ID, key) }

// Whole returns the full tickets behind summaries, in the same order.
func (b *Backlog) Whole(ctx context.Context, list []Summary) ([]Ticket, error) {
	ids := make([]string, len(list))
	for i, ticket := range list {
		ids[i] = strconv.FormatInt(ticket.ID, 10)
	}
	return readTickets(b.store.Read(ctx), true, "JOIN json_each(?) wanted ON t.id = wanted.value ORDER BY wanted.key", "["+strings.Join(ids, ",")+"]")
}

// Detail is everything on a ticket's page but its history.
type Detail struct {
	Ticket Ticket `json:"ticket"`
	// Parent holds one ticket or none. Each of the other lists is cut at DetailPage.
	Parent     []Summary `json:"parent"`
	Children   []Summary `json:"children"`
	Blockers   []Summary `json:"blockers"`
	Dependents []Summary `json:"dependents"`
	Comments   []Comment `json:"comments"`
}

// Detail returns a ticket with what it is linked to.
func (b *Backlog) Detail(ctx context.Context, projectID int64, key string) (Detail, error) {
	return view(ctx, b, func(db *gorm.DB) (d Detail, err error) {
		if d.Ticket, err = getTicket(db, projectID, key); err != nil {
			return d, err
		}
		// Most tickets have few kinds of link, and each query spared is a fifth of the cost.
		linked := func(some bool, where string) []Summary {
			list := []Summary{}
			if some && err == nil {
				list, err = summaries(db, "WHERE t.live AND "+where+" ORDER BY t.number LIMIT ?", d.Ticket.ID, DetailPage)
			}
			return list
		}
		var has struct{ Children, Dependents, Comments bool }
		err = db.Raw(`SELECT EXISTS (SELECT 1 FROM tickets WHERE parent_id = @id) AS children, EXISTS (SELECT 1 FROM dependencies WHERE blocker_id = @id) AS dependents,
			EXISTS (SELECT 1 FROM comments WHERE ticket_id = @id) AS comments`, map[string]any{"id": d.Ticket.ID}).Scan(&has).Error
		d.Parent = linked(d.Ticket.Parent != "", "t.id = (SELECT parent_id FROM tickets WHERE id = ?)")
		d.Children = linked(has.Children, "t.parent_id = ?")
		d.Blockers = linked(len(d.Ticket.BlockedBy) > 0, "t.id IN (SELECT blocker_id FROM dependencies WHERE ticket_id = ?)")
		d.Dependents = linked(has.Dependents, "t.id IN (SELECT ticket_id FROM dependencies WHERE blocker_id = ?)")
		if d.Comments = []Comment{}; has.Comments && err == nil {
			d.Comments, err = commentsOf(db, d.Ticket.ID, 0, DetailPage)
		}
		return d, err
	})
}
