package exchange_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/glebarez/sqlite"
	"golang.org/x/text/encoding/unicode"
	"gorm.io/gorm"

	"downbeat/backend/backlog/exchange"
	"downbeat/backend/fault"
	"downbeat/backend/proc"
	"downbeat/backend/textfile"
)

func write(dir string, pathsAndContents ...string) string {
	for i := 0; i < len(pathsAndContents); i += 2 {
		must(0, textfile.Write(filepath.Join(dir, pathsAndContents[i]), []byte(pathsAndContents[i+1])))
	}
	return dir
}

func TestJira(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	summary := r.path("testdata/jira.csv")
	r.wantBoard(
		"7 Checkout: epic in_progress high []",
		"12 Coupons, for café owners: ticket in_progress urgent [cart money bug Waiting for deploy] under 7 after [13] <qa: Seen; twice> <dev: Fixed>",
		"13 Price rules: ticket todo low [] under 7",
		"14 Gift cards: ticket cancelled medium [story] after [13]")
	r.wantNotes(summary, `"Assignee" is not imported`, `"Waiting for deploy" became in progress`, "WEB-14 → OPS-1")
	r.want(r.get("SHOP-12").Body, "## Steps\n1. Type `SAVE`\n1. Pay\n```\n# not a list\n```")
	r.want(r.get("SHOP-7").CreatedAt, "2027-01-02 13:04:00 +0000 UTC")
}

func TestLinear(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.want(r.path("testdata/linear.csv").Format, "Linear CSV")
	r.wantBoard(
		"1 Search: ticket todo none [Feature Web]",
		"2 =SUM is shown raw: ticket done urgent [Live] under 1 after [1 3]",
		"3 Typos: ticket cancelled low []")
	r.want(r.get("SHOP-1").Body, "- one thing")
	r.want(r.get("SHOP-2").CreatedAt, "2027-01-02 13:04:00 +0000 UTC")
}

func TestASheetReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	clean := sample("sheet.csv")
	separated := func(separator string) string {
		parts := strings.Split(clean, `"`)
		for i := 0; i < len(parts); i += 2 {
			parts[i] = strings.ReplaceAll(parts[i], ",", separator)
		}
		return strings.Join(parts, `"`)
	}
	header, rows, _ := strings.Cut(clean, "\n")
	for name, text := range map[string]string{
		"clean":           clean,
		"Excel":           "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old Mac":         strings.ReplaceAll(clean, "\n", "\r"),
		"semicolons":      "sep=;\n" + separated(";"),
		"Unicode text":    must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(separated("\t"))),
		"spaced":          separated(", "),
		"title rows":      "Task\nOur \"big\" plan,,\n,,,\n" + clean + ",,,,\n\n",
		"pasted":          "```csv\n" + strings.Replace(clean, ",Print it,", ",Print\u00a0it,", 1) + "```\n",
		"other case":      strings.ToUpper(header) + "\n" + rows,
		"repeated header": strings.Replace(clean, "Print it,,", header+"\nPrint it,,", 1),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.wantNotes(must(r.text("sheet.csv", text)))
			r.wantBoard(
				"1 Design the café menu: ticket done high [print design]",
				"2 Print it: ticket in_progress low [print] after [1]",
				"3 Hang it up: ticket todo none [] after [2]")
			r.want(r.get("SHOP-1").Body, `Two pages, "A5"`)
		})
	}
}

func TestWhatIsAmbiguousOrCircularIsReportedNotGuessed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	summary := must(r.text("a.csv", "ID,Title,Priority,Created,Blocked by,Parent\n1,One,1,01/02/2027,2,2\n2,Two,,,#1,1\n,Total,3,,,\n"))
	r.wantBoard("1 One: ticket todo none [priority 1] under 2 after [2]", "2 Two: ticket todo none []")
	r.wantNotes(summary, "01/02/2027", `priority "1"`, "row of totals", "close a loop is left out 2")
}

