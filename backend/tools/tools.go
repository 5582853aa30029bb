// Package tools is the one registry of what agents can do in Downbeat. A tool registered here reaches the built-in
// engine, agent programs and outside clients over MCP, and the command line.
package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"downbeat/backend/fault"
	"downbeat/backend/ledger"
)

// MaxArgs is the largest tool call accepted, in bytes.
const MaxArgs = 8 << 20

// Call says who is calling a tool, and from where.
type Call struct {
	Actor ledger.Actor
	// BoardID is the board that the caller is working on, or 0.
	BoardID int64
	// ThreadID is empty outside Downbeat's own threads.
	ThreadID string
	// Step is set for an agent that serves a step of a workflow, and Literal for an engine that has no model.
	Step, Literal bool
}

// Kit is a described group of tools.
type Kit struct {
	Name        string
	Description string
	// InThread tools make sense only in one of Downbeat's threads, and are hidden from other callers.
	InThread bool
}

// Spec describes a tool to a model.
type Spec struct {
	Name        string
	Description string
	ReadOnly    bool
}

// Tool is a registered tool.
type Tool struct {
	Spec
	Kit Kit
	// A registered tool has schema and decode; a bound one has described.
	described map[string]any
	schema    func() *jsonschema.Resolved
	decode    func(args json.RawMessage) (any, error)
	run       func(ctx context.Context, call Call, input any) (any, error)
}

// Schema returns the JSON Schema of the tool's arguments.
func (t *Tool) Schema() any {
	if t.schema == nil {
		return t.described
	}
	return t.schema().Schema()
}

// Policy sees every call before it runs, with its decoded input. Its error refuses the call, and is what the model reads.
type Policy func(ctx context.Context, call Call, tool *Tool, input any) error

// Registry holds the tools and the policies around them. Both are added while the app is wired, before any call.
type Registry struct {
	tools    []*Tool
	policies []Policy
	enums    map[reflect.Type]*jsonschema.Schema
	// providers give the tools that differ from one caller to the next.
	providers []func(ctx context.Context, call Call) []*Tool
}

// NewRegistry returns an empty registry.
func NewRegistry() *Registry { return &Registry{enums: map[reflect.Type]*jsonschema.Schema{}} }

// Register adds a tool. Its schema comes from In: fields without omitempty are required, and the jsonschema tag describes them.
func Register[In, Out any](r *Registry, kit Kit, spec Spec, run func(context.Context, Call, In) (Out, error)) {
	r.tools = append(r.tools, &Tool{
		Spec: spec, Kit: kit,
		// Derived on first use: most commands call no tool.
		schema: sync.OnceValue(func() *jsonschema.Resolved { return r.derive(reflect.TypeFor[In]()) }),
		decode: func(args json.RawMessage) (any, error) {
			var input In
			err := json.Unmarshal(args, &input)
			return input, err
		},
		run: func(ctx context.Context, call Call, input any) (any, error) { return run(ctx, call, input.(In)) },
	})
}

// Enum makes schemas list the values of a string type.
func Enum[T ~string](r *Registry, values []T) {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	r.enums[reflect.TypeFor[T]()] = schema
}

// Use adds a policy.
func (r *Registry) Use(policy Policy) { r.policies = append(r.policies, policy) }

// Provide adds tools that depend on the caller, such as a project's workflows.
func (r *Registry) Provide(provider func(ctx context.Context, call Call) []*Tool) {
	r.providers = append(r.providers, provider)
}

// Bind makes a tool for a provider. run checks its own arguments; schema only describes them.
func Bind(kit Kit, spec Spec, schema map[string]any, run func(ctx context.Context, call Call, args json.RawMessage) (any, error)) *Tool {
	return &Tool{Spec: spec, Kit: kit, described: schema, run: func(ctx context.Context, call Call, input any) (any, error) {
		return run(ctx, call, input.(json.RawMessage))
	}}
}

// List returns a caller's tools, always in the same order, which keeps prompts cacheable.
func (r *Registry) List(ctx context.Context, call Call) []*Tool {
	list := r.fixed(call)
	for _, provider := range r.providers {
		list = append(list, provider(ctx, call)...)
	}
	return list
}

func (r *Registry) fixed(call Call) []*Tool {
	inThread := call.ThreadID != "" && !call.Step
	return slices.DeleteFunc(slices.Clone(r.tools), func(tool *Tool) bool { return tool.Kit.InThread && !inThread })
}

// Named returns a registered tool, or nil.
func (r *Registry) Named(name string) *Tool { return named(r.tools, name) }

func named(list []*Tool, name string) *Tool {
	if at := slices.IndexFunc(list, func(tool *Tool) bool { return tool.Name == name }); at >= 0 {
		return list[at]
	}
	return nil
}

// Call checks the arguments, applies the policies and runs the tool.
func (r *Registry) Call(ctx context.Context, call Call, name string, args json.RawMessage) (result json.RawMessage, err error) {
	err = fault.Guard(func() error {
		tool, input, err := r.admit(ctx, call, name, args)
		if err != nil {
			return err
		}
		output, err := tool.run(ctx, call, input)
		if err != nil {
			return err
		}
		result, err = encode(output)
		return err
	})
	return result, err
}

// Permit holds an agent to a tool's policies when it does that tool's job another way, as through the command line.
func (r *Registry) Permit(ctx context.Context, call Call, name string, args any) error {
	if !call.Actor.Author.IsAgent() {
		return nil
	}
	encoded, err := json.Marshal(args)
	if err == nil {
		_, _, err = r.admit(ctx, call, name, encoded)
	}
	return err
}

func (r *Registry) admit(ctx context.Context, call Call, name string, args json.RawMessage) (*Tool, any, error) {
	tool := named(r.fixed(call), name)
	if tool == nil {
		available := r.List(ctx, call)
		if tool = named(available, name); tool == nil {
			names := make([]string, len(available))
			for i, tool := range available {
				names[i] = tool.Name
			}
			return nil, nil, fault.New(fault.NotFound, "there is no tool %.60q. The tools are: %s", name, strings.Join(names, ", "))
		}
	}
	input, err := tool.Parse(args)
	for _, policy := range r.policies {
		if err == nil {
			err = policy(ctx, call, tool, input)
		}
	}
	return tool, input, err
}

// Parse checks and decodes a tool's arguments.
func (t *Tool) Parse(args json.RawMessage) (any, error) {
	if len(args) > MaxArgs {
		return nil, fault.New(fault.Invalid, "the arguments of %s are over %d MB. Split the work into several calls", t.Name, MaxArgs>>20)
	}
	var fields map[string]any
	if len(bytes.TrimSpace(args)) == 0 {
		args = json.RawMessage("{}")
	}
	if err := json.Unmarshal(args, &fields); err != nil {
		return nil, fault.New(fault.Invalid, "the arguments of %s must be one JSON object: %v", t.Name, err)
	}
	if t.schema == nil {
		return args, nil
	}
	err := t.schema().Validate(withoutNulls(fields))
	var input any
	if err == nil {
		input, err = t.decode(args)
	}
	if err != nil {
		takes := strings.Join(slices.Sorted(maps.Keys(t.schema().Schema().Properties)), ", ")
		return nil, fault.New(fault.Invalid, "bad arguments for %s: %s. It takes: %s", t.Name, Readable(err), takes)
	}
	return input, nil
}

// encode leaves <, > and & alone: escapes cost a model tokens and hide the text from it.
func encode(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}
