package backlog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"downbeat/backend/fulltext"
)

const (
	// Above this share of common words, two titles are taken for the same work. One changed word in five is not.
	similarity        = 0.8
	similarCandidates = 100
	similarNamed      = 5
	wordsSearched     = 6
)

// Similar returns the tickets whose titles closely match title.
func (b *Backlog) Similar(ctx context.Context, projectID int64, title string) ([]Summary, error) {
	db, words := b.store.Read(ctx), keyWords(title)
	if len(words) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	// Numbers must be equal, so they are always searched for; of the longest other words one may be missing.
	var required, optional []string
	for _, word := range words {
		if hasDigit(word) {
			required = append(required, `"`+word+`"`)
		} else if len(optional) < wordsSearched {
			optional = append(optional, `"`+word+`"`)
		}
	}
	required = required[:min(len(required), wordsSearched)]
	alternatives := []string{strings.Join(slices.Concat(required, optional), " ")}
	for i := range optional {
		if rest := slices.Concat(required, optional[:i], optional[i+1:]); len(rest) > 0 {
			alternatives = append(alternatives, strings.Join(rest, " "))
		}
	}
	numbers, err := matching(db, "ticket_titles", projectID, "("+strings.Join(alternatives[min(1, len(alternatives)-1):], ") OR (")+")", similarCandidates)
	if err == nil && len(numbers) == similarCandidates {
		// So many near misses could hide an older ticket that has every word.
		var exact []int64
		exact, err = matching(db, "ticket_titles", projectID, alternatives[0], similarCandidates)
		numbers = append(numbers, exact...)
	}
	if err != nil || len(numbers) == 0 {
		return nil, err
	}
	var candidates []struct {
		Number int64
		Title  string
	}
	if err := db.Raw("SELECT number, title FROM tickets WHERE project_id = ? AND number IN ?", projectID, numbers).Scan(&candidates).Error; err != nil {
		return nil, err
	}
	numbers = nil
	for _, candidate := range candidates {
		if len(numbers) < similarNamed && alike(words, keyWords(candidate.Title)) {
			numbers = append(numbers, candidate.Number)
		}
	}
	return numbered(db, projectID, numbers)
}

// keyWords returns a title's distinct words, without the English ones that carry no meaning.
func keyWords(title string) []string {
	words := slices.DeleteFunc(fulltext.Words(title), func(word string) bool {
		return slices.Contains([]string{"an", "the", "to", "of", "for", "in", "on", "and", "is"}, word)
	})
	// A closing "a" is a name, as in "Plan A".
	for i := len(words) - 2; i >= 0; i-- {
		if words[i] == "a" {
			words = slices.Delete(words, i, i+1)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func alike(a, b []string) bool {
	shared := 0
	for _, pair := range [][2][]string{{a, b}, {b, a}} {
		for _, word := range pair[0] {
			if slices.ContainsFunc(pair[1], func(other string) bool { return stem(other) == stem(word) }) {
				shared++
			} else if hasDigit(word) {
				return false
			}
		}
	}
	return float64(shared)/float64(len(a)+len(b)) > similarity
}

func stem(word string) string {
	for _, ending := range []string{"ing", "ed", "s", "e"} {
		if shorter := strings.TrimSuffix(word, ending); len(shorter) >= 3 {
			word = shorter
		}
	}
	return word
}

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }
