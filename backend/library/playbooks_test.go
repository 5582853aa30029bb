package library_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"downbeat/backend/fault"
	"downbeat/backend/library"
	"downbeat/backend/tools"
)

func TestTheShippedPlaybooksLoadAndNameOnlyRealTools(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var ids []string
	for _, entry := range r.shelf().Entries {
		ids = append(ids, entry.Playbook.ID)
		for _, name := range entry.Playbook.Tools {
			if !slices.ContainsFunc(r.Tools.List(context.Background(), tools.Call{ThreadID: "t"}), func(tool *tools.Tool) bool { return tool.Name == name }) {
				t.Errorf("%s names the tool %s", entry.Playbook.ID, name)
			}
		}
		if len(entry.Unknown) > 0 {
			t.Errorf("%s requires %v", entry.Playbook.ID, entry.Unknown)
		}
	}
	if got := strings.Join(ids, " "); got != "groom implement intake review split-epic write-document" {
		t.Errorf("got %s; problems: %v", got, r.shelf().Problems)
	}
}

func TestAPlaybookIsReadAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, text := range []string{
		"---\nid: ship-it\nwhen: Before a release\ntools: [a, b]\nworkTypes: [coding]\n---\nGo\n",
		"\ufeff\r\n--- \r\nID:\u00a0Ship It\r\nWhen_To_Use: >\r\n  Before a\r\n  release\r\nTools: a, b\r\nwork-types: Coding\r\n---\r\n\r\nGo",
		"---\nname: ship-it\ndescription: 'Before a release'\nlicense: MIT\nallowed-tools: Bash(git:*)\nmetadata:\n  version: 1\ntools:\n- a\n- b\nwork_types:\n  - coding\n---\nGo\n",
	} {
		r.repo.Write(".downbeat/playbooks/any/skill.md", text)
		p := r.entry("ship-it").Playbook
		if got := fmt.Sprint(p.When, p.Tools, p.WorkTypes, p.Body); got != "Before a release[a b] [coding]Go" {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func TestABrokenPlaybookNamesItsLineAndTheRestLoad(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.repo.Write(".downbeat/playbooks/fine/SKILL.md", skill("fine", "always"))
	for text, words := range map[string]string{
		"# No front matter\n":                       "line 1: a playbook begins with",
		"---\nid: x\nwhen: a: b: c\n---\nGo":        "line 3: ",
		"---\nid: x\n---\nGo":                       "line 1: say when",
		"---\nid: x\nwhen: [a]\n---\nGo":            "line 3: when must be text",
		"---\nwhen: now\n---\n":                     "no instructions",
		skill("x", "now", "workTypes: [painting]"):  `line 4: "painting" is not a work type`,
		skill("fine", "again"):                      "also that of the playbook in the folder fine",
		skill("x", "caf\xe9"):                       "line 3: this is not UTF-8",
		skill("x", strings.Repeat("long ", 60_000)): "over the limit of 256 kB",
	} {
		r.repo.Write(".downbeat/playbooks/wrong/SKILL.md", text)
		shelf := r.shelf()
		if len(shelf.Problems) != 1 || !strings.Contains(shelf.Problems[0].Text, words) || !strings.Contains(shelf.Problems[0].Text, "wrong") || len(shelf.Entries) != 7 {
			t.Errorf("%.50q gave %d playbooks and %v, want %q", text, len(shelf.Entries), shelf.Problems, words)
		}
	}
}

func TestTheLaterSourceWinsUntilThePersonPicks(t *testing.T) {
	t.Parallel()
	r, installed := newRig(t), false
	r.Library.Plugins = append(r.Library.Plugins, library.Plugin{
		Name: "Extra", Playbooks: fstest.MapFS{"review/SKILL.md": {Data: []byte(skill("review", "plugin"))}},
		Installed: func(context.Context) bool { return installed },
	})
	want := func(order string) {
		t.Helper()
		entry := r.entry("review")
		got := entry.Playbook.Source
		for _, shadowed := range entry.Shadowed {
			got += " " + shadowed.Source
		}
		if read := must(r.call("get_playbook", map[string]any{"id": "review"})); got != order || read["text"] != entry.Playbook.Body {
			t.Errorf("got %s, want %s; the tool read %.40q", got, order, read["text"])
		}
	}
	want("plugin:Downbeat")
	installed = true
	want("plugin:Extra plugin:Downbeat")
	r.own.Write("playbooks/review/SKILL.md", skill("review", "user"))
	r.repo.Write(".downbeat/playbooks/ours/SKILL.md", skill("review", "project"))
	want("project user plugin:Extra plugin:Downbeat")
	check(r.Library.Pick(t.Context(), r.project.ID, "review", library.SourceUser))
	want("user project plugin:Extra plugin:Downbeat")
	r.own.Remove("playbooks/review")
	want("project plugin:Extra plugin:Downbeat")
}

func TestAPlaybooksOwnFilesCanBeReadAndNoOthers(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.repo.Write(".downbeat/playbooks/pdf/SKILL.md", skill("pdf", "forms"), ".downbeat/playbooks/pdf/references/forms.md", "Fill them")
	if got := must(r.call("get_playbook", map[string]any{"id": "pdf", "file": "references/forms.md"})); got["text"] != "Fill them" {
		t.Errorf("got %v", got)
	}
	r.wantFault(errorOf(r.call("get_playbook", map[string]any{"id": "pdf", "file": "../../../README.md"})), fault.NotFound, "references/forms.md")
	r.wantFault(errorOf(r.call("get_playbook", map[string]any{"id": "nope"})), fault.NotFound, "list_playbooks")
}

func TestARepositorysLinksDoNotReachOutsideIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.own.Write("private/SKILL.md", skill("private", "secret"))
	r.repo.Write(".downbeat/playbooks/.keep", "")
	check(os.Symlink(r.own.Path("private"), r.repo.Path(".downbeat/playbooks/private")))
	check(os.Symlink(r.own.Path("private/SKILL.md"), r.repo.Path(".downbeat/rules.md")))
	r.wantFault(errorOf(r.Library.Rules(t.Context(), r.project.ID)), fault.Refused, "leads out of")
	r.wantFault(r.Library.SaveRules(t.Context(), r.project.ID, "overwritten", ""), fault.Refused, "leads out of")
	if shelf := r.shelf(); len(shelf.Problems) != 1 || len(shelf.Entries) != 6 {
		t.Errorf("got %+v", shelf.Problems)
	}

	r.repo.Remove(".downbeat/rules.md")
	check(os.Symlink("../README.md", r.repo.Path(".downbeat/rules.md")))
	check(r.Library.SaveRules(t.Context(), r.project.ID, "shared", must(r.Library.Rules(t.Context(), r.project.ID)).Digest))
	if r.repo.Read("README.md") != "shared" {
		t.Error("a link inside the repository was not kept")
	}
}

func TestSavingNeverOverwritesWhatThePersonHasNotSeen(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t), t.Context()
	if check(r.Library.SaveRules(ctx, r.project.ID, " ", "")); r.repo.Git("status", "--porcelain") != "" {
		t.Error("empty rules made a file")
	}
	check(r.Library.SaveRules(ctx, r.project.ID, "one", ""))
	opened := must(r.Library.Rules(ctx, r.project.ID))
	r.repo.Write(".downbeat/rules.md", "two")
	r.wantFault(r.Library.SaveRules(ctx, r.project.ID, "three", opened.Digest), fault.Stale, "changed on disk")

	mine := library.Origin{Source: library.SourceUser}
	r.wantFault(r.Library.SavePlaybook(ctx, r.project.ID, mine, "no front matter", ""), fault.Invalid, "line 1")
	check(r.Library.SavePlaybook(ctx, r.project.ID, mine, skill("../Ship", "first"), ""))
	r.wantFault(r.Library.SavePlaybook(ctx, r.project.ID, mine, skill("ship", "second"), ""), fault.Conflict, "there already")
	mine = r.entry("ship").Playbook.Origin
	check(r.Library.SavePlaybook(ctx, r.project.ID, mine, skill("ship", "third"), must(r.Library.PlaybookText(ctx, r.project.ID, mine)).Digest))
	if !strings.Contains(r.own.Read("playbooks/ship/SKILL.md"), "third") {
		t.Error("the edit was not saved")
	}
	r.wantFault(r.Library.SavePlaybook(ctx, r.project.ID, r.entry("groom").Playbook.Origin, skill("groom", "x"), ""), fault.Refused, "Save a copy")
}
