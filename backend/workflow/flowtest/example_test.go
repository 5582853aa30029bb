package flowtest_test

import (
	"context"
	"fmt"

	"downbeat/backend/workflow"
	"downbeat/backend/workflow/flowtest"
)

func summarise() *workflow.Program {
	program, err := workflow.Compile(workflow.Workflow{Title: "Summarise the log", Steps: []workflow.Step{
		{Name: "log", Command: "git log -5"},
		{Name: "summary", Retries: 1, Agent: &workflow.Agent{Prompt: "Summarise: ${{ steps.log.output }}"}},
	}}, workflow.Library{})
	if err != nil {
		panic(err)
	}
	return program
}

func ExampleCase_Run() {
	result, err := flowtest.Case{
		Stubs:  map[string]any{"log": map[string]any{"output": "Fix tax"}},
		Agents: map[string][]flowtest.Turn{"summary": {flowtest.Throws("connection reset"), flowtest.Reply("Tax was fixed.").Using(120)}},
	}.Run(context.Background(), summarise())

	record := result.Agents.Of("summary")
	fmt.Println(result.Status, result.Output, err)
	fmt.Println(record.Sessions, record.Messages[1])
	// Output:
	// completed Tax was fixed. <nil>
	// 2 Summarise: Fix tax
}

func ExampleCase_Check() {
	differences := flowtest.Case{
		Stubs:  map[string]any{"log": map[string]any{"output": "Fix tax"}},
		Agents: map[string][]flowtest.Turn{"summary": {flowtest.Raw("Tax.")}},
		Expect: flowtest.Expect{Agents: map[string]flowtest.ExpectAgent{"summary": {Sessions: new(2)}}},
	}.Check(context.Background(), summarise())

	fmt.Println(differences[0])
	// Output:
	// summary: sessions is 1, not 2
	//   sent to summary (1): Summarise: Fix tax
}
