package backlog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"downbeat/backend/fault"
	"downbeat/backend/tools"
)

func (b *Backlog) registerWriteTools(registry *tools.Registry, kit tools.Kit) {
	tools.Register(registry, kit, tools.Spec{
		Name:        "create_ticket",
		Description: "Create one ticket, sized for one pull request. For several that belong together, use apply_plan.",
	}, b.createTool)
	tools.Register(registry, kit, tools.Spec{
		Name:        "update_ticket",
		Description: "Change a ticket. Pass only the fields to change; a list replaces the whole list.",
	}, b.updateTool)
	tools.Register(registry, kit, tools.Spec{
		Name: "apply_plan",
		Description: "Create an epic, its tickets and the dependencies between them, all or nothing. " +
			"Give a ticket a ref, and others can name that ref in blockedBy.",
	}, b.planTool)
	tools.Register(registry, kit, tools.Spec{
		Name:        "claim_ticket",
		Description: "Take a todo ticket before you work on it, which moves it to in_progress. When several agents claim at once, one wins.",
	}, keyTool(b, (*Editor).Claim))
	tools.Register(registry, kit, tools.Spec{
		Name:        "release_ticket",
		Description: "Give back a ticket that you claimed and will not finish. It returns to todo.",
	}, keyTool(b, (*Editor).Release))
	tools.Register(registry, kit, tools.Spec{
		Name:        "delete_ticket",
		Description: "Move a ticket that should never have existed to the trash. For work decided against, set its status to cancelled instead.",
	}, keyTool(b, func(e *Editor, key string) error { return e.Update(key, Patch{Trashed: new(true)}) }))
	tools.Register(registry, kit, tools.Spec{
		Name:        "add_comment",
		Description: "Comment on a ticket: a finding, a decision, or why it is stuck.",
	}, b.commentTool)
	tools.Register(registry, kit, tools.Spec{
		Name:        "add_dependency",
		Description: "Make a ticket wait for another. Use it only when the work cannot start sooner. Loops are refused.",
	}, func(ctx context.Context, call tools.Call, in dependencyInput) (full, error) {
		return shown(b.Update(ctx, call.Actor, in.Key, Patch{AddBlockers: []string{in.BlockedBy}}))
	})
	tools.Register(registry, kit, tools.Spec{
		Name:        "remove_dependency",
		Description: "Stop a ticket waiting for another.",
	}, func(ctx context.Context, call tools.Call, in dependencyInput) (full, error) {
		return shown(b.Update(ctx, call.Actor, in.Key, Patch{RemoveBlockers: []string{in.BlockedBy}}))
	})
	tools.Register(registry, kit, tools.Spec{
		Name:        "create_board",
		Description: "Add a board with no repository, when the person asks for one.",
	}, b.createBoardTool)
}

func keyTool(b *Backlog, act func(e *Editor, key string) error) func(context.Context, tools.Call, keyInput) (full, error) {
	return func(ctx context.Context, call tools.Call, in keyInput) (full, error) {
		return edit(ctx, b, call.Actor, func(e *Editor) (full, error) {
			if err := act(e, in.Key); err != nil {
				return full{}, err
			}
			return shown(e.Get(in.Key))
		})
	}
}

type draftInput struct {
	Title    string   `json:"title" jsonschema:"one short line saying what will be true afterwards"`
	Body     string   `json:"body,omitempty" jsonschema:"Markdown: why, and what someone new to it needs to know"`
	Criteria []string `json:"criteria,omitempty" jsonschema:"acceptance criteria, each one checkable"`
	Priority Priority `json:"priority,omitempty"`
	Labels   []string `json:"labels,omitempty"`
	Status   Status   `json:"status,omitempty" jsonschema:"default todo"`
	WorkType WorkType `json:"workType,omitempty" jsonschema:"general when the result is a document, not code"`
}

func (in draftInput) draft(boardID int64, blockedBy []string) Draft {
	return Draft{BoardID: boardID, Title: in.Title, Body: in.Body, Criteria: criteriaFrom(in.Criteria, nil), Priority: in.Priority,
		Labels: in.Labels, Status: in.Status, WorkType: in.WorkType, BlockedBy: blockedBy}
}

