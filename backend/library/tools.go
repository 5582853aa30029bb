package library

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"downbeat/backend/fault"
	"downbeat/backend/tools"
)

const (
	documentsPerPage = 200
	readPage         = 48 << 10
	maxAttachedFiles = 100
)

func (l *Library) registerTools() {
	playbooks := tools.Kit{Name: "playbooks", Description: "The project's methods for common jobs."}
	tools.Register(l.Tools, playbooks, tools.Spec{
		Name: "list_playbooks", ReadOnly: true, Description: "List the playbooks, each with when to use it.",
	}, l.listPlaybooks)
	tools.Register(l.Tools, playbooks, tools.Spec{
		Name: "get_playbook", ReadOnly: true, Description: "Read a playbook, in order to follow it. It grants no permission.",
	}, l.getPlaybook)

	files := tools.Kit{Name: "files", Description: "The project's folder of documents, which is not its repository."}
	tools.Register(l.Tools, files, tools.Spec{
		Name: "list_documents", ReadOnly: true, Description: "List the documents in the project's Files: specs, notes, research. Not the code.",
	}, l.listDocuments)
	tools.Register(l.Tools, files, tools.Spec{
		Name: "read_document", ReadOnly: true, Description: "Read a text document from the project's Files.",
	}, l.readDocument)
	tools.Register(l.Tools, files, tools.Spec{
		Name: "write_document", Description: "Save a text document, usually Markdown, to the project's Files. To replace one, read it first and pass its digest.",
	}, l.writeDocument)
}

type trigger struct {
	ID   string `json:"id"`
	When string `json:"when"`
}

type triggers struct {
	Playbooks []trigger `json:"playbooks"`
	Problems  []string  `json:"problems,omitempty"`
}

func (l *Library) listPlaybooks(ctx context.Context, call tools.Call, _ struct{}) (list triggers, err error) {
	shelf, err := l.Playbooks(ctx, call.Actor.ProjectID)
	for _, entry := range shelf.Entries {
		list.Playbooks = append(list.Playbooks, trigger{entry.Playbook.ID, entry.Playbook.When})
	}
	for _, problem := range shelf.Problems {
		list.Problems = append(list.Problems, problem.Text)
	}
	return list, err
}

type playbookQuery struct {
	ID   string `json:"id"`
	File string `json:"file,omitempty" jsonschema:"one of the playbook's files, to read in its place"`
}

type playbookResult struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Tools    []string `json:"tools,omitempty"`
	Requires []string `json:"requires,omitempty"`
	Optional []string `json:"optional,omitempty"`
	Outputs  []string `json:"outputs,omitempty"`
	Files    []string `json:"files,omitempty"`
	Text     string   `json:"text"`
}

func (l *Library) getPlaybook(ctx context.Context, call tools.Call, query playbookQuery) (playbookResult, error) {
	shelf, err := l.Playbooks(ctx, call.Actor.ProjectID)
	if err != nil {
		return playbookResult{}, err
	}
	at := slices.IndexFunc(shelf.Entries, func(entry Entry) bool { return entry.Playbook.ID == slug(query.ID) })
	if at < 0 {
		return playbookResult{}, fault.New(fault.NotFound, "there is no playbook %.80q. Use list_playbooks, which also says if one is broken", query.ID)
	}
	p := shelf.Entries[at].Playbook
	source, err := l.source(ctx, call.Actor.ProjectID, p.Source)
	if err != nil {
		return playbookResult{}, err
	}
	result := playbookResult{p.ID, p.Title, p.Tools, p.Requires, p.Optional, p.Outputs, source.attached(p.Folder), p.Body}
	if query.File != "" {
		if !slices.Contains(result.Files, query.File) {
			return result, fault.New(fault.NotFound, "%s has no file %.200q. Its files are: %v", p.ID, query.File, result.Files)
		}
		file, err := source.read(p.Folder + "/" + query.File)
		return playbookResult{ID: p.ID, Title: query.File, Text: file.Text}, err
	}
	return result, l.Conductor.UsedPlaybook(ctx, call.Actor.RunID, p.ID)
}

// attached lists the files that come with a playbook, as an Agent Skill's references do.
func (s source) attached(folder string) (names []string) {
	_ = fs.WalkDir(s.files, folder, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, folder+"/")
		switch {
		case err != nil || len(names) == maxAttachedFiles:
			return fs.SkipAll
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") && !strings.EqualFold(name, playbookFile):
			names = append(names, name)
		}
		return nil
	})
	return names
}

type documentQuery struct {
	Match  string `json:"match,omitempty" jsonschema:"only paths that hold this text"`
	Cursor string `json:"cursor,omitempty"`
}

type documentPage struct {
	Documents  []Document `json:"documents"`
	NextCursor string     `json:"nextCursor,omitempty"`
}

// Matching returns the documents whose path holds some text, in any letter case.
func (index Index) Matching(text string) []Document {
	return slices.DeleteFunc(slices.Clone(index.Documents), func(document Document) bool {
		return !strings.Contains(strings.ToLower(document.Path), strings.ToLower(text))
	})
}

func (l *Library) listDocuments(ctx context.Context, call tools.Call, query documentQuery) (documentPage, error) {
	index, err := l.Files(ctx, call.Actor.ProjectID)
	documents := slices.DeleteFunc(index.Matching(query.Match), func(document Document) bool { return document.Path <= query.Cursor })
	slices.SortFunc(documents, func(a, b Document) int { return strings.Compare(a.Path, b.Path) })
	if len(documents) > documentsPerPage {
		return documentPage{documents[:documentsPerPage], documents[documentsPerPage-1].Path}, err
	}
	return documentPage{Documents: documents}, err
}

type readQuery struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"nextOffset from the previous part"`
}

type documentPart struct {
	Text
	NextOffset int `json:"nextOffset,omitempty"`
}

func (l *Library) readDocument(ctx context.Context, call tools.Call, query readQuery) (documentPart, error) {
	file, err := l.ReadDocument(ctx, call.Actor.ProjectID, query.Path)
	start := min(max(query.Offset, 0), len(file.Text))
	part, end := documentPart{Text: file}, min(start+readPage, len(file.Text))
	if end < len(file.Text) {
		for !utf8.RuneStart(file.Text[end]) {
			end--
		}
		part.NextOffset = end
	}
	part.Text.Text = file.Text[start:end]
	return part, err
}

type documentDraft struct {
	Path   string `json:"path" jsonschema:"such as specs/checkout.md"`
	Text   string `json:"text" jsonschema:"the whole document"`
	Digest string `json:"digest,omitempty" jsonschema:"of the version to replace"`
}

func (l *Library) writeDocument(ctx context.Context, call tools.Call, draft documentDraft) (map[string]string, error) {
	if len(draft.Text) > MaxDocumentText {
		return nil, fault.New(fault.Invalid, "a document can hold %d MB of text. Split it", MaxDocumentText>>20)
	}
	digest, err := l.WriteDocument(ctx, call.Actor.ProjectID, draft.Path, []byte(draft.Text), draft.Digest)
	return map[string]string{"path": draft.Path, "digest": digest}, err
}
