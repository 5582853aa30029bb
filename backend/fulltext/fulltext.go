// Package fulltext prepares text for SQLite's FTS5, and typed searches for MATCH.
//
// Words are cut here rather than by FTS5's tokenizer, which takes a whole Chinese or Japanese sentence for one word.
package fulltext

import (
	"encoding/json"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"gorm.io/gorm"
)

const maxQueryTerms = 32

// Words returns text's words in lower case and without accents. In scripts written without spaces each letter is a word.
func Words(text string) []string { return strings.Fields(Indexed(text)) }

// Indexed is what to store in an FTS5 table that uses the ascii tokenizer.
func Indexed(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	// Composed again afterwards, so that Hangul syllables and voiced kana stay whole.
	for _, r := range norm.NFC.String(strings.Map(dropAccent, norm.NFKD.String(text))) {
		switch {
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
			out.WriteByte(' ')
			out.WriteRune(r)
			out.WriteByte(' ')
		case unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
			writeFolded(&out, unicode.ToLower(r))
		default:
			out.WriteByte(' ')
		}
	}
	return out.String()
}

func dropAccent(r rune) rune {
	if r >= 0x300 && r <= 0x36f {
		return -1
	}
	return r
}

// writeFolded covers the letters that people type without their stroke, which Unicode does not decompose.
func writeFolded(out *strings.Builder, r rune) {
	switch r {
	case 'ß':
		out.WriteString("ss")
	case 'ø':
		out.WriteByte('o')
	case 'ł':
		out.WriteByte('l')
	case 'đ':
		out.WriteByte('d')
	case 'ı':
		out.WriteByte('i')
	case 'ς':
		out.WriteRune('σ')
	default:
		out.WriteRune(r)
	}
}

// Match turns a typed search into a MATCH expression that needs every term, or "" if it has none. Nothing typed is syntax.
func Match(search string, prefixes bool) string {
	var phrases []string
	for term := range strings.FieldsSeq(search) {
		words := Words(term)
		if len(words) == 0 || len(phrases) == maxQueryTerms {
			continue
		}
		phrase := `"` + strings.Join(words[:min(len(words), maxQueryTerms)], " ") + `"`
		if prefixes {
			phrase += "*"
		}
		phrases = append(phrases, phrase)
	}
	return strings.Join(phrases, " ")
}

// Put sets the text of one row of an FTS5 table.
func Put(db *gorm.DB, table string, rowid int64, text string) error {
	return db.Exec("INSERT OR REPLACE INTO "+table+" (rowid, words) VALUES (?, ?)", rowid, Indexed(text)).Error
}

// PutMany adds rows in one statement, since FTS5 writes a new segment for each.
func PutMany(db *gorm.DB, table string, texts map[int64]string) error {
	indexed := make(map[int64]string, len(texts))
	for rowid, text := range texts {
		indexed[rowid] = Indexed(text)
	}
	rows, err := json.Marshal(indexed)
	if err != nil {
		return err
	}
	return db.Exec("INSERT INTO "+table+" (rowid, words) SELECT CAST(key AS INTEGER), value FROM json_each(?)", string(rows)).Error
}

// Delete removes rows of an FTS5 table.
func Delete(db *gorm.DB, table string, rowids ...int64) error {
	list, _ := json.Marshal(rowids)
	return db.Exec("DELETE FROM "+table+" WHERE rowid IN (SELECT value FROM json_each(?))", string(list)).Error
}
