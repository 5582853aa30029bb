package flows

import (
	"context"
	"encoding/json"
	"fmt"

	"downbeat/backend/turn"
	"downbeat/backend/workflow"
)

func (f *Flows) builtIn(projectID int64) []*definition {
	define := func(id string, source workflow.Workflow) *definition {
		d := &definition{id: id}
		d.program, d.err = workflow.Compile(source, workflow.Library{})
		return d
	}
	capture, follow := define("capture", f.capture(projectID)), define(dependenciesID, dependencies())
	capture.literal, follow.hidden = true, true
	return []*definition{capture, define("next", f.next(projectID)), define("plan-epic", planEpic()), follow}
}

// optionalText is the schema of an input with one field, which the workflow asks for when it is missing.
func optionalText(name, description string) workflow.Schema {
	return workflow.Schema{"type": "object", "properties": workflow.Schema{name: workflow.Schema{"type": "string", "description": description}}}
}

func tell(host workflow.Host, format string, args ...any) {
	host.Emit(turn.Block{Kind: turn.KindText, Text: fmt.Sprintf(format, args...)})
}

func callTool[Out any](ctx context.Context, host workflow.Host, name string, args any) (out Out, err error) {
	encoded, err := json.Marshal(args)
	if err == nil {
		encoded, err = host.CallTool(ctx, name, encoded)
	}
	if err == nil {
		err = json.Unmarshal(encoded, &out)
	}
	return out, err
}

type keyed struct {
	Key string `json:"key"`
}
