package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Problem is a fault in a definition. Where is the path to it, as in "steps[0].agent.prompt".
type Problem struct {
	Where string
	Err   error
}

func (p *Problem) Error() string { return p.Where + ": " + p.Err.Error() }
func (p *Problem) Unwrap() error { return p.Err }

// Library gives a definition what it refers to. Either field may be nil.
type Library struct {
	Workflow func(id string) (*Program, error)
	HasTool  func(name string) bool
}

type compiler struct {
	library Library
	// all holds every step's name, so that a reference to a later one is told from a slip.
	all     map[string]bool
	steps   int
	problem error
}

// sight is what expressions may read at one place in the tree.
type sight struct {
	variables []string
	// steps maps a name to why it cannot be read, or to "".
	steps map[string]string
}

func (s sight) branched() sight {
	s.steps = maps.Clone(s.steps)
	return s
}

// Compile checks a definition. Its error is a *Problem.
func Compile(definition Workflow, library Library) (*Program, error) {
	c := &compiler{library: library, all: map[string]bool{}}
	c.collect(definition.Steps, "steps", 1)
	if c.problem != nil {
		return nil, c.problem
	}
	p := &Program{Workflow: definition, input: c.contract("input", definition.Input)}
	c.require(strings.TrimSpace(definition.Title) != "", "title", "a workflow needs a title")
	c.require(definition.Input == nil || definition.Input["type"] == "object", "input", "the input's schema must have type: object")
	c.require(definition.Limit >= 0 && definition.Limit <= maxLimit, "limit", "the limit must be from 1 to %d", maxLimit)
	in := sight{variables: []string{"input"}, steps: map[string]string{}}
	p.Nodes = c.sequence(definition.Steps, "steps", in)
	if definition.Output != nil {
		p.output = c.template("output", definition.Output, in)
	}
	if c.problem != nil {
		return nil, c.problem
	}
	return p, nil
}

func (c *compiler) fail(where string, err error) {
	if c.problem == nil && err != nil {
		c.problem = &Problem{where, err}
	}
}

func (c *compiler) require(ok bool, where, format string, args ...any) {
	if !ok {
		c.fail(where, fmt.Errorf(format, args...))
	}
}

// inside returns the steps that a step holds, and the field that holds them.
func (s *Step) inside() (steps []Step, field string) {
	switch {
	case s.Loop != nil:
		return s.Loop.Steps, "loop.steps"
	case s.Foreach != nil:
		return s.Foreach.Steps, "foreach.steps"
	case len(s.Branch) > 0:
		return s.Branch, "branch"
	case len(s.Parallel) > 0:
		return s.Parallel, "parallel"
	}
	return s.Steps, "steps"
}

func isName(name string) bool {
	return name != "" && len(name) <= 64 && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' })
}

// collect checks the shape of the tree.
func (c *compiler) collect(steps []Step, where string, depth int) {
	c.require(len(steps) > 0, where, "at least one step is needed here")
	c.require(depth <= MaxDepth, where, "steps can be nested %d deep", MaxDepth)
	for i := 0; i < len(steps) && c.problem == nil; i++ {
		step, where := &steps[i], fmt.Sprintf("%s[%d]", where, i)
		c.require(isName(step.Name), where, "a step needs a name of letters, digits, _ or -")
		c.require(!c.all[step.Name], where+".name", "two steps are named %q", step.Name)
		c.all[step.Name] = true
		c.require(len(c.all) <= MaxSteps, where, "a workflow can have %d steps", MaxSteps)
		kinds := step.kinds()
		c.require(len(kinds) > 0, where, "the step %q needs one of: agent, command, tool, ask, workflow, steps, branch, parallel, loop, foreach", step.Name)
		c.require(len(kinds) < 2, where, "the step %q is %v at once; split it into steps", step.Name, kinds)
		if len(kinds) == 1 && !kinds[0].Leaf() && kinds[0] != KindWorkflow {
			inner, field := step.inside()
			c.collect(inner, where+"."+field, depth+1)
		}
	}
}

func (c *compiler) contract(where string, schema Schema) *contract {
	checked, err := newContract(schema)
	c.fail(where, err)
	return checked
}

