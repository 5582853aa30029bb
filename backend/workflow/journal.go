package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"downbeat/backend/fault"
)

// Entry is one line of a run's journal, which is only ever appended to.
type Entry struct {
	Path string
	Kind string
	Data json.RawMessage
}

// The kinds of entry.
const (
	entryDone    = "done"    // the step's result
	entryExcused = "excused" // an optional step's failure
	entryState   = "state"   // how far an unfinished step has come; it takes in the answers before it
	entryAnswer  = "answer"  // the person's answer to one question
)

// finished is the data of entryDone and entryExcused.
type finished struct {
	Kind   Kind            `json:"kind"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
	Cost
}

type answer struct {
	ID     string   `json:"id"`
	Values []string `json:"values"`
}

// AnswerEntry is the entry to append when the person answers a waiting question: the options picked, or their words.
func AnswerEntry(path, questionID string, values []string) Entry {
	data, _ := json.Marshal(answer{questionID, values})
	return Entry{path, entryAnswer, data}
}

// memory is what the journal says of one execution of a step.
type memory struct {
	finished *finished
	state    json.RawMessage
	answers  []answer
}

type journal struct {
	append func(Entry) error
	mu     sync.Mutex
	byPath map[string]*memory
}

func readJournal(entries []Entry, appendEntry func(Entry) error) (*journal, error) {
	j := &journal{append: appendEntry, byPath: make(map[string]*memory, len(entries))}
	for _, entry := range entries {
		if err := j.apply(entry); err != nil {
			return nil, fmt.Errorf("the journal's entry for the step %s is damaged: %w", entry.Path, err)
		}
	}
	return j, nil
}

func (j *journal) apply(entry Entry) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	m := j.byPath[entry.Path]
	if m == nil {
		m = &memory{}
		j.byPath[entry.Path] = m
	}
	switch entry.Kind {
	case entryState:
		m.state, m.answers = entry.Data, nil
		return nil
	case entryAnswer:
		m.answers = append(m.answers, answer{})
		return json.Unmarshal(entry.Data, &m.answers[len(m.answers)-1])
	}
	*m = memory{}
	return json.Unmarshal(entry.Data, &m.finished)
}

func (j *journal) recall(path string) memory {
	j.mu.Lock()
	defer j.mu.Unlock()
	if m := j.byPath[path]; m != nil {
		return *m
	}
	return memory{}
}

// unsaved is a failure to write the journal. It ends the run: no retry or optional step may hide it.
type unsaved struct{ error }

func (j *journal) write(path, kind string, value any) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	entry := Entry{path, kind, data}
	if err := j.append(entry); err != nil {
		return unsaved{fmt.Errorf("the step %s could not be recorded: %w", path, err)}
	}
	return j.apply(entry)
}

// fits refuses a definition under which a stored result would be lost or would mean something else.
func (j *journal) fits(p *Program) error {
	nodes := map[string]*Node{}
	indexByShape(p.Nodes, "", nodes)
	for path, m := range j.byPath {
		if m.finished == nil {
			continue
		}
		var why error
		switch n := nodes[shapeOf(path)]; {
		case n == nil:
			why = errors.New("it has been removed, renamed or moved")
		case n.Kind != m.finished.Kind:
			why = fmt.Errorf("it was a %s step and is now a %s step", m.finished.Kind, n.Kind)
		case m.finished.Error == "" && n.result != nil:
			result, _ := decode(m.finished.Result)
			why = n.result.check(result)
		}
		if why != nil {
			return fault.New(fault.Conflict, "the stored result of the step %s does not fit the workflow as it now is: %w. Put the step back, or start a new run", path, why)
		}
	}
	return nil
}

// indexByShape keys steps by their paths without the numbers. Only loops, foreaches and nested workflows are part of
// a path, so steps can be regrouped in other ways between resumes.
func indexByShape(nodes []*Node, prefix string, into map[string]*Node) {
	for _, n := range nodes {
		into[prefix+n.Name] = n
		switch n.Kind {
		case KindLoop, KindForeach:
			indexByShape(n.Children, prefix+n.Name+"[]/", into)
		case KindWorkflow:
			indexByShape(n.Program.Nodes, prefix+n.Name+"/", into)
		default:
			indexByShape(n.Children, prefix, into)
		}
	}
}

func shapeOf(path string) string {
	inside := false
	return strings.Map(func(r rune) rune {
		if inside && r != ']' {
			return -1
		}
		inside = r == '['
		return r
	}, path)
}
