package conductor

import (
	"context"
	"encoding/json"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

const (
	maxCardData = 64 << 10
	maxCards    = 100
	// ByPerson is a card's ChangedBy after the person has edited it.
	ByPerson = "You"
)

func readCards(db *gorm.DB, threadID string) ([]turn.Card, error) {
	cards := []turn.Card{}
	err := db.Raw("SELECT id, schema, title, version, changed_by, CAST(data AS BLOB) AS data FROM cards WHERE thread_id = ? ORDER BY rowid", threadID).Scan(&cards).Error
	return cards, err
}

// putCard shows a new card or updates one in place. A card with a Version is refused unless that is the current one.
func (t *Thread) putCard(tx *store.Tx, runID string, card turn.Card, by string) (turn.Card, error) {
	if card.ID == "" || len(card.ID) > maxTitle || len(card.Data) > maxCardData || !json.Valid(card.Data) {
		return card, fault.New(fault.Invalid, "a card needs a short id, and JSON data of at most %d kB", maxCardData>>10)
	}
	var stored struct{ Version, Cards int64 }
	err := tx.Raw("SELECT coalesce(max(version) FILTER (WHERE id = ?), 0) AS version, count(*) AS cards FROM cards WHERE thread_id = ?", card.ID, t.ID).Scan(&stored).Error
	switch {
	case err != nil:
		return card, err
	case card.Version != 0 && card.Version != stored.Version:
		return card, fault.New(fault.Stale, "the card %s has changed since version %d and is now at version %d. Look at it again first", card.ID, card.Version, stored.Version)
	case stored.Version == 0 && stored.Cards >= maxCards:
		return card, fault.New(fault.Refused, "a thread can hold %d cards. Update one of them instead", maxCards)
	}
	card.Version, card.ChangedBy, card.Title, card.Schema = stored.Version+1, by, oneLine(card.Title, maxTitle), oneLine(card.Schema, maxTitle)
	t.touch(tx, FeedCard)
	err = tx.Exec(`INSERT INTO cards VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
		SET schema = excluded.schema, title = excluded.title, version = excluded.version, changed_by = excluded.changed_by, data = excluded.data`,
		t.ID, card.ID, card.Schema, card.Title, card.Version, by, string(card.Data)).Error
	if err != nil || card.Version > 1 {
		return card, err
	}
	return card, t.appendMessage(tx, turn.RoleAgent, runID, turn.Block{Kind: turn.KindCard, Card: &card})
}

// EditCard stores the person's edit of a card, at the Version they saw. The agent sees it at its next turn.
func (c *Conductor) EditCard(ctx context.Context, threadID string, card turn.Card) (saved turn.Card, err error) {
	if card.Version == 0 {
		return card, fault.New(fault.Invalid, "an edit must name the version of the card that it changes")
	}
	err = c.change(ctx, threadID, func(tx *store.Tx, thread *Thread) (err error) {
		saved, err = thread.putCard(tx, "", card, ByPerson)
		return err
	})
	return saved, err
}
