package workflow

import (
	"cmp"

	"downbeat/backend/fault"
)

// Program is a checked workflow, ready to run any number of times.
type Program struct {
	Workflow
	Nodes  []*Node
	input  *contract
	output template
}

// Node is a checked step.
type Node struct {
	Step
	Kind Kind
	// Children are the steps inside it; those of a nested workflow are in Program.
	Children []*Node
	Program  *Program

	when, repeat *expression
	// args builds the prompt, the tool's arguments, the items, the questions or the command's values.
	args   template
	script string
	result *contract
}

func (n *Node) repairs() int {
	if n.Agent.Repairs == nil {
		return DefaultRepairs
	}
	return *n.Agent.Repairs
}

// Walk visits every step, parents first. A step's ID is its name, after those of the steps that run its workflow.
func (p *Program) Walk(visit func(id string, n *Node)) { walk(p.Nodes, "", visit) }

func walk(nodes []*Node, prefix string, visit func(string, *Node)) {
	for _, n := range nodes {
		visit(prefix+n.Name, n)
		if walk(n.Children, prefix, visit); n.Program != nil {
			walk(n.Program.Nodes, prefix+n.Name+"/", visit)
		}
	}
}

// Uses reports whether any step, here or in a nested workflow, is of a kind.
func (p *Program) Uses(kind Kind) (used bool) {
	p.Walk(func(_ string, n *Node) { used = used || n.Kind == kind })
	return used
}

// Admit fills in the input's defaults and checks it.
func (p *Program) Admit(input any) (any, error) {
	input, err := p.input.admit(input)
	if err != nil {
		return nil, fault.New(fault.Invalid, "the input does not fit %s: %w", p.Title, err)
	}
	return input, nil
}

// CheckResult says why a value could not be this step's result.
func (n *Node) CheckResult(value any) error {
	value, err := asStored(value)
	return cmp.Or(err, n.result.check(value))
}

// Submission returns the call by which an agent gives this step a result, or false if it gives one as text.
func (n *Node) Submission(result any) (Call, bool) {
	schema, wrapped := n.result.asArguments()
	if wrapped {
		result = map[string]any{"result": result}
	}
	args, _ := encode(result)
	return Call{SubmitResult, args}, schema != nil
}
