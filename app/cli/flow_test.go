//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"downbeat/backend/flows"
	script "downbeat/engines/enginetest"
)

func (p person) addFlow(name, text string) {
	p.want(script.WriteFile(filepath.Join(p.repo.Dir, flows.Folder, name), text), nil)
}

func TestTheManualsWorkflowsPassTheirTestsAndRun(t *testing.T) {
	p := withProject(t, "claude-code")
	manual, err := os.ReadFile("../../docs/workflows.md")
	p.want(err, nil)
	for _, example := range regexp.MustCompile("(?s)```yaml\n# .downbeat/workflows/(.*?)\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		p.addFlow(example[1], example[2])
	}
	p.wantIn(p.run("flow", "check"), "2 of 2")
	p.wantIn(p.run("flow", "test"), "3 passed, 0 failed")
	p.model.Script(script.On("blank page", script.Call("submit_result", map[string]any{"title": "Blank payment page", "severe": true})))
	p.refused(1, "text", "flow", "run", "report")
	p.want(string(result[flows.Run](p, "flow", "run", "report", `{"text": "Paying shows a blank page"}`).Status), "completed")
	p.want(p.ticket("SHOP-1").Title, "Blank payment page")

	p.addFlow("report.test.yaml", "cases: [{name: wrong, input: {text: Slow}, agents: {grade: [{reply: {title: x, severe: maybe}}]}}]")
	shown, _ := p.exits(1, "flow", "test", "report")
	p.wantIn(shown, "FAIL  report: wrong", `"grade" needed turn 2`, "sent to grade (1): Give this report", "severe")
	p.addFlow("Broken.YML", "title: Broken\nsteps:\n  - name: a\n    comand: make\n")
	p.addFlow("ring.yaml", "title: Ring\nsteps: [{name: a, workflow: {id: ring}}]")
	p.refused(1, `Broken.YML, line 4: unknown field "comand"`, "flow", "check")
	p.wantIn(p.run("flow", "list"), "File a bug report", "running itself", "Run the tests until they pass (not trusted)", "plan-epic")
}

func TestAWorkflowWithCommandsNeedsTrustAndResumesAfterAKill(t *testing.T) {
	p := withProject(t)
	const build = `title: Build
steps:
  - name: each
    foreach:
      items: [a, "b; touch injected"]
      steps: [{name: make, command: "echo ${{ item }} >> log; test ${{ index }} = 0 || test -e go || sleep 600"}]
  - {name: sure, ask: [{id: ok, text: Publish?, schema: {type: boolean}}]}
output: ${{ steps.sure.ok }}
`
	p.addFlow("build.yaml", build)
	p.refused(3, "downbeat trust", "flow", "run", "build")
	p.wantIn(p.run("trust", "--yes"), "build.yaml", "sleep 600")
	p.with("DOWNBEAT_SESSION=x").refused(1, "for the person", "flow", "run", "build")

	log := func() string { text, _ := os.ReadFile(filepath.Join(p.repo.Dir, "log")); return string(text) }
	running := p.command("flow", "run", "build")
	p.want(running.Start(), nil)
	p.await("the second item runs", func() bool { return strings.Contains(log(), "b;") })
	p.want(running.Process.Kill(), nil)
	_ = running.Wait()
	run := result[[]flows.Run](p, "flow", "runs")[0]
	p.want(string(run.Status), "interrupted")

	p.addFlow("build.yaml", build+"# changed\n")
	p.refused(3, "not trusted", "flow", "resume", run.ID)
	p.addFlow("build.yaml", build)
	p.want(os.WriteFile(filepath.Join(p.repo.Dir, "go"), nil, 0o600), nil)
	p.refused(3, "Publish?", "flow", "resume", run.ID)
	p.want(log(), "a\nb; touch injected\nb; touch injected\n")
	p.refused(3, "neither yes nor no", "answer", run.ThreadID, "perhaps")
	p.run("answer", run.ThreadID, "yes")
	p.want(string(result[[]flows.Run](p, "flow", "runs", "build")[0].Output), "true")
	p.refused(1, "completed", "flow", "resume", run.ID)

	_, refusal := p.connect("editor").call("flow_build", nil)
	p.wantIn(refusal, "command was not allowed")
	p.wantIn(p.run("tool", "flow_next"), `"status": "completed"`)
}
