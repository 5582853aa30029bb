package backlog

import (
	"cmp"
	"context"
	"time"

	"downbeat/backend/tools"
)

const commentsShown = 20

// RegisterTools offers the backlog to agents.
func (b *Backlog) RegisterTools(registry *tools.Registry) {
	tools.Enum(registry, Statuses())
	tools.Enum(registry, Priorities())
	tools.Enum(registry, Kinds())
	tools.Enum(registry, WorkTypes())
	kit := tools.Kit{Name: "backlog", Description: "Find, create and change this project's tickets, dependencies and boards."}
	b.registerReadTools(registry, kit)
	b.registerWriteTools(registry, kit)
	registry.Use(b.refuseDuplicates)
}

func (b *Backlog) registerReadTools(registry *tools.Registry, kit tools.Kit) {
	tools.Register(registry, kit, tools.Spec{
		Name: "list_tickets", ReadOnly: true,
		Description: "List tickets, without bodies. With a status or ready they come in board order, otherwise newest first. " +
			"To find something to work on, pass ready: true. To look for a topic, use search_tickets.",
	}, b.listTool)
	tools.Register(registry, kit, tools.Spec{
		Name: "search_tickets", ReadOnly: true,
		Description: "Find tickets by key, or by words in their title, body, criteria or labels. Every word must match, as a word or " +
			"the start of one, so use one to three distinctive words. Search before you create a ticket.",
	}, b.searchTool)
	tools.Register(registry, kit, tools.Spec{
		Name: "get_ticket", ReadOnly: true,
		Description: "Read one ticket in full: body, acceptance criteria, dependencies, children and latest comments.",
	}, b.getTool)
	tools.Register(registry, kit, tools.Spec{
		Name: "list_boards", ReadOnly: true,
		Description: "Describe the project: its boards, with their repositories and ticket counts, and the labels in use.",
	}, b.boardsTool)
}

// brief is a ticket in a list: only what is set, since a model pays for every field.
type brief struct {
	Key       string   `json:"key"`
	Title     string   `json:"title"`
	Status    Status   `json:"status"`
	Priority  Priority `json:"priority,omitempty"`
	Kind      Kind     `json:"kind,omitempty"`
	Labels    []string `json:"labels,omitempty"`
	Parent    string   `json:"parent,omitempty"`
	BlockedBy []string `json:"blockedBy,omitempty"`
	WaitingOn []string `json:"waitingOn,omitempty"`
	Locked    bool     `json:"locked,omitempty"`
	Version   int64    `json:"version"`
}

func briefs(list []Summary) []brief {
	out := make([]brief, len(list))
	for i, t := range list {
		out[i] = brief{Key: t.Key, Title: t.Title, Status: t.Status, Labels: t.Labels, Parent: t.Parent,
			BlockedBy: t.BlockedBy, WaitingOn: t.WaitingOn, Locked: t.Locked, Version: t.Version}
		if t.Priority != PriorityNone {
			out[i].Priority = t.Priority
		}
		if t.Kind != KindTicket {
			out[i].Kind = t.Kind
		}
	}
	return out
}

type ticketList struct {
	Tickets    []brief `json:"tickets"`
	NextCursor string  `json:"nextCursor,omitempty"`
}

// full is one ticket as tools return it.
type full struct {
	Key       string      `json:"key"`
	Title     string      `json:"title"`
	Body      string      `json:"body"`
	Criteria  []Criterion `json:"criteria,omitempty"`
	Status    Status      `json:"status"`
	Priority  Priority    `json:"priority"`
	Kind      Kind        `json:"kind"`
	WorkType  WorkType    `json:"workType"`
	Labels    []string    `json:"labels"`
	Parent    string      `json:"parent"`
	BlockedBy []string    `json:"blockedBy"`
	WaitingOn []string    `json:"waitingOn,omitempty"`
	Version   int64       `json:"version"`
	Branch    string      `json:"branch"`
	Worktree  string      `json:"worktree"`
	ClaimedBy string      `json:"claimedBy,omitempty"`
	Locked    bool        `json:"locked,omitempty"`
	Trashed   bool        `json:"trashed,omitempty"`

	Children []brief        `json:"children,omitempty"`
	Blocks   []string       `json:"blocks,omitempty"`
	Comments []shownComment `json:"comments,omitempty"`
}

type shownComment struct {
	Author string `json:"author"`
	At     string `json:"at"`
	Body   string `json:"body"`
}

