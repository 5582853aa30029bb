package backlog

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/fulltext"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
)

// row is a ticket as stored.
type row struct {
	ID        int64
	ProjectID int64
	BoardID   int64
	Number    int64
	Live      bool
	Status    Status
	Position  float64
	Priority  Priority
	Kind      Kind
	WorkType  WorkType
	ParentID  *int64
	Locked    bool
	Version   int64
	CreatedAt time.Time
	UpdatedAt time.Time
	Source    string
	Branch    string
	Worktree  string
	Claim     *Claim   `gorm:"serializer:json"`
	Labels    []string `gorm:"serializer:json"`
	Title     string
	Criteria  []Criterion `gorm:"serializer:json"`
	Body      string
	Key       string `gorm:"->"`
}

func (row) TableName() string { return "tickets" }

// Names in the ledger that are more than a plain value.
const (
	fieldParent   = "parent"
	fieldPosition = "position"
	fieldBlocker  = "blocker:" // followed by its id
	fieldComment  = "comment:" // followed by its id
)

// field is a value that the ledger records under name.
type field struct {
	name, column string
	pointer      any
}

func (r *row) fields() []field {
	return []field{
		{ledger.FieldLive, "live", &r.Live},
		{"title", "title", &r.Title},
		{"body", "body", &r.Body},
		{"criteria", "criteria", &r.Criteria},
		{"status", "status", &r.Status},
		{"priority", "priority", &r.Priority},
		{"kind", "kind", &r.Kind},
		{"workType", "work_type", &r.WorkType},
		{"labels", "labels", &r.Labels},
		{"locked", "locked", &r.Locked},
		{"claim", "claim", &r.Claim},
		{"board", "board_id", &r.BoardID},
		{fieldParent, "parent_id", &r.ParentID},
		{fieldPosition, "position", &r.Position},
	}
}

const selectRow = "SELECT t.*, p.prefix || '-' || t.number AS key FROM tickets t JOIN projects p ON p.id = t.project_id "

// SplitKey takes a key apart, in any letter case.
func SplitKey(key string) (prefix string, number int64, ok bool) {
	prefix, digits, _ := strings.Cut(strings.TrimSpace(key), "-")
	number, err := strconv.ParseInt(digits, 10, 64)
	return strings.ToUpper(prefix), number, err == nil && number > 0 && prefix != ""
}

// findRow also returns a ticket in the trash.
func findRow(db *gorm.DB, projectID int64, key string) (*row, error) {
	prefix, number, _ := SplitKey(key)
	var r row
	if err := db.Raw(selectRow+"WHERE p.prefix = ? AND t.number = ?", prefix, number).Scan(&r).Error; err != nil {
		return nil, err
	}
	if r.ID == 0 || projectID != 0 && r.ProjectID != projectID {
		return nil, noSuchTicket(key)
	}
	return &r, nil
}

func noSuchTicket(key string) error {
	if _, _, ok := SplitKey(key); !ok {
		return fault.New(fault.Invalid, "%.60q is not a ticket key. A key is a prefix and a number, such as SHOP-42", key)
	}
	return fault.New(fault.NotFound, "there is no ticket %.60s in this project. Search or list the tickets to find its key", strings.ToUpper(key))
}

// rowByID returns a row with no ID when the ticket has been deleted for good.
func rowByID(db *gorm.DB, id int64) (*row, error) {
	var r row
	err := db.Raw(selectRow+"WHERE t.id = ?", id).Scan(&r).Error
	return &r, err
}

// save writes the named columns as a new version.
func (r *row) save(tx *store.Tx, columns ...string) error {
	r.Version++
	r.UpdatedAt = tx.Now
	tx.Touch(FeedTicket, r.ProjectID, r.Key)
	if err := tx.Select(append(columns, "version", "updated_at")).UpdateColumns(r).Error; err != nil {
		return err
	}
	changed := func(names ...string) bool {
		return slices.ContainsFunc(columns, func(column string) bool { return slices.Contains(names, column) })
	}
	if r.Live && changed("live", "board_id") {
		if err := reviveBoard(tx, r); err != nil {
			return err
		}
	}
	if changed("live", "title", "body", "criteria", "labels") {
		return r.index(tx.DB, changed("live", "title"))
	}
	return nil
}

