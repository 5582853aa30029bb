package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"downbeat/backend/tools"
)

// contract checks values against a schema. The nil contract accepts anything.
type contract struct {
	source   Schema
	resolved *jsonschema.Resolved
}

func newContract(source Schema) (*contract, error) {
	if source == nil {
		return nil, nil
	}
	var schema jsonschema.Schema
	if err := Convert(source, &schema); err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	if err := checkTypes(&schema); err != nil {
		return nil, err
	}
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	return &contract{source, resolved}, nil
}

// checkTypes catches slips that the schema language allows, but that would refuse every value or check none.
func checkTypes(schema *jsonschema.Schema) (err error) {
	if schema == nil {
		return nil
	}
	known := []string{"object", "array", "string", "integer", "number", "boolean", "null"}
	for _, name := range append([]string{schema.Type}, schema.Types...) {
		if name != "" && !slices.Contains(known, name) {
			return fmt.Errorf("the schema has the type %q. Use one of: %s", name, strings.Join(known, ", "))
		}
	}
	for name := range schema.Extra {
		return fmt.Errorf("the schema has the unknown keyword %q. The fields of an object go under properties", name)
	}
	if schema.Ref != "" || schema.DynamicRef != "" {
		// One that refers to itself would never finish checking.
		return errors.New("the schema uses $ref, which is not supported. Write the part out, or use a YAML anchor")
	}
	parts := slices.Concat(schema.AllOf, schema.AnyOf, schema.OneOf, schema.PrefixItems, []*jsonschema.Schema{schema.Items, schema.Not, schema.If,
		schema.Then, schema.Else, schema.Contains, schema.AdditionalProperties, schema.PropertyNames, schema.UnevaluatedItems, schema.UnevaluatedProperties})
	for _, named := range []map[string]*jsonschema.Schema{schema.Properties, schema.PatternProperties, schema.DependentSchemas} {
		for _, part := range named {
			parts = append(parts, part)
		}
	}
	for _, part := range parts {
		err = cmp.Or(err, checkTypes(part))
	}
	return err
}

func (c *contract) check(value any) error {
	if c == nil {
		return nil
	}
	if err := c.resolved.Validate(value); err != nil {
		return errors.New(tools.Readable(err))
	}
	return nil
}

// admit fills in an object's defaults, and checks it.
func (c *contract) admit(value any) (any, error) {
	if value == nil {
		value = map[string]any{}
	}
	value, err := asStored(value)
	if fields, ok := value.(map[string]any); ok && c != nil {
		if err = c.resolved.ApplyDefaults(&fields); err == nil {
			value, err = asStored(fields)
		}
	}
	return value, cmp.Or(err, c.check(value))
}

// asArguments is the schema of a tool that submits such a value. Tools take objects, so any other goes in "result".
func (c *contract) asArguments() (schema Schema, wrapped bool) {
	switch {
	case c == nil:
		return nil, false
	case c.source["type"] == "object":
		return c.source, false
	}
	return Schema{"type": "object", "required": []any{"result"}, "properties": Schema{"result": c.source}}, true
}

func objectOf(properties Schema) Schema {
	required := []any{}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		required = append(required, name)
	}
	return Schema{"type": "object", "required": required, "properties": properties}
}

// QuestionsSchema describes the arguments of submit_questions.
func QuestionsSchema() Schema {
	text := Schema{"type": "string", "minLength": 1, "maxLength": 2000}
	return objectOf(Schema{"questions": Schema{"type": "array", "minItems": 1, "maxItems": maxQuestions, "items": Schema{
		"type": "object", "required": []any{"id", "text"}, "additionalProperties": false,
		"properties": Schema{
			"id": text, "text": text, "options": Schema{"type": "array", "maxItems": maxOptions, "items": text},
			"multiple": Schema{"type": "boolean"}, "freeText": Schema{"type": "boolean"},
		},
	}}})
}
