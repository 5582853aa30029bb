package conductor

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"gorm.io/gorm"

	"downbeat/backend/fulltext"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

// What one block keeps, in bytes.
const (
	maxOutput  = 32 << 10
	maxArgs    = 8 << 10
	maxSummary = 2000
)

// appendMessage numbers the message in the same transaction that stores it, so a thread's numbers have no gaps.
func (t *Thread) appendMessage(tx *store.Tx, role turn.Role, runID string, block turn.Block) error {
	encoded, err := json.Marshal(clipped(block))
	if err != nil {
		return err
	}
	err = tx.Raw("UPDATE threads SET last_seq = last_seq + 1, updated_at = ? WHERE number = ? RETURNING last_seq", tx.Now, t.Number).Scan(&t.LastSeq).Error
	if err != nil {
		return err
	}
	var id int64
	err = tx.Raw("INSERT INTO messages (thread_id, seq, role, run_id, at, block) VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
		t.ID, t.LastSeq, role, runID, tx.Now, string(encoded)).Scan(&id).Error
	t.touch(tx, FeedMessage)
	if err != nil || block.Kind != turn.KindText {
		return err
	}
	return fulltext.Put(tx.DB, "thread_texts", id, block.Text)
}

func (t *Thread) note(tx *store.Tx, runID, text string) error {
	return t.appendMessage(tx, turn.RoleSystem, runID, turn.Block{Kind: turn.KindNote, Text: text})
}

// readMessages returns the first limit messages after one number or, with newest, the last limit before another.
func readMessages(db *gorm.DB, threadID string, after, before int64, limit int, newest bool) ([]turn.Message, error) {
	var rows []struct {
		Seq   int64
		Role  turn.Role
		RunID string
		At    time.Time
		Block string
	}
	order := "seq"
	if newest {
		order = "seq DESC"
	}
	err := db.Raw("SELECT seq, role, run_id, at, block FROM messages WHERE thread_id = ? AND seq > ? AND seq < ? ORDER BY "+order+" LIMIT ?",
		threadID, after, before, limit).Scan(&rows).Error
	messages := make([]turn.Message, len(rows))
	for i, row := range rows {
		messages[i] = turn.Message{Seq: row.Seq, Role: row.Role, RunID: row.RunID, At: row.At.UTC()}
		// One damaged message must not hide the rest.
		if json.Unmarshal([]byte(row.Block), &messages[i].Block) != nil {
			messages[i].Block = turn.Block{Kind: turn.KindError, Text: "This message is damaged and cannot be shown.", Details: clip(row.Block, maxOutput)}
		}
	}
	if newest {
		slices.Reverse(messages)
	}
	return messages, err
}

func clipped(block turn.Block) turn.Block {
	block.Details = clip(block.Details, maxOutput)
	if block.Kind != turn.KindText {
		block.Text = clip(block.Text, maxSummary)
	}
	if block.Trace != nil {
		trace := *block.Trace
		trace.Args, trace.Output, trace.Summary = clip(trace.Args, maxArgs), clip(trace.Output, maxOutput), clip(trace.Summary, maxSummary)
		block.Trace = &trace
	}
	return block
}

// clip keeps both ends of a long text, and says how much is missing between them.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(fmt.Sprintf("%s\n… %d bytes left out …\n%s", text[:limit/2], len(text)-limit, text[len(text)-limit/2:]), "")
}

// oneLine returns at most limit characters of text, on one line.
func oneLine(text string, limit int) string {
	text = strings.ToValidUTF8(text[:min(len(text), 8*limit)], "")
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "))
	if len(runes) <= limit {
		return string(runes)
	}
	return strings.TrimSpace(string(runes[:limit-1])) + "…"
}
