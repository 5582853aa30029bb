package backlog

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"downbeat/backend/fulltext"
)

// Search finds tickets by key, or by the words or word beginnings in them. The ticket with that key comes first, then
// matches in titles, then the rest; whole words before beginnings, and newer before older. It never ranks all matches,
// so a word that is in every ticket costs no more than a rare one.
func (b *Backlog) Search(ctx context.Context, projectID int64, text string, limit int) ([]Summary, error) {
	db, limit := b.store.Read(ctx), pageSize(limit)
	var numbers []int64
	if number := numberIn(text); number != 0 {
		prefix, _, _ := SplitKey(text)
		err := db.Raw("SELECT number FROM tickets WHERE project_id = (SELECT id FROM projects WHERE id = ? AND (prefix = ? OR ?)) AND number = ? AND live",
			projectID, prefix, !strings.Contains(text, "-"), number).Scan(&numbers).Error
		if err != nil {
			return nil, err
		}
	}
	for _, table := range []string{"ticket_titles", "ticket_texts"} {
		for _, prefixes := range []bool{false, true} {
			match := fulltext.Match(text, prefixes)
			if match == "" || len(numbers) >= limit {
				continue
			}
			found, err := matching(db, table, projectID, match, limit)
			if err != nil {
				return nil, err
			}
			numbers = append(numbers, slices.DeleteFunc(found, func(number int64) bool { return slices.Contains(numbers, number) })...)
		}
	}
	return numbered(db, projectID, numbers[:min(len(numbers), limit)])
}

// numberIn returns the number in "SHOP-42", "#42" or "42", and otherwise 0.
func numberIn(text string) int64 {
	if _, number, ok := SplitKey(text); ok {
		return number
	}
	number, _ := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(text), "#"), 10, 32)
	return number
}

func matching(db *gorm.DB, table string, projectID int64, match string, limit int) (numbers []int64, err error) {
	err = db.Raw("SELECT rowid & 0xffffffff FROM "+table+" WHERE "+table+" MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?",
		match, searchID(projectID, 0), searchID(projectID, maxNumber), limit).Scan(&numbers).Error
	return numbers, err
}

// numbered returns a project's tickets in the order of their numbers.
func numbered(db *gorm.DB, projectID int64, numbers []int64) ([]Summary, error) {
	if len(numbers) == 0 {
		return []Summary{}, nil
	}
	list, _ := json.Marshal(numbers)
	return summaries(db, "JOIN json_each(?) wanted ON t.number = wanted.value WHERE t.project_id = ? AND t.number IN ? ORDER BY wanted.key", string(list), projectID, numbers)
}
