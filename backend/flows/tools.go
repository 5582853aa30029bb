package flows

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/store"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
	"downbeat/backend/workflow"
)

const maxSubmissions = 20

func toolName(id string) string { return "flow_" + strings.ReplaceAll(id, "-", "_") }

func workflowKit(inThread bool) tools.Kit {
	return tools.Kit{Name: "workflows", Description: "Run this project's workflows.", InThread: inThread}
}

func (f *Flows) registerTools() {
	tools.Register(f.Tools, workflowKit(false), tools.Spec{
		Name: "list_workflows", ReadOnly: true, Description: "List the project's workflows, each with the tool that runs it or the reason it did not load.",
	}, f.listTool)
	tools.Register(f.Tools, workflowKit(true), tools.Spec{
		Name: "answer_workflow", Description: "Give the waiting workflow the answer that the person's message amounts to, and let it go on.",
	}, f.answerTool)
	tools.Register(f.Tools, workflowKit(true), tools.Spec{
		Name: "cancel_workflow", Description: "End the waiting workflow, when the person no longer wants it.",
	}, f.cancelTool)
	f.Tools.Provide(f.provide)
}

// provide gives a step the tools to report with, and anyone else the project's workflows.
func (f *Flows) provide(ctx context.Context, call tools.Call) (list []*tools.Tool) {
	if call.Step {
		return f.submissionTools(call.ThreadID)
	}
	c, err := f.catalog(ctx, call.Actor.ProjectID)
	if err != nil {
		return nil
	}
	for _, d := range c.all {
		if d.err != nil || d.hidden || d.literal && !call.Literal {
			continue
		}
		entry := d.entry()
		spec := tools.Spec{Name: toolName(d.id), Description: strings.TrimSpace("Workflow: " + entry.Title + ". " + entry.Description)}
		if d.file == "" && entry.NeedsAgent {
			spec.Description += " It starts another agent, so use it only when the person asks for it by name."
		}
		list = append(list, tools.Bind(workflowKit(false), spec, entry.Input, func(ctx context.Context, call tools.Call, args json.RawMessage) (any, error) {
			return f.runTool(ctx, call, Start{ProjectID: call.Actor.ProjectID, BoardID: call.BoardID, Workflow: d.id, Input: args})
		}))
	}
	return list
}

func (f *Flows) submissionTools(threadID string) (list []*tools.Tool) {
	f.mu.Lock()
	step := f.steps[threadID]
	f.mu.Unlock()
	offer := func(name, description string, schema workflow.Schema) {
		kit := tools.Kit{Name: "step", Description: "Report on this step of a workflow."}
		list = append(list, tools.Bind(kit, tools.Spec{Name: name, Description: description}, schema, func(_ context.Context, _ tools.Call, args json.RawMessage) (any, error) {
			f.mu.Lock()
			defer f.mu.Unlock()
			if len(step.calls) < maxSubmissions {
				step.calls = append(step.calls, workflow.Call{Tool: name, Args: args})
			}
			return map[string]string{"next": "Received. End your turn now."}, nil
		}))
	}
	if step != nil && step.Result != nil {
		offer(workflow.SubmitResult, "Submit this step's result, then end your turn.", step.Result)
	}
	if step != nil && step.Asks {
		offer(workflow.SubmitQuestions, "Ask the person what you need to know, then end your turn. The answers are your next message.", workflow.QuestionsSchema())
	}
	return list
}

// mentionWorkflows also has a warm agent restarted when they change, which is how it learns their tools.
func (f *Flows) mentionWorkflows(ctx context.Context, p *conductor.Preparation) error {
	c, err := f.catalog(ctx, p.Project.ID)
	if err != nil || p.ForStep() {
		return err
	}
	var lines []string
	for _, d := range c.all {
		if d.file != "" && d.err == nil {
			lines = append(lines, "- "+toolName(d.id)+" ("+stableID(d.program.Description, d.program.Input)[:4]+"): "+d.program.Title)
		}
	}
	if len(lines) > 0 {
		p.Instructions = append(p.Instructions, "# This project's workflows\nEach is a tool, shown with its revision. Use one when it is what the person asks for.\n"+strings.Join(lines, "\n"))
	}
	return nil
}

