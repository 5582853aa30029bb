package library

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/textfile"
)

const (
	playbookFile = "SKILL.md"
	maxID        = 64
	maxWhen      = 1024 // characters, as in Agent Skills
)

// Playbook is a method that agents follow. Its fields recommend and gate; none grants a permission.
type Playbook struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// When is its trigger, which is all that a prompt holds of it.
	When  string   `json:"when"`
	Tools []string `json:"tools"`
	// It is offered only for these WorkTypes, if it names any, and to turns that have every capability it Requires.
	WorkTypes []string `json:"workTypes"`
	Requires  []string `json:"requires"`
	Optional  []string `json:"optional"`
	Outputs   []string `json:"outputs"`
	Body      string   `json:"body"`
	Origin
}

// Origin is where a playbook comes from.
type Origin struct {
	// Source is "project", "user", or "plugin:" and a plugin's name.
	Source string `json:"source"`
	// Folder is the name of its folder, which is usually its id.
	Folder string `json:"folder"`
}

// Capabilities lists what a turn can have, and so what a playbook can require.
func Capabilities() []string { return []string{"repository", "edit", "commands", "images"} }

// parsePlaybook also takes an Agent Skills file, whose name and description serve as id and trigger.
func parsePlaybook(path, folder, text string) (Playbook, error) {
	head, firstLine, body, found := textfile.FrontMatter(text)
	if !found {
		return Playbook{}, fault.New(fault.Invalid, "%s, line 1: a playbook begins with front matter between two lines of ---", path)
	}
	// Text copied from a web page has no-break spaces, which YAML does not take as spaces.
	head = strings.ReplaceAll(head, "\u00a0", " ")
	var raw map[string]any
	if err := textfile.YAML(path, head, firstLine, &raw); err != nil {
		return Playbook{}, fmt.Errorf("%w. Quote a value that holds a colon, and indent with spaces", err)
	}
	f := fields{values: map[string]any{}, path: path, head: head, firstLine: firstLine}
	for key, value := range raw {
		f.values[fieldName(key)] = value
	}
	playbook := Playbook{
		ID: slug(cmp.Or(f.text("id"), f.text("name"), folder)), When: cmp.Or(f.text("when"), f.text("description"), f.text("whentouse")),
		Tools: f.list("tools"), WorkTypes: f.words("worktypes"), Requires: f.words("requires"), Optional: f.words("optional"),
		Outputs: f.list("outputs"), Body: strings.TrimSpace(body),
	}
	playbook.Title = fmt.Sprintf("%.100s", cmp.Or(f.text("title"), f.text("name"), playbook.ID))
	playbook.When = fmt.Sprintf("%.*s", maxWhen, playbook.When)
	for _, work := range playbook.WorkTypes {
		f.need(slices.Contains(backlog.WorkTypes(), backlog.WorkType(work)), "worktypes", fmt.Sprintf("%q is not a work type. Use coding or general", work))
	}
	f.need(playbook.ID != "" && len(playbook.ID) <= maxID, "id", fmt.Sprintf("the id must have 1 to %d letters, digits and dashes", maxID))
	f.need(playbook.When != "", "when", "say when to use this playbook, in `when` or `description`")
	f.need(playbook.Body != "", "", "there are no instructions after the front matter")
	return playbook, f.err
}

// fieldName lets workTypes, work_types and Work-Types be one.
func fieldName(key string) string { return strings.ReplaceAll(slug(key), "-", "") }

func slug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
}

// fields reads front matter, keeping the first fault that it finds.
type fields struct {
	values     map[string]any
	path, head string
	firstLine  int
	err        error
}

func (f *fields) need(ok bool, name, complaint string) {
	if ok || f.err != nil {
		return
	}
	at := slices.IndexFunc(strings.Split(f.head, "\n"), func(line string) bool {
		key, _, found := strings.Cut(line, ":")
		return found && fieldName(key) == name
	})
	f.err = fault.New(fault.Invalid, "%s, line %d: %s", f.path, f.firstLine+at, complaint)
}

// scalar puts a value on one line, so that it cannot pose as another part of a prompt.
func (f *fields) scalar(name string, value any) string {
	switch value.(type) {
	case nil:
		return ""
	case []any, map[string]any:
		f.need(false, name, name+" must be text. Put it in quotes")
		return ""
	}
	return strings.Join(strings.Fields(fmt.Sprint(value)), " ")
}

func (f *fields) text(name string) string { return f.scalar(name, f.values[name]) }

// list also takes values with commas between them.
func (f *fields) list(name string) []string {
	list := []string{}
	values, isList := f.values[name].([]any)
	if !isList {
		for value := range strings.SplitSeq(f.text(name), ",") {
			values = append(values, value)
		}
	}
	for _, value := range values {
		if text := f.scalar(name, value); text != "" {
			list = append(list, text)
		}
	}
	return list
}

func (f *fields) words(name string) []string {
	list := f.list(name)
	for i := range list {
		list[i] = slug(list[i])
	}
	return list
}
