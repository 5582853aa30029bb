package desktop

import (
	"context"

	"downbeat/backend/flows"
)

// Workflows lists a project's workflows, with the files that did not load.
func (a *API) Workflows(projectID int64) ([]flows.Entry, error) {
	return followed(a, projectID, func(ctx context.Context, id int64) ([]flows.Entry, error) { return a.app.Flows.List(ctx, id) })
}

// WorkflowRuns returns a page of a workflow's runs, newest first, before the one with this seq.
func (a *API) WorkflowRuns(projectID int64, workflow string, before int64) ([]flows.Run, error) {
	return get(a, func(ctx context.Context) ([]flows.Run, error) {
		return a.app.Flows.Runs(ctx, projectID, workflow, before)
	})
}

// StartWorkflow begins a run.
func (a *API) StartWorkflow(start flows.Start) (flows.Run, error) {
	return get(a, func(ctx context.Context) (flows.Run, error) { return a.app.Flows.Start(ctx, start) })
}

// ResumeWorkflow has a run go on from where it stopped.
func (a *API) ResumeWorkflow(runID string) (flows.Run, error) {
	return get(a, func(ctx context.Context) (flows.Run, error) { return a.app.Flows.Resume(ctx, runID, nil) })
}

// CancelWorkflow ends a run for good.
func (a *API) CancelWorkflow(runID string) error {
	return a.do(func(ctx context.Context) error { return a.app.Flows.Cancel(ctx, runID) })
}

// TestWorkflow runs the cases beside a workflow's file.
func (a *API) TestWorkflow(projectID int64, workflow string) ([]flows.Verdict, error) {
	return get(a, func(ctx context.Context) ([]flows.Verdict, error) { return a.app.Flows.Test(ctx, projectID, workflow) })
}