func shown(t Ticket, err error) (full, error) {
	out := full{Key: t.Key, Title: t.Title, Body: t.Body, Criteria: t.Criteria, Status: t.Status, Priority: t.Priority, Kind: t.Kind,
		WorkType: t.WorkType, Labels: t.Labels, Parent: t.Parent, BlockedBy: t.BlockedBy, WaitingOn: t.WaitingOn,
		Version: t.Version, Branch: t.Branch, Worktree: t.Worktree, Locked: t.Locked, Trashed: t.Trashed}
	if t.Claim != nil {
		out.ClaimedBy = t.Claim.Author.Name
	}
	return out, err
}

func showComment(comment Comment) shownComment {
	// To a model, "You" would be itself.
	if comment.Author.Kind == "person" && comment.Author.Name == "You" {
		comment.Author.Name = "the person"
	}
	return shownComment{comment.Author.Name, comment.CreatedAt.Format(time.RFC3339), comment.Body}
}

type listInput struct {
	Status Status `json:"status,omitempty"`
	Ready  bool   `json:"ready,omitempty" jsonschema:"only todo tickets whose blockers are all done or cancelled"`
	Parent string `json:"parent,omitempty" jsonschema:"only the tickets under this epic's key"`
	Label  string `json:"label,omitempty"`
	Board  string `json:"board,omitempty" jsonschema:"a board's name; default all boards"`
	Limit  int    `json:"limit,omitempty" jsonschema:"default 50"`
	Cursor string `json:"cursor,omitempty" jsonschema:"nextCursor of the page before"`
}

func (b *Backlog) listTool(ctx context.Context, call tools.Call, in listInput) (_ ticketList, err error) {
	filter := Filter{Ready: in.Ready, Parent: in.Parent}
	if in.Status != "" {
		filter.Statuses = []Status{in.Status}
	}
	if in.Label != "" {
		filter.Labels = []string{in.Label}
	}
	if filter.BoardID, err = b.boardID(ctx, call, in.Board); err != nil {
		return ticketList{}, err
	}
	page, err := b.List(ctx, Query{ProjectID: call.Actor.ProjectID, Filter: filter, Limit: in.Limit, Cursor: in.Cursor})
	return ticketList{briefs(page.Tickets), page.NextCursor}, err
}

// boardID returns 0 for no name.
func (b *Backlog) boardID(ctx context.Context, call tools.Call, name string) (int64, error) {
	if name == "" {
		return 0, nil
	}
	board, err := BoardNamed(b.store.Read(ctx), call.Actor.ProjectID, name)
	return board.ID, err
}

type searchInput struct {
	Query string `json:"query"`
	Limit int    `json:"limit,omitempty" jsonschema:"default 20"`
}

func (b *Backlog) searchTool(ctx context.Context, call tools.Call, in searchInput) (ticketList, error) {
	found, err := b.Search(ctx, call.Actor.ProjectID, in.Query, cmp.Or(in.Limit, 20))
	return ticketList{Tickets: briefs(found)}, err
}

type keyInput struct {
	Key string `json:"key" jsonschema:"a ticket's key, such as SHOP-42"`
}

func (b *Backlog) getTool(ctx context.Context, call tools.Call, in keyInput) (full, error) {
	detail, err := b.Detail(ctx, call.Actor.ProjectID, in.Key)
	out, err := shown(detail.Ticket, err)
	out.Children = briefs(detail.Children)
	for _, dependent := range detail.Dependents {
		out.Blocks = append(out.Blocks, dependent.Key)
	}
	for _, comment := range detail.Comments[max(0, len(detail.Comments)-commentsShown):] {
		out.Comments = append(out.Comments, showComment(comment))
	}
	return out, err
}

type boardInfo struct {
	Name    string         `json:"name"`
	Repo    string         `json:"repo,omitempty"`
	Tickets map[string]int `json:"tickets,omitempty"`
}

type projectInfo struct {
	Project string      `json:"project"`
	Prefix  string      `json:"prefix"`
	Boards  []boardInfo `json:"boards"`
	Labels  []string    `json:"labels"`
}

func (b *Backlog) boardsTool(ctx context.Context, call tools.Call, _ struct{}) (projectInfo, error) {
	project, err := b.Project(ctx, call.Actor.ProjectID)
	if err != nil {
		return projectInfo{}, err
	}
	out := projectInfo{Project: project.Name, Prefix: project.Prefix}
	for _, board := range project.Boards {
		counts, err := b.Counts(ctx, project.ID, Filter{BoardID: board.ID})
		if err != nil {
			return out, err
		}
		out.Boards = append(out.Boards, boardInfo{board.Name, board.Repo, counts})
	}
	out.Labels, err = b.Labels(ctx, project.ID)
	out.Labels = out.Labels[:min(len(out.Labels), DefaultPage)]
	return out, err
}