func TestGitHubKeepsNumbers(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	summary := r.path("testdata/github.json")
	r.wantBoard("3 Search: ticket done none []", "5 Add an index: ticket cancelled none []",
		"12 Slow search: ticket todo none [perf v2 bug] under 3 after [5] <qa: Same here>")
	r.wantNotes(summary, "assignee", "example/other#3")
	r.want(r.get("SHOP-12").Source, "github:example/shop#12")

	summary = must(r.text("api.json", `[{"number":4,"title":"Older","state":"closed","state_reason":"not_planned","comments":2,"html_url":"https://github.com/example/shop/issues/4"}]
		[{"number":5,"title":"Renamed","html_url":"https://github.com/example/shop/issues/5"},{"number":6,"title":"A pull request","pull_request":{}},
		 {"number":3,"title":"Elsewhere","html_url":"https://github.com/example/other/issues/3"}]`))
	r.want([]any{summary.Skipped, r.get("SHOP-4").Status, r.get("SHOP-13").Title}, "[1 cancelled Elsewhere]")
	r.wantNotes(summary, "counts an issue's comments", "Pull requests", "example/other#3 is SHOP-13")
}

func TestGitHubThroughAGhThatIsOldSignedOutOrMissing(t *testing.T) {
	t.Parallel()
	r, bin := newRig(t), t.TempDir()
	r.x.Supervisor, r.x.Env = proc.NewSupervisor(""), func(context.Context) []string { return []string{"PATH=" + bin} }
	defer r.x.Supervisor.Close()
	list := func(script string) (exchange.Summary, error) {
		if script != "" {
			must(0, os.WriteFile(filepath.Join(bin, "gh"), []byte("#!/bin/sh\n"+script), 0o700))
		}
		return r.load(r.x.ReadGitHub(t.Context(), "example/shop", ""))
	}
	for _, failing := range [][2]string{{"", "https://cli.github.com"}, {"echo run gh auth login >&2; exit 4", "run gh auth login"}} {
		if _, err := list(failing[0]); fault.CodeOf(err) != fault.NotReady || !strings.Contains(err.Error(), failing[1]) {
			t.Errorf("got %v, want %q", err, failing[1])
		}
	}
	r.wantNotes(must(list(`case "$*" in *blockedBy*) echo 'Unknown JSON field: "parent"' >&2; exit 1;; *--repo=example/shop) echo '[{"number":9,"title":"Nine"}]';; esac`)), "too old")
	r.wantBoard("9 Nine: ticket todo none []")
}

func TestBeads(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	summary := r.path(write(t.TempDir(), ".beads/issues.jsonl", sample("beads.jsonl")))
	r.wantBoard("1 Parse it: ticket in_progress urgent [core bug] under 2 after [3] <dev: Started>",
		"2 Formats: epic todo medium []", "3 Choose a library: ticket done low []")
	r.wantNotes(summary, `"related"`, "memories", "Deleted issues")
	r.want(r.get("SHOP-1").Body, "Why\n\n## Design\n\nHow")
	r.want(r.get("SHOP-1").Criteria, "[{Reads true} {Writes false}]")
}

