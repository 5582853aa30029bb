package flows

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"downbeat/backend/turn"
	"downbeat/backend/workflow"
)

// Entry describes a workflow, or a file that failed to load as one.
type Entry struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description"`
	// File is its path in the project, and is empty for one that is built in.
	File string `json:"file"`
	// Error names the file, the line and the cause.
	Error string `json:"error"`
	// Input is a JSON Schema of type object.
	Input      map[string]any `json:"input" ts_type:"unknown"`
	NeedsInput bool           `json:"needsInput"`
	NeedsAgent bool           `json:"needsAgent"`
	// LiteralOnly ones are offered in a thread only when its engine has no model.
	LiteralOnly bool `json:"literalOnly"`
	// TrustBoard is set while its commands are not trusted, to the board whose set-up lists them.
	TrustBoard int64   `json:"trustBoard"`
	Steps      []Shape `json:"steps"`
}

// Shape is a step as a diagram draws it.
type Shape struct {
	// ID is that of its StepState.
	ID   string        `json:"id"`
	Name string        `json:"name"`
	Kind workflow.Kind `json:"kind" ts_type:"'agent'|'command'|'tool'|'ask'|'workflow'|'function'|'conversation'|'steps'|'branch'|'parallel'|'loop'|'foreach'"`
	// Detail is its prompt, command, tool, question, items or loop condition.
	Detail   string `json:"detail"`
	If       string `json:"if"`
	Optional bool   `json:"optional"`
	Retries  int    `json:"retries"`
	// Children run side by side in a parallel, as arms in a branch, and otherwise in order.
	Children []Shape `json:"children"`
}

// List returns a project's workflows: its own first, then those built in.
func (f *Flows) List(ctx context.Context, projectID int64) ([]Entry, error) {
	c, err := f.catalog(ctx, projectID)
	if err != nil {
		return nil, err
	}
	entries := []Entry{}
	for _, d := range c.all {
		if d.hidden {
			continue
		}
		entry := d.entry()
		if f.checkTrust(ctx, c, d) != nil {
			entry.TrustBoard = c.board().ID
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// Offered returns the workflows that a composer can offer for an engine: those that load and need no input.
// With no engine, it is the one that a new thread would get.
func (f *Flows) Offered(ctx context.Context, projectID int64, engineID string) (offered []Entry, err error) {
	entries, err := f.List(ctx, projectID)
	engine, unknown := f.Conductor.Engine(engineID)
	literal := unknown == nil && engine.Describe().Literal || engineID == "" && f.Conductor.ReadyEngine(ctx, turn.Backlog, "") == ""
	for _, entry := range entries {
		if entry.Error == "" && !entry.NeedsInput && (literal && !entry.NeedsAgent || !literal && !entry.LiteralOnly) {
			offered = append(offered, entry)
		}
	}
	return offered, err
}

func (d *definition) entry() Entry {
	entry := Entry{ID: d.id, Title: d.id, File: d.file, LiteralOnly: d.literal, Input: map[string]any{"type": "object"}, Steps: []Shape{}}
	if d.err != nil {
		entry.Error = d.err.Error()
		return entry
	}
	p := d.program
	_, unfit := p.Admit(nil)
	entry.Title, entry.Description, entry.NeedsInput, entry.NeedsAgent = p.Title, p.Description, unfit != nil, p.Uses(workflow.KindAgent)
	if entry.Steps = shapes(p.Nodes, ""); p.Input != nil {
		entry.Input = p.Input
	}
	return entry
}

func shapes(nodes []*workflow.Node, prefix string) []Shape {
	list := make([]Shape, len(nodes))
	for i, n := range nodes {
		list[i] = Shape{ID: prefix + n.Name, Name: n.Name, Kind: n.Kind, Detail: strings.TrimSpace(detail(n)), If: n.If,
			Optional: n.Optional, Retries: n.Retries, Children: shapes(n.Children, prefix)}
		if n.Program != nil {
			list[i].Children = shapes(n.Program.Nodes, prefix+n.Name+"/")
		}
	}
	return list
}

func detail(n *workflow.Node) string {
	switch n.Kind {
	case workflow.KindAgent:
		return n.Agent.Prompt
	case workflow.KindTool:
		return n.Tool.Name
	case workflow.KindAsk:
		return n.Ask[0].Text
	case workflow.KindWorkflow:
		return n.Program.Title
	case workflow.KindForeach:
		return fmt.Sprint(cmp.Or(n.Foreach.As, "item"), " in ", n.Foreach.Items)
	case workflow.KindLoop:
		if n.Loop.Until != "" {
			return "until " + n.Loop.Until
		}
		return "while " + n.Loop.While
	}
	return n.Command
}