// criteriaFrom keeps the tick of each criterion whose text is unchanged.
func criteriaFrom(texts []string, earlier []Criterion) []Criterion {
	criteria := make([]Criterion, len(texts))
	for i, text := range texts {
		criteria[i] = Criterion{Text: text, Done: slices.Contains(earlier, Criterion{Text: text, Done: true})}
	}
	return criteria
}

type placement struct {
	Parent       string `json:"parent,omitempty" jsonschema:"the key of an existing epic to go under"`
	Board        string `json:"board,omitempty" jsonschema:"a board's name; default the current one"`
	AllowSimilar bool   `json:"allowSimilar,omitempty" jsonschema:"true only after a refusal showed you similar tickets and this is different work"`
}

// boardID returns 0 to follow the parent.
func (p placement) boardID(ctx context.Context, b *Backlog, call tools.Call) (int64, error) {
	if p.Board == "" && p.Parent == "" {
		return call.BoardID, nil
	}
	return b.boardID(ctx, call, p.Board)
}

type createInput struct {
	draftInput
	Kind      Kind     `json:"kind,omitempty"`
	BlockedBy []string `json:"blockedBy,omitempty" jsonschema:"keys of the tickets that must be finished first"`
	placement
}

func (b *Backlog) createTool(ctx context.Context, call tools.Call, in createInput) (full, error) {
	boardID, err := in.boardID(ctx, b, call)
	if err != nil {
		return full{}, err
	}
	draft := in.draft(boardID, in.BlockedBy)
	draft.Kind, draft.Parent = in.Kind, in.Parent
	return shown(b.Create(ctx, call.Actor, draft))
}

type plannedInput struct {
	Ref string `json:"ref,omitempty" jsonschema:"a short name for this ticket within the plan"`
	draftInput
	BlockedBy []string `json:"blockedBy,omitempty" jsonschema:"refs in this plan, or keys of existing tickets"`
}

type planInput struct {
	Epic    *draftInput    `json:"epic,omitempty" jsonschema:"the epic to create; leave it out to add tickets under parent, or under nothing"`
	Tickets []plannedInput `json:"tickets" jsonschema:"in the order they should be done"`
	placement
}

type planOutput struct {
	Epic    string  `json:"epic,omitempty"`
	Tickets []brief `json:"tickets"`
}

func (b *Backlog) planTool(ctx context.Context, call tools.Call, in planInput) (planOutput, error) {
	boardID, err := in.boardID(ctx, b, call)
	if err != nil {
		return planOutput{}, err
	}
	plan := Plan{Parent: in.Parent}
	if in.Epic != nil {
		plan.Epic = new(in.Epic.draft(boardID, nil))
	}
	for _, ticket := range in.Tickets {
		plan.Tickets = append(plan.Tickets, PlannedTicket{ticket.Ref, ticket.draft(boardID, ticket.BlockedBy)})
	}
	return edit(ctx, b, call.Actor, func(e *Editor) (planOutput, error) {
		epic, keys, err := e.Apply(plan)
		if err != nil {
			return planOutput{}, fmt.Errorf("%w. Nothing was created: send the whole plan again", err)
		}
		numbers := make([]int64, len(keys))
		for i, key := range keys {
			numbers[i] = numberIn(key)
		}
		created, err := numbered(e.DB, e.Project.ID, numbers)
		return planOutput{epic, briefs(created)}, err
	})
}

type updateInput struct {
	keyInput
	BaseVersion int64     `json:"baseVersion,omitempty" jsonschema:"the version you read; the change is refused if the ticket has changed since"`
	Title       *string   `json:"title,omitempty"`
	Body        *string   `json:"body,omitempty"`
	Criteria    *[]string `json:"criteria,omitempty"`
	Met         []int     `json:"met,omitempty" jsonschema:"criteria to tick, counting from 1"`
	Status      *Status   `json:"status,omitempty"`
	Priority    *Priority `json:"priority,omitempty"`
	Labels      *[]string `json:"labels,omitempty"`
	Kind        *Kind     `json:"kind,omitempty"`
	WorkType    *WorkType `json:"workType,omitempty"`
	Parent      *string   `json:"parent,omitempty" jsonschema:"an epic's key, or empty for none"`
	BlockedBy   *[]string `json:"blockedBy,omitempty"`
	Board       string    `json:"board,omitempty" jsonschema:"the name of a board to move it to"`
}

