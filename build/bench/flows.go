package main

import (
	"context"
	"fmt"
	"path/filepath"

	"downbeat/app"
	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/flows"
	"downbeat/backend/ledger"
	"downbeat/backend/workflow"
	"downbeat/engines/enginetest"
)

// The question at the end makes the run go through its whole journal again when it is answered.
const foreachFile = `title: Each
input: {type: object, properties: {items: {type: integer}}}
steps:
  - name: each
    foreach: {items: 1..input.items, steps: [{name: read, tool: {name: get_ticket, args: {key: FLOW-1}}}]}
  - {name: wait, ask: [{id: go, text: Go on?}]}
`

func (b *bench) workflows() {
	ctx := context.Background()
	p, home := b.ours(20, nowhere)
	a := must(app.Open(ctx, app.Options{Home: home, Env: p.env}))
	defer a.Close()
	project := must(a.Backlog.CreateProject(ctx, backlog.NewProject{Prefix: "FLOW", Folder: b.folder()}))
	must(a.Backlog.Create(ctx, ledger.Person(project.ID), backlog.Draft{Title: "Read me"}))
	check(enginetest.WriteFile(filepath.Join(project.Folder, flows.Folder, "each.yaml"), foreachFile))

	resumes := map[int][]float64{}
	sampler := func(items int) func() float64 {
		return func() float64 {
			var run flows.Run
			took := elapsed(func() {
				run = must(a.Flows.Start(ctx, flows.Start{ProjectID: project.ID, Workflow: "each", Engine: "menu", Input: fmt.Appendf(nil, `{"items":%d}`, items)}))
				must(a.Conductor.Wait(ctx, run.ThreadID))
			})
			resumes[items] = append(resumes[items], elapsed(func() {
				must(a.Conductor.Send(ctx, conductor.Message{ThreadID: run.ThreadID, Text: "Yes"}))
				must(a.Conductor.Wait(ctx, run.ThreadID))
			}))
			if run = must(a.Flows.Run(ctx, run.ID)); run.Status != workflow.Completed {
				panic(run)
			}
			return took
		}
	}
	runs := sideBySide(1, sampler(1000), sampler(10_000))
	heading("A foreach of tool steps, each journalled to disk, ms", "what", "1,000 items", "10,000", "per step", "growth (10× is linear)")
	row("run", figure(runs[0]), figure(runs[1]), fmt.Sprintf("%.3f", runs[1]/10_000), figure(runs[1]/runs[0])+"×")
	small, large := median(resumes[1000]), median(resumes[10_000])
	row("resume", figure(small), figure(large), fmt.Sprintf("%.3f", large/10_000), figure(large/small)+"×")
}