func (c *compiler) parser(in sight) func(string) (*expression, error) {
	return func(source string) (*expression, error) {
		e, err := parseExpression(source)
		if err != nil {
			return nil, err
		}
		for _, name := range e.steps {
			if why, known := in.steps[name]; why != "" {
				return nil, fmt.Errorf("steps.%s cannot be read here, because %s", name, why)
			} else if !known && c.all[name] {
				return nil, fmt.Errorf("steps.%s cannot be read here, because it has not run yet", name)
			} else if !known {
				return nil, fmt.Errorf(`there is no step named %q (write a name that has a hyphen as steps["my-step"])`, name)
			}
		}
		for _, name := range e.names {
			if !slices.Contains(in.variables, name) {
				return nil, fmt.Errorf("%q means nothing here. There are: steps, errors, %s. Put text in quotes", name, strings.Join(in.variables, ", "))
			}
		}
		return e, nil
	}
}

// expression accepts one with or without ${{ }} around it.
func (c *compiler) expression(where, source string, in sight) *expression {
	if source = strings.TrimSpace(source); source == "" {
		return nil
	}
	if around, inside, _ := splitTemplate(source); len(inside) == 1 && around[0]+around[1] == "" {
		source = inside[0]
	}
	e, err := c.parser(in)(source)
	c.fail(where, err)
	return e
}

func (c *compiler) template(where string, value any, in sight) template {
	value, err := asStored(value)
	c.fail(where, err)
	built, err := newTemplate(value, c.parser(in))
	c.fail(where, err)
	return built
}

// sequence adds each step to in.steps as it goes.
func (c *compiler) sequence(steps []Step, where string, in sight) []*Node {
	nodes := make([]*Node, len(steps))
	for i, step := range steps {
		nodes[i] = c.node(step, fmt.Sprintf("%s[%d]", where, i), in)
	}
	return nodes
}

func (c *compiler) node(step Step, where string, in sight) *Node {
	n := &Node{Step: step, Kind: step.kinds()[0], when: c.expression(where+".if", step.If, in)}
	c.require(step.Retries >= 0 && step.Retries <= maxRetries, where+".retries", "retries must be from 0 to %d", maxRetries)
	c.require(step.Backoff >= 0 && step.Timeout >= 0, where, "a time cannot be negative")
	attempted := n.Kind.Leaf() && n.Kind != KindAsk
	c.require(attempted || step.Retries == 0 && step.Timeout == 0 && step.Backoff == 0, where,
		"retries, backoff and timeout belong on an agent, command or tool step")
	if n.Kind.Leaf() || n.Kind == KindWorkflow {
		c.leaf(n, where+"."+string(n.Kind), in)
	} else {
		in.steps[n.Name] = "it is still running"
		c.control(n, where, in)
	}
	in.steps[n.Name] = ""
	return n
}

func (c *compiler) leaf(n *Node, where string, in sight) {
	switch n.Kind {
	case KindAgent:
		c.require(strings.TrimSpace(n.Agent.Prompt) != "", where, "an agent step needs a prompt")
		c.require(n.Agent.MaxTokens >= 0, where+".maxTokens", "maxTokens cannot be negative")
		c.require(n.repairs() >= 0 && n.repairs() <= maxRetries, where+".repairs", "repairs must be from 0 to %d", maxRetries)
		n.args, n.result = c.template(where+".prompt", n.Agent.Prompt, in), c.contract(where+".output", n.Agent.Output)
	case KindCommand:
		c.command(n, where, in)
	case KindTool:
		c.require(c.library.HasTool == nil || c.library.HasTool(n.Tool.Name), where+".name", "there is no tool %q. `downbeat tool` lists them", n.Tool.Name)
		n.args = c.template(where+".args", n.Tool.Args, in)
	case KindAsk:
		c.fail(where, checkQuestions(n.Ask))
		n.args, n.result = c.template(where, n.Ask, in), c.contract(where, answersSchema(n.Ask))
	case KindFunc:
		n.args, n.result = c.template(where, n.Func.Args, in), c.contract(where, n.Func.Output)
	case KindMachine:
		n.args = c.template(where, cmp.Or[any](n.Machine.Input, "${{ input }}"), in)
	default:
		c.nested(n, where, in)
	}
}

func (c *compiler) command(n *Node, where string, in sight) {
	around, inside, err := splitTemplate(n.Command)
	if err == nil {
		n.script, err = scriptFor(around)
	}
	c.fail(where, err)
	values := make([]any, len(inside))
	for i, source := range inside {
		values[i] = "${{" + source + "}}"
	}
	n.args = c.template(where, values, in)
	n.result = c.contract(where, objectOf(Schema{"exitCode": Schema{"type": "integer"}, "output": Schema{"type": "string"}}))
}

