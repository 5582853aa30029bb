package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxQuestions = 10
	maxOptions   = 50
)

func checkQuestions(questions []Question) error {
	if len(questions) == 0 || len(questions) > maxQuestions {
		return fmt.Errorf("a questionnaire needs from 1 to %d questions", maxQuestions)
	}
	for i, q := range questions {
		switch {
		case q.ID == "" || strings.TrimSpace(q.Text) == "":
			return errors.New("each question needs an id and a text")
		case slices.ContainsFunc(questions[:i], func(other Question) bool { return other.ID == q.ID }):
			return fmt.Errorf("two questions have the id %q", q.ID)
		case len(q.Options) > maxOptions:
			return fmt.Errorf("a question can have %d options", maxOptions)
		}
	}
	return nil
}

// answersSchema describes the result of a questionnaire.
func answersSchema(questions []Question) Schema {
	properties := Schema{}
	for _, q := range questions {
		schema := q.Schema
		if schema == nil {
			schema = Schema{"type": "string"}
		}
		if q.Multiple {
			schema = Schema{"type": "array", "items": schema}
		}
		properties[q.ID] = schema
	}
	return objectOf(properties)
}

// textsAsText undoes a template's keeping of types where a questionnaire needs text. A list among options is spread.
func textsAsText(questions any) any {
	for _, question := range questions.([]any) {
		fields := question.(map[string]any)
		fields["text"] = asText(fields["text"])
		given, _ := asStored(fields["options"])
		options, _ := given.([]any)
		var texts []string
		for _, option := range options {
			list, isList := option.([]any)
			if !isList {
				list = []any{option}
			}
			for _, one := range list {
				texts = append(texts, asText(one))
			}
		}
		fields["options"] = texts
	}
	return questions
}

// await returns a questionnaire's answers, or notes the questions that still lack a valid one and blocks.
func (f frame) await(n *Node, questions []Question) (map[string]any, error) {
	if err := checkQuestions(questions); err != nil {
		return nil, final{err}
	}
	path, results := f.path+n.Name, map[string]any{}
	given := f.journal.recall(path).answers
	var open []Open
	for _, q := range questions {
		waiting := Open{Step: f.ids + n.Name, Path: path, Question: q}
		for _, one := range given {
			if one.ID != q.ID || results[q.ID] != nil {
				continue
			}
			if value, err := q.read(one.Values); err == nil {
				results[q.ID] = value
			} else {
				waiting.Tries, waiting.Wrong = waiting.Tries+1, err.Error()
			}
		}
		if results[q.ID] == nil {
			open = append(open, waiting)
		}
	}
	if len(open) == 0 {
		return results, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.open = append(f.open, open...)
	return nil, errBlocked
}

// read turns what the person picked or typed into the answer.
func (q Question) read(texts []string) (any, error) {
	if len(texts) == 0 {
		return nil, errors.New("an answer is needed")
	}
	if !q.Multiple {
		// An option with words of their own beside it is one answer.
		texts = []string{strings.Join(texts, ", ")}
	}
	check, err := newContract(q.Schema)
	values := make([]any, len(texts))
	for i, text := range texts {
		text = strings.TrimSpace(text)
		if at := slices.IndexFunc(q.Options, func(option string) bool { return strings.EqualFold(option, text) }); at >= 0 {
			text = q.Options[at]
		} else if !q.Shown().FreeText {
			return nil, fmt.Errorf("%.80q is not one of: %s", text, strings.Join(q.Options, ", "))
		}
		var unfit error
		values[i], unfit = typed(text, q.Schema["type"])
		err = cmp.Or(err, unfit, check.check(values[i]))
	}
	if q.Multiple {
		return values, err
	}
	return values[0], err
}

func typed(text string, kind any) (any, error) {
	switch kind {
	case "integer", "number":
		number, err := strconv.ParseFloat(text, 64)
		if _, finite := encode(number); err != nil || finite != nil {
			return nil, fmt.Errorf("%.80q is not a number, such as 1500 or 2.5", text)
		}
		return wholeNumbers(number), nil
	case "boolean":
		yes := slices.Contains([]string{"yes", "y", "true"}, strings.ToLower(text))
		if !yes && !slices.Contains([]string{"no", "n", "false"}, strings.ToLower(text)) {
			return nil, fmt.Errorf("%.80q is neither yes nor no", text)
		}
		return yes, nil
	}
	return text, nil
}
