package workflow

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// The names under which expressions find earlier steps' results, and the errors of optional ones.
const (
	nameSteps  = "steps"
	nameErrors = "errors"
)

// expression has no side effects, and gives the same value each time the run is replayed.
type expression struct {
	source  string
	program *vm.Program
	// names are its variables, and steps the steps that it reads.
	names, steps []string
}

// references collects what an expression reads.
type references struct {
	names, steps, declared, calls []string
	// bare counts mentions of steps and errors that do not go on to name a step.
	bare int
}

func (r *references) Visit(node *ast.Node) {
	switch node := (*node).(type) {
	case *ast.IdentifierNode:
		if node.Value == nameSteps || node.Value == nameErrors {
			r.bare++
		} else {
			r.names = append(r.names, node.Value)
		}
	case *ast.MemberNode:
		owner, _ := node.Node.(*ast.IdentifierNode)
		name, _ := node.Property.(*ast.StringNode)
		if owner != nil && name != nil && (owner.Value == nameSteps || owner.Value == nameErrors) {
			r.steps, r.bare = append(r.steps, name.Value), r.bare-1
		}
	case *ast.VariableDeclaratorNode:
		r.declared = append(r.declared, node.Name)
	case *ast.BuiltinNode:
		r.calls = append(r.calls, node.Name)
	}
}

func parseExpression(source string) (*expression, error) {
	source = strings.TrimSpace(source)
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("the expression %q is not valid: %s", source, plain(err))
	}
	var found references
	if ast.Walk(&tree.Node, &found); found.bare > 0 {
		return nil, fmt.Errorf("the expression %q must name the step that it reads, as in steps.build", source)
	}
	for _, name := range found.calls {
		if slices.Contains([]string{"now", "keys", "values", "toPairs"}, name) {
			return nil, fmt.Errorf("%s() is not available, because it could give another value when the run is resumed", name)
		}
	}
	e := &expression{source: source, steps: found.steps}
	e.names = slices.DeleteFunc(found.names, func(name string) bool { return slices.Contains(found.declared, name) || name == "null" })
	// A variable such as round hides the function of that name.
	options := make([]expr.Option, len(e.names))
	for i, name := range e.names {
		options[i] = expr.DisableBuiltin(name)
	}
	if e.program, err = expr.Compile(source, options...); err != nil {
		return nil, fmt.Errorf("the expression %q is not valid: %s", source, plain(err))
	}
	return e, nil
}

// plain drops the drawing of the source that the expression library adds to its errors.
func plain(err error) string {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return located.Message
	}
	return err.Error()
}

func (e *expression) eval(in *scope) (any, error) {
	results, failures := map[string]any{}, map[string]any{}
	env := map[string]any{nameSteps: results, nameErrors: failures}
	for _, name := range e.names {
		env[name] = in.lookup(variable, name).value
	}
	for _, name := range e.steps {
		step := in.lookup(stepResult, name)
		if results[name] = step.value; step.failure != "" {
			failures[name] = step.failure
		}
	}
	value, err := expr.Run(e.program, env)
	if err != nil {
		return nil, fmt.Errorf("the expression %q failed: %s", e.source, plain(err))
	}
	return value, nil
}

func (e *expression) test(in *scope) (bool, error) {
	value, err := e.eval(in)
	yes, ok := value.(bool)
	if err == nil && !ok && value != nil {
		err = fmt.Errorf("the condition %q gave %.80s, not true or false", e.source, asText(value))
	}
	return yes, err
}

// template builds a value from the scope.
type template func(in *scope) (any, error)

// splitTemplate returns the text around each ${{ }}, and what is inside each.
func splitTemplate(text string) (around, inside []string, err error) {
	for {
		before, rest, found := strings.Cut(text, "${{")
		if around = append(around, before); !found {
			return around, inside, nil
		}
		source, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return nil, nil, errors.New("a ${{ is not closed with }}")
		}
		inside, text = append(inside, source), after
	}
}

// newTemplate compiles each ${{ }} in a value with parse. Text that is one of them alone keeps its value's type.
func newTemplate(value any, parse func(source string) (*expression, error)) (template, error) {
	switch value := value.(type) {
	case string:
		return textTemplate(value, parse)
	case []any:
		return listTemplate(value, parse)
	case map[string]any:
		names := slices.Sorted(maps.Keys(value))
		fields := make([]any, len(names))
		for i, name := range names {
			fields[i] = value[name]
		}
		list, err := listTemplate(fields, parse)
		return func(in *scope) (any, error) {
			values, err := list(in)
			out := make(map[string]any, len(names))
			for i, field := range values.([]any) {
				out[names[i]] = field
			}
			return out, err
		}, err
	}
	return func(*scope) (any, error) { return value, nil }, nil
}

func listTemplate(items []any, parse func(string) (*expression, error)) (_ template, err error) {
	parts := make([]template, len(items))
	for i, item := range items {
		if parts[i], err = newTemplate(item, parse); err != nil {
			return nil, err
		}
	}
	return func(in *scope) (_ any, err error) {
		out := make([]any, len(parts))
		for i := 0; i < len(parts) && err == nil; i++ {
			out[i], err = parts[i](in)
		}
		return out, err
	}, nil
}

func textTemplate(text string, parse func(string) (*expression, error)) (template, error) {
	around, inside, err := splitTemplate(text)
	expressions := make([]*expression, len(inside))
	for i := 0; i < len(inside) && err == nil; i++ {
		expressions[i], err = parse(inside[i])
	}
	if err != nil {
		return nil, err
	}
	if len(inside) == 1 && around[0]+around[1] == "" {
		return expressions[0].eval, nil
	}
	return func(in *scope) (any, error) {
		var out strings.Builder
		for i, e := range expressions {
			value, err := e.eval(in)
			if err != nil {
				return nil, err
			}
			out.WriteString(around[i] + asText(value))
		}
		return out.String() + around[len(around)-1], nil
	}, nil
}

// asText writes text as it is, null as nothing, and anything else as JSON.
func asText(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	encoded, _ := encode(value)
	return string(encoded)
}

func encode(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

// decode reads whole numbers as ints, which is what ranges, indexes and % need.
func decode(raw json.RawMessage) (value any, err error) {
	if len(raw) > 0 {
		err = json.Unmarshal(raw, &value)
	}
	return wholeNumbers(value), err
}

func wholeNumbers(value any) any {
	switch value := value.(type) {
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return int(value)
		}
	case []any:
		for i := range value {
			value[i] = wholeNumbers(value[i])
		}
	case map[string]any:
		for name := range value {
			value[name] = wholeNumbers(value[name])
		}
	}
	return value
}

// Convert fills into from any value with the same JSON.
func Convert(value, into any) error {
	raw, err := encode(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(raw, into)
}

// asStored gives a value the form that it would have after a trip through the journal.
func asStored(value any) (any, error) {
	raw, err := encode(value)
	if err != nil {
		return nil, err
	}
	return decode(raw)
}
