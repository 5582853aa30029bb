package backlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"downbeat/backend/fault"
)

// Limits on one ticket.
const (
	MaxTitle     = 500     // characters
	MaxBody      = 1 << 20 // bytes; also of a comment
	MaxLabels    = 50
	MaxLabel     = 100 // characters
	MaxCriteria  = 200
	MaxCriterion = 5000 // characters
	MaxBlockers  = 1000
)

// cleanLine puts text on one line, without the control characters that would act on a terminal.
func cleanLine(what, text string, limit int) (string, error) {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool { return r == ' ' || unicode.IsControl(r) }), " ")
	if text = strings.TrimSpace(text); text == "" {
		return "", fault.New(fault.Invalid, "%s cannot be empty", what)
	}
	if length := utf8.RuneCountInString(text); length > limit {
		return "", fault.New(fault.Invalid, "%s can have %d characters, and this one has %d. Shorten it", what, limit, length)
	}
	return text, nil
}

func cleanBody(what, text string) (string, error) {
	if len(text) > MaxBody {
		return "", fault.New(fault.Invalid, "%s can hold %d MB, and this one has %d bytes. Shorten it, or link to a file", what, MaxBody>>20, len(text))
	}
	return strings.ToValidUTF8(text, "\uFFFD"), nil
}

func cleanLabels(labels []string) ([]string, error) {
	clean := []string{}
	for _, label := range labels {
		if strings.TrimSpace(label) == "" {
			continue
		}
		label, err := cleanLine("a label", label, MaxLabel)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(clean, func(other string) bool { return strings.EqualFold(other, label) }) {
			clean = append(clean, label)
		}
		if len(clean) > MaxLabels {
			return nil, fault.New(fault.Invalid, "a ticket can have %d labels", MaxLabels)
		}
	}
	return clean, nil
}

func cleanCriteria(criteria []Criterion) (clean []Criterion, err error) {
	if len(criteria) > MaxCriteria {
		return nil, fault.New(fault.Invalid, "a ticket can have %d acceptance criteria. Split the ticket", MaxCriteria)
	}
	clean = []Criterion{}
	for _, criterion := range criteria {
		if strings.TrimSpace(criterion.Text) == "" {
			continue
		}
		if criterion.Text, err = cleanLine("an acceptance criterion", criterion.Text, MaxCriterion); err != nil {
			return nil, err
		}
		clean = append(clean, criterion)
	}
	return clean, nil
}

// oneOf accepts a value as people type it: "In progress", "in-progress", "TODO".
func oneOf[T ~string](what string, value T, allowed []T) (T, error) {
	if slices.Contains(allowed, value) {
		return value, nil
	}
	squeeze := strings.NewReplacer(" ", "", "-", "", "_", "")
	typed := squeeze.Replace(string(value))
	for _, candidate := range allowed {
		if strings.EqualFold(typed, squeeze.Replace(string(candidate))) {
			return candidate, nil
		}
	}
	return "", fault.New(fault.Invalid, "%q is not a %s. Use one of: %s", value, what, strings.ReplaceAll(strings.Trim(fmt.Sprint(allowed), "[]"), " ", ", "))
}

// ParseStatus reads a status as people type it.
func ParseStatus(text string) (Status, error) { return oneOf("status", Status(text), Statuses()) }

// clean checks and tidies everything that a person or an agent can set.
func (r *row) clean() error {
	var errs [8]error
	r.Title, errs[0] = cleanLine("a ticket's title", r.Title, MaxTitle)
	r.Body, errs[1] = cleanBody("a ticket's body", r.Body)
	r.Labels, errs[2] = cleanLabels(r.Labels)
	r.Criteria, errs[3] = cleanCriteria(r.Criteria)
	r.Status, errs[4] = oneOf("status", r.Status, Statuses())
	r.Priority, errs[5] = oneOf("priority", r.Priority, Priorities())
	r.Kind, errs[6] = oneOf("kind", r.Kind, Kinds())
	r.WorkType, errs[7] = oneOf("work type", r.WorkType, WorkTypes())
	return cmp.Or(errs[:]...)
}
