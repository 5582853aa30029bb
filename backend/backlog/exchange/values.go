package exchange

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"downbeat/backend/backlog"
)

// squeeze reduces a name to its letters and digits in lower case, so that "To Do", "to-do" and "TODO" are one.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(text))
}

// plain drops the differences between two spellings of a title that nobody can see or would mean.
func plain(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(text)), " "))
}

func statusNamed(name string) backlog.Status {
	switch squeeze(name) {
	case "backlog", "triage", "icebox", "draft", "idea", "someday", "later", "deferred", "onhold", "pinned":
		return backlog.StatusBacklog
	case "todo", "open", "new", "ready", "notstarted", "unstarted", "planned", "next", "reopened", "selectedfordevelopment", "blocked", "pending":
		return backlog.StatusTodo
	case "inprogress", "doing", "started", "active", "wip", "indevelopment", "hooked", "ongoing":
		return backlog.StatusInProgress
	case "inreview", "review", "codereview", "underreview", "readyforreview", "qa", "inqa", "testing", "intesting":
		return backlog.StatusInReview
	case "done", "closed", "resolved", "complete", "completed", "finished", "fixed", "shipped", "released", "merged":
		return backlog.StatusDone
	case "cancelled", "canceled", "wontdo", "wontfix", "notplanned", "duplicate", "rejected", "declined", "abandoned", "obsolete", "cannotreproduce":
		return backlog.StatusCancelled
	}
	return ""
}

// setStatus keeps a status that has no match as a label. fallback is the tracker's broader word for it, if it has one.
func (b *Batch) setStatus(it *item, name, fallback string) {
	if it.Status = statusNamed(name); it.Status != "" {
		return
	}
	if it.Status = statusNamed(fallback); name == "" {
		return
	}
	if it.Status == "" {
		it.Status = backlog.StatusBacklog
	}
	it.Labels = append(it.Labels, fmt.Sprintf("%.80s", name))
	b.notes.add(it.label(), "The status %.40q became %s, with that name as a label", name, strings.ReplaceAll(string(it.Status), "_", " "))
}

// setPriority does not read bare numbers, which some count up and others down.
func (b *Batch) setPriority(it *item, name string) {
	switch squeeze(name) {
	case "urgent", "highest", "critical", "blocker", "p0":
		it.Priority = backlog.PriorityUrgent
	case "high", "major", "p1":
		it.Priority = backlog.PriorityHigh
	case "medium", "med", "normal", "p2":
		it.Priority = backlog.PriorityMedium
	case "low", "lowest", "minor", "trivial", "p3", "p4":
		it.Priority = backlog.PriorityLow
	case "none", "nopriority":
	default:
		if name != "" && name != "-" {
			it.Labels = append(it.Labels, fmt.Sprintf("priority %.80s", name))
			b.notes.add(it.label(), "The priority %.40q is not one of urgent, high, medium and low, so it became a label", name)
		}
	}
}

// setType makes a label of any type that says more than "a ticket".
func (it *item) setType(name string) {
	switch squeeze(name) {
	case "epic":
		it.Kind = backlog.KindEpic
	case "", "ticket", "task", "subtask", "issue":
	default:
		it.Labels = append(it.Labels, fmt.Sprintf("%.80s", strings.ToLower(name)))
	}
}

// time reads only dates that cannot be mistaken, so never 01/02/2027. One without a zone is UTC.
func (b *Batch) time(it *item, text string) time.Time {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}
	}
	at, ok := parseTime(text)
	if !ok {
		b.notes.add(fmt.Sprintf("%s: %s", it.label(), text), "A date was not in a form such as 2027-01-31, so the time of the import stands in for it")
	}
	return at
}

func parseTime(text string) (time.Time, bool) {
	text, _, _ = strings.Cut(text, " (") // JavaScript adds the zone's name
	for _, layout := range []string{
		time.RFC3339, "2006-01-02 15:04:05", "2006-01-02 15:04", time.DateOnly, "2/Jan/06 3:04 PM", "2/Jan/06 15:04", "2/Jan/2006 3:04 PM", "2/Jan/2006 15:04",
		"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05Z0700", "2006/1/2", "2006/1/2 15:04", "2006/1/2 15:04:05",
		"Mon Jan 2 2006 15:04:05 GMT-0700", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "2-Jan-06", "2-Jan-2006",
		"2.1.2006", "2.1.2006 15:04", "2.1.2006 15:04:05",
	} {
		if at, err := time.Parse(layout, text); err == nil && at.UTC().Year() >= 1 && at.UTC().Year() <= 9999 {
			return at.UTC(), true
		}
	}
	return time.Time{}, false
}

// splitList reads a cell that holds several values.
func splitList(cell string) []string {
	values := strings.FieldsFunc(cell, func(r rune) bool { return r == ',' || r == ';' || r == '\n' })
	for i := range values {
		values[i] = strings.TrimSpace(values[i])
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// checklist reads one criterion a line, with or without a bullet or a box.
func checklist(text string) (criteria []backlog.Criterion) {
	for line := range strings.Lines(text) {
		var criterion backlog.Criterion
		line = strings.TrimSpace(line)
		for _, bullet := range []string{"- ", "* ", "• "} {
			line = strings.TrimPrefix(line, bullet)
		}
		if box := strings.ToLower(line[:min(len(line), 4)]); box == "[ ] " || box == "[x] " {
			criterion.Done, line = box == "[x] ", line[4:]
		}
		criterion.Text = line
		criteria = append(criteria, criterion)
	}
	return criteria
}