func (b *Backlog) updateTool(ctx context.Context, call tools.Call, in updateInput) (full, error) {
	patch := Patch{BaseVersion: in.BaseVersion, Title: in.Title, Body: in.Body, Status: in.Status, Priority: in.Priority,
		Labels: in.Labels, Kind: in.Kind, WorkType: in.WorkType, Parent: in.Parent, BlockedBy: in.BlockedBy}
	if boardID, err := b.boardID(ctx, call, in.Board); err != nil {
		return full{}, err
	} else if boardID != 0 {
		patch.BoardID = &boardID
	}
	return edit(ctx, b, call.Actor, func(e *Editor) (_ full, err error) {
		if in.Criteria != nil || in.Met != nil {
			if patch.Criteria, err = in.criteria(e); err != nil {
				return full{}, err
			}
		}
		if err := e.Update(in.Key, patch); err != nil {
			return full{}, err
		}
		return shown(e.Get(in.Key))
	})
}

func (in updateInput) criteria(e *Editor) (*[]Criterion, error) {
	r, err := e.find(in.Key)
	if err != nil {
		return nil, err
	}
	criteria := r.Criteria
	if in.Criteria != nil {
		criteria = criteriaFrom(*in.Criteria, criteria)
	}
	for _, number := range in.Met {
		if number < 1 || number > len(criteria) {
			return nil, fault.New(fault.Invalid, "%s has %d criteria, so there is no number %d to tick", r.Key, len(criteria), number)
		}
		criteria[number-1].Done = true
	}
	return &criteria, nil
}

type commentInput struct {
	keyInput
	Body string `json:"body" jsonschema:"Markdown"`
}

func (b *Backlog) commentTool(ctx context.Context, call tools.Call, in commentInput) (shownComment, error) {
	comment, err := edit(ctx, b, call.Actor, func(e *Editor) (Comment, error) { return e.Comment(in.Key, in.Body) })
	return showComment(comment), err
}

type dependencyInput struct {
	Key       string `json:"key" jsonschema:"the ticket that waits"`
	BlockedBy string `json:"blockedBy" jsonschema:"the ticket that must be finished first"`
}

type boardInput struct {
	Name string `json:"name"`
}

func (b *Backlog) createBoardTool(ctx context.Context, call tools.Call, in boardInput) (boardInfo, error) {
	board, err := edit(ctx, b, call.Actor, func(e *Editor) (Board, error) { return e.CreateBoard(in.Name, "") })
	return boardInfo{Name: board.Name}, err
}

// refuseDuplicates makes an agent look at close matches before it adds to them.
func (b *Backlog) refuseDuplicates(ctx context.Context, call tools.Call, _ *tools.Tool, input any) error {
	if !call.Actor.Author.IsAgent() {
		return nil
	}
	var matches []string
	for _, title := range uncheckedTitles(input) {
		similar, err := b.Similar(ctx, call.Actor.ProjectID, title)
		if err != nil {
			return err
		}
		for _, ticket := range similar {
			matches = append(matches, fmt.Sprintf("- %q is like %s %q (%s)", title, ticket.Key, ticket.Title, ticket.Status))
		}
	}
	if len(matches) == 0 {
		return nil
	}
	return fault.New(fault.Conflict, "nothing was created, because similar tickets exist:\n%s\n"+
		"If one covers this work, update it or comment on it instead. If this is different work, call again with allowSimilar: true", strings.Join(matches, "\n"))
}

func uncheckedTitles(input any) (titles []string) {
	switch in := input.(type) {
	case createInput:
		if !in.AllowSimilar {
			titles = []string{in.Title}
		}
	case planInput:
		if in.AllowSimilar || len(in.Tickets) > MaxPlan {
			return nil
		}
		titles = []string{cmp.Or(in.Epic, &draftInput{}).Title}
		for _, ticket := range in.Tickets {
			titles = append(titles, ticket.Title)
		}
	}
	// An overlong title is refused later, and would be slow to compare.
	return slices.DeleteFunc(titles, func(title string) bool { return len(title) > 4*MaxTitle })
}