func (c *compiler) nested(n *Node, where string, in sight) {
	err := errors.New("there is no such workflow")
	if c.library.Workflow != nil {
		n.Program, err = c.library.Workflow(n.Workflow.ID)
	}
	if err != nil {
		c.fail(where+".id", fmt.Errorf("the workflow %q cannot be used: %w", n.Workflow.ID, err))
		return
	}
	n.Program.Walk(func(id string, _ *Node) {
		c.steps++
		c.require(c.steps+len(c.all) <= MaxSteps, where, "a workflow can have %d steps, counting those of the workflows it runs", MaxSteps)
		c.require(strings.Count(id, "/") < MaxDepth, where, "workflows can be nested %d deep", MaxDepth)
	})
	n.args = c.template(where+".input", n.Workflow.Input, in)
}

// namesIn returns the names of steps and of all the steps inside them. Those inside a foreach are listed apart.
func namesIn(steps []Step) (open, perItem []string) {
	for _, step := range steps {
		inner, _ := step.inside()
		innerOpen, innerPerItem := namesIn(inner)
		if open, perItem = append(open, step.Name), append(perItem, innerPerItem...); step.Foreach != nil {
			perItem = append(perItem, innerOpen...)
		} else {
			open = append(open, innerOpen...)
		}
	}
	return open, perItem
}

func (s sight) mark(names []string, why string) {
	for _, name := range names {
		s.steps[name] = why
	}
}

func (c *compiler) control(n *Node, where string, in sight) {
	steps, field := n.inside()
	open, perItem := namesIn(steps)
	const eachItem = "it runs once for each item; read the foreach's own result"
	switch inner := in.branched(); n.Kind {
	case KindParallel:
		inner.mark(open, "it may still be running")
		for i, step := range steps {
			own := inner.branched()
			names, _ := namesIn(steps[i : i+1])
			for _, name := range names {
				if why, known := in.steps[name]; known {
					own.steps[name] = why
				} else {
					delete(own.steps, name)
				}
			}
			n.Children = append(n.Children, c.node(step, fmt.Sprintf("%s.%s[%d]", where, field, i), own))
		}
	case KindBranch:
		n.Children = c.sequence(steps, where+"."+field, inner)
		for i, arm := range steps {
			// All the conditions are tested before any arm runs.
			c.expression(fmt.Sprintf("%s.%s[%d].if", where, field, i), arm.If, in)
		}
	case KindLoop:
		c.require((n.Loop.Until == "") != (n.Loop.While == ""), where+".loop", "a loop needs either until or while")
		c.require(n.Loop.Max >= 0 && n.Loop.Max <= MaxItems, where+".loop.max", "max must be from 1 to %d", MaxItems)
		// A step can read the round before.
		inner.mark(open, "")
		inner.variables = append(slices.Clip(in.variables), "round")
		n.Children = c.sequence(steps, where+"."+field, inner)
		n.repeat = cmp.Or(c.expression(where+".loop.until", n.Loop.Until, inner), c.expression(where+".loop.while", n.Loop.While, inner))
	case KindForeach:
		c.foreach(n, where+".foreach", in)
		inner.variables = append(slices.Clip(in.variables), cmp.Or(n.Foreach.As, "item"), "index")
		n.Children = c.sequence(steps, where+"."+field, inner)
		open, perItem = nil, append(perItem, open...)
	default:
		n.Children = c.sequence(steps, where+"."+field, inner)
	}
	in.mark(open, "")
	in.mark(perItem, eachItem)
}

func (c *compiler) foreach(n *Node, where string, in sight) {
	each := n.Foreach
	c.require(each.Concurrency >= 0 && each.Concurrency <= maxLimit, where+".concurrency", "concurrency must be from 1 to %d", maxLimit)
	c.require(each.As == "" || isName(each.As) && !strings.Contains(each.As, "-") && !slices.Contains([]string{nameSteps, nameErrors, "input", "index", "round"}, each.As),
		where+".as", "%q cannot name an item", each.As)
	source, isText := each.Items.(string)
	c.require(each.Items != nil && (!isText || strings.TrimSpace(source) != ""), where, "a foreach needs items")
	if !isText {
		n.args = c.template(where+".items", each.Items, in)
	} else if items := c.expression(where+".items", source, in); items != nil {
		n.args = items.eval
	}
}