func TestBacklogMD(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	dir := write(t.TempDir(), "backlog.config.yml", "backlog_directory: work\n", "work/tasks/README.md", "Tasks live here",
		"work/tasks/back-2 - Old-name.md", `---
id: BACK-2
title: 'Search: fast'
status: To do
assignee: @dev
created_date: '2027-01-02 12:04'
labels: [web]
dependencies:
  - task-10
priority: high
onStatusChange: exit 1
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Why it matters.
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 Finds prefixes
- [ ] #2 Finds #3 too
<!-- AC:END -->

## Implementation Notes

Use an index.

## Comments

<!-- COMMENTS:BEGIN -->
author: qa
created: 2027-01-03 09:00
---
## Still slow
---
<!-- COMMENTS:END -->
`,
		"work/tasks/back-2.1 - Part.md", "\ufeff---\r\nid: BACK-2.1\r\ntitle: Part\r\nstatus: Won't Do\r\ncreated_date: 2027-01-02\r\nparent_task_id: back-2\r\n---\r\nNo markers\r\n",
		"work/completed/back-10 - Index.md", "---\nid: BACK-10\ntitle: Index\nstatus: Done\n---\n",
		"work/archive/tasks/back-2 - Dropped.md", "---\nid: BACK-2\ntitle: Dropped\nstatus: To Do\n---\n",
		"work/drafts/draft-2 - Idea.md", "---\nid: DRAFT-2\ntitle: Idea\nstatus: Draft\n---\n")
	r.wantNotes(r.path(dir), "assignee")
	r.wantBoard("2 Search: fast: ticket todo high [web] after [10] <qa: ## Still slow>", "10 Index: ticket done none []",
		"11 Part: ticket cancelled none [] under 2", "12 Idea: ticket backlog none []", "13 Dropped: ticket cancelled none [archived]")
	r.want(r.get("SHOP-2").Body, "Why it matters.\n\n## Implementation Notes\n\nUse an index.")
	r.want(r.get("SHOP-2").Criteria, "[{Finds prefixes true} {Finds #3 too false}]")
	r.want([]any{r.get("SHOP-11").Body, r.get("SHOP-11").CreatedAt}, "[No markers 2027-01-02 00:00:00 +0000 UTC]")
	r.want(r.path(filepath.Join(dir, "work", "tasks")).Skipped, 5)
	r.want(exchange.Find(dir)[0], exchange.Found{Format: "Backlog.md", Path: filepath.Join(dir, "work")})

	_, err := exchange.Read(t.Context(), write(dir, "work/tasks/back-3.md", "\n---\nid: BACK-3\ntitle: a: b: c\n---\n"))
	if err == nil || !strings.Contains(err.Error(), "tasks/back-3.md, line 4") {
		t.Errorf("a broken task: %v", err)
	}
}

func TestVibeKanbanIsReadAndLeftAsItWas(t *testing.T) {
	t.Parallel()
	for _, names := range []*strings.Replacer{strings.NewReplacer(), strings.NewReplacer("parent_workspace_id", "parent_task_attempt", "workspaces", "task_attempts")} {
		r, dir := newRig(t), t.TempDir()
		path := filepath.Join(dir, "db.v2.sqlite")
		db := must(gorm.Open(sqlite.Open(path)))
		must(0, db.Exec(names.Replace(`PRAGMA journal_mode = WAL;
			CREATE TABLE projects (id BLOB PRIMARY KEY, name TEXT);
			CREATE TABLE workspaces (id BLOB PRIMARY KEY, task_id BLOB);
			CREATE TABLE tasks (id BLOB PRIMARY KEY, project_id BLOB, title TEXT, description TEXT, status TEXT, parent_workspace_id BLOB, created_at TEXT, updated_at TEXT);
			INSERT INTO projects VALUES (x'01', 'Store'), (x'02', 'Blog');
			INSERT INTO workspaces VALUES (x'aa', x'11');
			INSERT INTO tasks VALUES (x'11', x'01', 'Cart', NULL, 'inreview', NULL, '2027-01-02 13:04:00.123', '2027-01-02 13:04:00'),
				(x'12', x'01', 'Totals', 'Round them', 'inprogress', x'aa', '2027-01-03 13:04:00', '2027-01-03 13:04:00'),
				(x'13', x'02', 'Feed', NULL, 'todo', NULL, '2027-01-04 13:04:00', '2027-01-04 13:04:00')`)).Error)
		whileOpen := must(exchange.Read(t.Context(), dir))
		must(0, must(db.DB()).Close())
		before := must(os.ReadFile(path))

		if _, err := r.load(exchange.Read(t.Context(), path)); fault.CodeOf(err) != fault.Confirm || !strings.Contains(err.Error(), "Store, Blog") {
			t.Fatalf("with no project chosen: %v", err)
		}
		r.wantNotes(must(r.x.Import(t.Context(), r.Person, whileOpen, exchange.Target{Part: "store"}, nil)))
		r.wantBoard("1 Cart: ticket in_review none []", "2 Totals: ticket in_progress none [] under 1")
		if string(must(os.ReadFile(path))) != string(before) || len(must(os.ReadDir(dir))) != 1 {
			t.Error("the database or its folder changed")
		}
	}
}

func TestABadFileNamesItsLineAndChangesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for text, words := range map[string]string{
		"":                                         "no column is named Title",
		"Who,What\na,b\n":                          "no column is named Title",
		"Title,Status\n":                           "no tickets",
		"Plan\n\nTitle,Status\n\"a\nb\",\n,done":   "line 6: the column \"Title\" is empty",
		"Title,Status\nfine,\n\"open,\nnext,\n":    "line 3: a quotation mark",
		"Title,Status\nfine,\na, b,done\n":         "line 3: this row has 3 cells",
		"Title\nfine\ncaf\xe9\n":                   "line 3: this is not UTF-8",
		"Title\nfine\n" + strings.Repeat("x", 501): "line 3: a ticket's title can have 500",
		"Issue key,Summary\nA-1,One\nA-1,Two\n":    "line 3: the id A-1 is also that of another ticket, at bad, line 2",
		"{\"id\":\"a\",\"title\":\"A\"}\n\n{\"id\":\"b\",\"title\":}\n":                       "line 3: this is not valid JSON",
		"{\"id\":\"a\",\"title\":\"A\"}\n<<<<<<< HEAD\n":                                      "line 2: this is not valid JSON",
		"{\"id\":\"a\",\"title\":\"A\"}\n{\"id\":\"b\",\"tit":                                 "line 2: the file ends",
		"[{\"number\":1,\"title\":\"A\"},\n{\"number\":2,\n\"title\":oops}]":                  "line 3: this is not valid JSON",
		"[{\"number\":1,\"title\":\"A\"},\n{\"number\":\"2\"}]":                               "line 2: ",
		"[{\"name\":\"a card\"}]":                                                             "line 1: this has no issue number",
		"{\"downbeat\":2}":                                                                    "newer Downbeat",
		"{\"downbeat\":1,\"tickets\":[\n{\"key\":\"A-1\",\"title\":\"A\",\"status\":\"x\"}]}": "line 2: \"x\" is not a status",
		"{\"downbeat\":1,\"tickets\":[\n{\"key\":\"A-1\",\"title\":\"A\"}":                    "the file ends",
	} {
		if _, err := r.text("bad", text); fault.CodeOf(err) != fault.Invalid || !strings.Contains(err.Error(), words) {
			t.Errorf("%.60q gave %v, want %q", text, err, words)
		}
	}
	if _, err := exchange.Read(t.Context(), filepath.Join(write(t.TempDir(), "a.xlsx", "PK\x03\x04"), "a.xlsx")); err == nil || !strings.Contains(err.Error(), "Save the sheet as CSV") {
		t.Errorf("a workbook gave %v", err)
	}
	r.wantBoard()
}

func FuzzAnyTextIsPlannedOrRefusedClearly(f *testing.F) {
	for _, entry := range must(os.ReadDir("testdata")) {
		if !entry.IsDir() {
			f.Add(sample(entry.Name()))
		}
	}
	r := newRig(f)
	f.Fuzz(func(t *testing.T, text string) {
		batch, err := exchange.ReadFrom("fuzz", strings.NewReader(text))
		if err == nil {
			_, err = r.x.Preview(t.Context(), batch, r.target())
		}
		if fault.CodeOf(err) == fault.Internal {
			t.Fatal(err)
		}
	})
}
