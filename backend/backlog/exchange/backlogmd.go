package exchange

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/textfile"
)

type backlogConfig struct {
	Directory string `yaml:"backlog_directory"`
	Name      string `yaml:"project_name"`
}

// readBacklogConfig gives an empty one for a file that is missing or broken: tasks can be read without it.
func readBacklogConfig(path string) (config backlogConfig) {
	text, _ := textfile.Read(path, 1<<20)
	_ = textfile.YAML(path, text, 1, &config)
	return config
}

// findBacklogMD accepts a repository, its backlog folder, or the tasks folder in that.
func findBacklogMD(dir string) string {
	dir, _ = filepath.Abs(dir)
	for _, name := range []string{readBacklogConfig(filepath.Join(dir, "backlog.config.yml")).Directory, "backlog", ".backlog", ".", ".."} {
		if name == "" || name == ".." && filepath.Base(dir) != "tasks" {
			continue
		}
		if stat, err := os.Stat(filepath.Join(dir, name, "tasks")); err == nil && stat.IsDir() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

type backlogTask struct {
	ID, Title, Status, Priority, Type, Milestone string

	Assignee      textfile.List
	Labels        textfile.List
	Dependencies  textfile.List
	References    textfile.List
	Documentation textfile.List
	Ordinal       float64
	Parent        string `yaml:"parent_task_id"`
	Created       string `yaml:"created_date"`
	Updated       string `yaml:"updated_date"`
	Due           string `yaml:"due_date"`
}

type backlogReader struct {
	*Batch
	scope string
	// bareMention is an unquoted @name, which Backlog.md accepts and YAML does not.
	bareMention, marker, numbering, said *regexp.Regexp
}

func readBacklogMD(ctx context.Context, dir string) (*Batch, error) {
	r := backlogReader{
		Batch:       &Batch{name: filepath.Base(dir), format: "Backlog.md"},
		scope:       cmp.Or(readBacklogConfig(filepath.Join(dir, "config.yml")).Name, dir),
		bareMention: regexp.MustCompile(`(?m)^((?:assignee|reporter):|\s*-) +(@.*|\[ *@.*)$`),
		marker:      regexp.MustCompile(`(?m)^<!-- [A-Z_:]+:(BEGIN|END) -->\s*?$\n?`),
		numbering:   regexp.MustCompile(`(?m)^(\s*- \[[ xX]\] )#\d+ `),
		said:        regexp.MustCompile(`(?ms)^(?:author: *([^\n]*)\n)?created: *([^\n]*)\n---\n(.*?)\n---$`),
	}
	size := 0
	for _, folder := range []string{"tasks", "completed", "drafts", "archive/tasks"} {
		entries, _ := os.ReadDir(filepath.Join(dir, folder))
		for _, entry := range entries {
			name := strings.ToLower(entry.Name())
			if entry.IsDir() || filepath.Ext(name) != ".md" || name == "readme.md" || name[0] == '.' {
				continue
			}
			text, err := textfile.Read(filepath.Join(dir, folder, entry.Name()), 4*backlog.MaxBody)
			if size += len(text); size > MaxBytes {
				err = fault.New(fault.Invalid, "%s is over the limit of %d MB", dir, MaxBytes>>20)
			}
			if err = cmp.Or(ctx.Err(), err); err == nil {
				err = r.readTask(folder, entry.Name(), text)
			}
			if err != nil {
				return nil, err
			}
		}
	}

	return r.Batch, nil
}

// taskNumber drops an id's prefix: old files say task-7 of what has since been renamed BACK-7.
func taskNumber(id string) string {
	prefix, number, found := strings.Cut(strings.ToLower(strings.TrimSpace(id)), "-")
	if !found {
		number = prefix
	}
	if number = strings.TrimLeft(number, "0"); prefix == "draft" || number == "" {
		return id
	}
	return "task-" + number
}

func (r backlogReader) readTask(folder, name, text string) error {
	path := folder + "/" + name
	head, firstLine, body, found := textfile.FrontMatter(text)
	if !found {
		return fault.New(fault.Invalid, "%s, line 1: a task begins with front matter between two lines of ---. Fix the file, or move it out of that folder", path)
	}
	var task backlogTask
	head = r.bareMention.ReplaceAllStringFunc(head, func(line string) string {
		parts := r.bareMention.FindStringSubmatch(line)
		return parts[1] + " " + strconv.Quote(parts[2])
	})
	if err := textfile.YAML(path, head, firstLine, &task); err != nil {
		return err
	}
	it := &item{where: path + ", line 1", ids: []string{task.ID, taskNumber(task.ID)}, parent: taskNumber(task.Parent)}
	if task.ID == "" {
		return fault.New(fault.Invalid, "%s: the front matter has no id", it.where)
	}
	// Backlog.md gives an id out again once its task is archived, and has tasks that share one after a merge.
	it.Source = localSource("backlog.md", task.ID, r.scope+task.Created, task.Title)
	it.Title, it.Labels = task.Title, append(task.Labels, task.Milestone)
	it.CreatedAt, it.UpdatedAt = r.time(it, task.Created), r.time(it, task.Updated)
	if folder != "drafts" && folder != "archive/tasks" {
		it.Number = numberIn(task.ID)
	}
	number, _ := strconv.ParseFloat(strings.TrimPrefix(taskNumber(task.ID), "task-"), 64)
	// Tasks that were put in order come first, as they do there.
	it.Position = cmp.Or(task.Ordinal, 1e9+number)
	it.setType(task.Type)
	r.setPriority(it, task.Priority)
	r.setStatus(it, task.Status, map[string]string{"completed": "done", "drafts": "draft"}[folder])
	if folder == "archive/tasks" {
		if it.Labels, it.ids = append(it.Labels, "archived"), []string{"archived " + task.ID, task.ID, taskNumber(task.ID)}; !it.Status.Closed() {
			it.Status = backlog.StatusCancelled
		}
	}
	for _, id := range task.Dependencies {
		it.blockedBy = append(it.blockedBy, taskNumber(id))
	}
	r.readSections(it, body)
	if links := slices.Concat(task.References, task.Documentation); len(links) > 0 {
		it.Body = section(it.Body, "References", "- "+strings.Join(links, "\n- "))
	}
	r.leftOut(it, "The assignee", strings.Join(task.Assignee, "") != "")
	r.leftOut(it, "The due date", task.Due != "")
	return r.add(it)
}

// readSections lifts the criteria and comments out of a body, and keeps everything else as it is written.
func (r backlogReader) readSections(it *item, body string) {
	var kept, criteria, comments strings.Builder
	into, inCode, inComments := &kept, false, false
	for line := range strings.Lines(body) {
		trimmed := strings.TrimSpace(line)
		inCode = inCode != strings.HasPrefix(trimmed, "```")
		if trimmed == "<!-- COMMENTS:BEGIN -->" || trimmed == "<!-- COMMENTS:END -->" {
			inComments, inCode = strings.Contains(trimmed, "BEGIN"), false
		}
		if heading, ok := strings.CutPrefix(trimmed, "## "); ok && !inCode && !inComments {
			switch into = &kept; squeeze(heading) {
			case "description":
				continue
			case "acceptancecriteria", "acceptancecriteriaoptional":
				into = &criteria
				continue
			case "comments":
				into = &comments
				continue
			}
		}
		if line = r.numbering.ReplaceAllString(r.marker.ReplaceAllString(line, ""), "$1"); into == &criteria && !strings.HasPrefix(trimmed, "- ") && trimmed != "" {
			kept.WriteString(line)
		} else {
			into.WriteString(line)
		}
	}
	for _, said := range r.said.FindAllStringSubmatch(comments.String(), -1) {
		it.Comments = append(it.Comments, comment(said[1], r.time(it, said[2]), strings.TrimSpace(said[3])))
	}
	it.Body, it.Criteria = section(strings.TrimSpace(kept.String()), "Comments", r.said.ReplaceAllString(comments.String(), "")), checklist(criteria.String())
}
