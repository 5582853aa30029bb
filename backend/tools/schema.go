package tools

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const maxComplaint = 400

// derive panics on a type that has no schema; that is a mistake in Downbeat, which the registry's test catches.
func (r *Registry) derive(input reflect.Type) *jsonschema.Resolved {
	schema, err := jsonschema.ForType(input, &jsonschema.ForOptions{TypeSchemas: r.enums})
	if err != nil {
		panic(fmt.Errorf("schema of %s: %w", input, err))
	}
	dropNullTypes(schema)
	resolved, err := schema.Resolve(nil)
	if err != nil {
		panic(fmt.Errorf("schema of %s: %w", input, err))
	}
	return resolved
}

// dropNullTypes leaves each property one type, since some model APIs refuse a list of them.
func dropNullTypes(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if types := slices.DeleteFunc(slices.Clone(schema.Types), func(name string) bool { return name == "null" }); len(types) == 1 {
		schema.Type, schema.Types = types[0], nil
	}
	dropNullTypes(schema.Items)
	for _, property := range schema.Properties {
		dropNullTypes(property)
	}
}

// withoutNulls treats a null field as absent, which is what models mean by it.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := make(map[string]any, len(value))
		for name, field := range value {
			if field != nil {
				kept[name] = withoutNulls(field)
			}
		}
		return kept
	case []any:
		for i, item := range value {
			value[i] = withoutNulls(item)
		}
	}
	return value
}

// Readable shortens a validation error, which walks the schema aloud and quotes the whole value.
func Readable(err error) string {
	text := strings.NewReplacer("validating root: ", "", "validating /properties/", "", "/properties/", ".").Replace(err.Error())
	if runes := []rune(text); len(runes) > maxComplaint {
		text = string(runes[:maxComplaint/2]) + "…" + string(runes[len(runes)-maxComplaint/2:])
	}
	return text
}