// reviveBoard gives a ticket that comes back its board back.
func reviveBoard(tx *store.Tx, r *row) error {
	revived := tx.Exec("UPDATE boards SET live = true WHERE id = ? AND NOT live", r.BoardID)
	if revived.RowsAffected > 0 {
		tx.Touch(FeedProject, r.ProjectID, "")
	}
	return revived.Error
}

// searchID is a ticket's rowid in the search tables.
func searchID(projectID, number int64) int64 { return projectID<<32 | number }

// index keeps the search tables in step; they hold no ticket that is in the trash.
func (r *row) index(db *gorm.DB, titleToo bool) error {
	id := searchID(r.ProjectID, r.Number)
	if !r.Live {
		if err := fulltext.Delete(db, "ticket_titles", id); err != nil {
			return err
		}
		return fulltext.Delete(db, "ticket_texts", id)
	}
	if titleToo {
		if err := fulltext.Put(db, "ticket_titles", id, r.Title); err != nil {
			return err
		}
	}
	return fulltext.Put(db, "ticket_texts", id, r.searchText())
}

func (r *row) searchText() string {
	parts := append([]string{r.Title, r.Body}, r.Labels...)
	for _, criterion := range r.Criteria {
		parts = append(parts, criterion.Text)
	}
	return strings.Join(parts, "\n")
}

// ticketEntity is how the ledger reverts a ticket's changes.
type ticketEntity struct{}

func (ticketEntity) Describe(db *gorm.DB, id int64) (key, title string, err error) {
	r, err := rowByID(db, id)
	return r.Key, r.Title, err
}

func (ticketEntity) Set(tx *store.Tx, id int64, name string, value json.RawMessage) error {
	r, err := rowByID(tx.DB, id)
	if err != nil {
		return err
	}
	if other, ok := fieldID(name, fieldBlocker); ok {
		return keepIfRefused(setDependency(tx, r, other, string(value) == "true"))
	}
	if comment, ok := fieldID(name, fieldComment); ok {
		return setCommentLive(tx, r, comment, string(value) == "true")
	}
	fields := r.fields()
	index := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
	if index < 0 {
		return fmt.Errorf("a ticket has no field %q", name)
	}
	if err := json.Unmarshal(value, fields[index].pointer); err != nil {
		return err
	}
	if name == fieldParent {
		if err := checkParent(tx.DB, r); err != nil {
			return keepIfRefused(err)
		}
	}
	return r.save(tx, fields[index].column)
}

func (ticketEntity) SetLive(tx *store.Tx, ids []int64, live bool) error {
	const chosen = " id IN (SELECT value FROM json_each(?))"
	list, _ := json.Marshal(ids)
	var rows []row
	err := errors.Join(
		tx.Exec("UPDATE tickets SET live = ?, version = version + 1, updated_at = ? WHERE"+chosen, live, tx.Now, string(list)).Error,
		tx.Raw(selectRow+"WHERE t."+chosen, string(list)).Scan(&rows).Error)
	titles, texts, boards := map[int64]string{}, map[int64]string{}, map[int64]bool{}
	for _, r := range rows {
		tx.Touch(FeedTicket, r.ProjectID, r.Key)
		id := searchID(r.ProjectID, r.Number)
		if titles[id], texts[id] = r.Title, r.searchText(); live && !boards[r.BoardID] {
			boards[r.BoardID], err = true, errors.Join(err, reviveBoard(tx, &r))
		}
	}
	if live {
		return errors.Join(err, fulltext.PutMany(tx.DB, "ticket_titles", titles), fulltext.PutMany(tx.DB, "ticket_texts", texts))
	}
	gone := slices.Sorted(maps.Keys(titles))
	return errors.Join(err, fulltext.Delete(tx.DB, "ticket_titles", gone...), fulltext.Delete(tx.DB, "ticket_texts", gone...))
}

func fieldID(name, prefix string) (int64, bool) {
	digits, ok := strings.CutPrefix(name, prefix)
	id, _ := strconv.ParseInt(digits, 10, 64)
	return id, ok
}

func keepIfRefused(err error) error {
	if err != nil && fault.CodeOf(err) != fault.Internal {
		return ledger.ErrKeep
	}
	return err
}