type listed struct {
	Tool        string `json:"tool,omitempty"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Error       string `json:"error,omitempty"`
	NeedsInput  bool   `json:"needsInput,omitempty"`
	NeedsAgent  bool   `json:"needsAgent,omitempty"`
}

func (f *Flows) listTool(ctx context.Context, call tools.Call, _ struct{}) (map[string][]listed, error) {
	entries, err := f.List(ctx, call.Actor.ProjectID)
	list := []listed{}
	for _, entry := range slices.DeleteFunc(entries, func(entry Entry) bool { return entry.LiteralOnly && !call.Literal }) {
		one := listed{toolName(entry.ID), entry.Title, entry.Description, entry.Error, entry.NeedsInput, entry.NeedsAgent}
		if entry.Error != "" {
			one.Tool = ""
		}
		list = append(list, one)
	}
	return map[string][]listed{"workflows": list}, err
}

// report is what a tool returns of a run.
type report struct {
	Run    string          `json:"run"`
	Status workflow.Status `json:"status"`
	Output json.RawMessage `json:"output,omitempty"`
	Next   string          `json:"next,omitempty"`
}

func (f *Flows) report(ctx context.Context, runID string) (report, error) {
	run, err := findRun(f.Store.Read(ctx), runID)
	out := report{Run: runID, Status: run.Status}
	switch run.Status {
	case workflow.Completed:
		out.Output = run.Output
	case workflow.Suspended:
		out.Next = "The workflow has put a question to the person, and goes on by itself when they answer. End your turn."
	case workflow.Broken:
		err = fault.New(fault.Refused, "the workflow failed: %s. The person can resume it from the Workflows page", run.Error)
	case workflow.Parked, statusRunning:
		out.Next = "The workflow is waiting for a usage limit to lift, and goes on by itself. End your turn."
	}
	return out, err
}

// runTool runs a workflow within the caller's run or, for a caller that has none here, in a thread of its own.
func (f *Flows) runTool(ctx context.Context, call tools.Call, start Start) (report, error) {
	start.byAgent = call.Actor.Author.IsAgent() && !call.Literal
	if stage := f.Conductor.StageOf(call); stage != nil {
		return f.runWithin(ctx, stage, start)
	}
	start.Approver = func(turn.Permission) (turn.Decision, bool) {
		return turn.Decision{Reason: "Nobody is here to approve it. The person can start this workflow in Downbeat instead."}, true
	}
	run, err := f.Start(ctx, start)
	if err != nil {
		return report{}, err
	}
	if _, err := f.Conductor.Wait(ctx, run.ThreadID); err != nil {
		_, unstopped := f.Conductor.Stop(context.WithoutCancel(ctx), run.ThreadID)
		return report{}, cmp.Or(unstopped, err)
	}
	return f.report(ctx, run.ID)
}

func (f *Flows) runWithin(ctx context.Context, stage *conductor.Stage, start Start) (report, error) {
	run, err := f.newRun(ctx, start)
	if run.ThreadID = stage.Thread.ID; err == nil {
		err = f.Store.Write(ctx, func(tx *store.Tx) error { return run.insert(tx) })
	}
	if err != nil {
		return report{}, err
	}
	f.drive(ctx, stage, run.ID, true)
	return f.report(ctx, run.ID)
}

func (f *Flows) waiting(ctx context.Context, call tools.Call) (*conductor.Stage, conductor.Pending, error) {
	stage := f.Conductor.StageOf(call)
	if stage == nil {
		return nil, conductor.Pending{}, fault.New(fault.Refused, "call this as one of your own tools, not from the command line")
	}
	pending, err := stage.Waiting(ctx)
	return stage, pending, err
}

type answerInput struct {
	Answer string `json:"answer" jsonschema:"one of the options; several are separated by commas"`
}

func (f *Flows) answerTool(ctx context.Context, call tools.Call, in answerInput) (report, error) {
	stage, pending, err := f.waiting(ctx, call)
	if err == nil {
		err = stage.AnswerFor(ctx, pending, in.Answer)
	}
	if err == nil {
		// From here on an agent has steered it, so its commands ask.
		err = f.Store.Write(ctx, func(tx *store.Tx) error {
			return tx.Exec("UPDATE workflow_runs SET by_agent = true WHERE id = ?", pending.WorkflowRun).Error
		})
	}
	if err != nil {
		return report{}, err
	}
	f.drive(ctx, stage, pending.WorkflowRun, true)
	return f.report(ctx, pending.WorkflowRun)
}

func (f *Flows) cancelTool(ctx context.Context, call tools.Call, _ struct{}) (report, error) {
	stage, pending, err := f.waiting(ctx, call)
	if err == nil {
		err = f.drop(ctx, stage.Thread.ID, pending.WorkflowRun)
	}
	return report{Run: pending.WorkflowRun, Status: statusCancelled}, err
}
