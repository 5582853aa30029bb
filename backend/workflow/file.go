package workflow

import (
	_ "embed"
	"errors"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"downbeat/backend/fault"
	"downbeat/backend/textfile"
)

// FileSchema is the JSON Schema of a workflow file, for editors.
//
//go:embed workflow.schema.json
var FileSchema string

const (
	maxYAMLDepth  = 100
	maxYAMLValues = 100_000
)

// Parse reads and compiles the text of a workflow file. Its error names the file, the line and the cause.
func Parse(name, text string, library Library) (*Program, error) {
	var definition Workflow
	if err := DecodeYAML(name, text, &definition); err != nil {
		return nil, err
	}
	program, err := Compile(definition, library)
	if problem, ok := errors.AsType[*Problem](err); ok {
		return nil, fault.New(fault.Invalid, "%s, line %d: %w", name, LineOf(text, problem.Where), problem.Err)
	}
	return program, err
}

// DecodeYAML refuses unknown fields, and a file that is small but would unfold into something huge.
func DecodeYAML(name, text string, into any) error {
	text = textfile.UnixLines(text)
	if err := fault.Guard(func() error { return checkSize(name, text) }); err != nil {
		return err
	}
	return textfile.YAML(name, text, 1, into, yaml.DisallowUnknownField())
}

func checkSize(name, text string) error {
	// Judged from the tokens, because parsing deep nesting is itself slow.
	tokens, open, perLine, line := lexer.Tokenize(text), 0, 0, 0
	for _, t := range tokens {
		if t.Position.Line != line {
			line, perLine = t.Position.Line, 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			open++
		case token.SequenceEndType, token.MappingEndType:
			open--
		case token.SequenceEntryType, token.MappingKeyType:
			perLine++
		}
		if open+perLine+t.Position.IndentLevel > maxYAMLDepth {
			return fault.New(fault.Invalid, "%s, line %d: this is nested over %d deep", name, line, maxYAMLDepth)
		}
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil //nolint:nilerr // decoding reports it, with its line
	}
	count := &unfolded{sizes: map[string]int{}}
	for _, document := range file.Docs {
		if document.Body != nil {
			ast.Walk(count, document.Body)
		}
	}
	if count.values > maxYAMLValues {
		return fault.New(fault.Invalid, "%s, line %d: the file unfolds into over %d values. Use fewer aliases, or split it", name, count.line, maxYAMLValues)
	}
	return nil
}

// unfolded counts a document's values as they will be once its aliases are replaced.
type unfolded struct {
	sizes        map[string]int
	values, line int
}

func (u *unfolded) Visit(node ast.Node) ast.Visitor {
	if node == nil || u.values > maxYAMLValues {
		return nil
	}
	u.values, u.line = u.values+1, node.GetToken().Position.Line
	switch node := node.(type) {
	case *ast.AnchorNode:
		before := u.values
		ast.Walk(u, node.Value)
		u.sizes[node.Name.GetToken().Value] = u.values - before
		return nil
	case *ast.AliasNode:
		u.values += u.sizes[node.Value.GetToken().Value]
	case *ast.StringNode:
		u.values += len(node.Value) / 64
	}
	return u
}

// LineOf returns the line of a path such as "steps[0].agent", or of the nearest part of it that the text has.
func LineOf(text, where string) int {
	file, err := parser.ParseBytes([]byte(textfile.UnixLines(text)), 0)
	for line := 0; err == nil && where != ""; where = where[:max(0, strings.LastIndexAny(where, ".["))] {
		_ = fault.Guard(func() error {
			if path, err := yaml.PathString("$." + where); err == nil {
				if node, _ := path.FilterFile(file); node != nil {
					line = node.GetToken().Position.Line
				}
			}
			return nil
		})
		if line > 0 {
			return line
		}
	}
	return 1
}
