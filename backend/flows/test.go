package flows

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"downbeat/backend/fault"
	"downbeat/backend/textfile"
	"downbeat/backend/workflow"
	"downbeat/backend/workflow/flowtest"
)

// Verdict is the outcome of one test case, or of a test file that could not be used.
type Verdict struct {
	Workflow string `json:"workflow"`
	Case     string `json:"case"`
	// Differences is empty when it passed.
	Differences []string `json:"differences"`
}

// Test runs the cases in the *.test.yaml file beside a workflow, or beside every workflow when id is empty.
// Nothing real is run or changed, so it needs no trust.
func (f *Flows) Test(ctx context.Context, projectID int64, id string) ([]Verdict, error) {
	c, err := f.catalog(ctx, projectID)
	if err != nil {
		return nil, err
	}
	var verdicts []Verdict
	entries, _ := os.ReadDir(filepath.Join(c.project.Folder, Folder))
	for _, entry := range entries {
		if owner, tests, ok := idOf(entry.Name()); ok && tests && (id == "" || strings.EqualFold(id, owner)) {
			verdicts = append(verdicts, f.testFile(ctx, c, owner, Folder+"/"+entry.Name())...)
		}
	}
	if len(verdicts) == 0 {
		return nil, fault.New(fault.NotFound, "there are no tests to run. Put them in %s/%s.test.yaml", Folder, cmp.Or(id, "NAME"))
	}
	return verdicts, nil
}

func (f *Flows) testFile(ctx context.Context, c *catalog, id, file string) (verdicts []Verdict) {
	program, cases, err := readTests(c, id, file)
	if err != nil {
		return []Verdict{{id, file, []string{err.Error()}}}
	}
	for _, one := range cases {
		one.CheckTool = func(name string, args json.RawMessage) error {
			_, err := f.Tools.Named(name).Parse(args)
			return err
		}
		verdicts = append(verdicts, Verdict{id, one.Name, append([]string{}, one.Check(ctx, program)...)})
	}
	return verdicts
}

func readTests(c *catalog, id, file string) (*workflow.Program, []flowtest.Case, error) {
	d, err := c.find(id)
	if err != nil {
		return nil, nil, err
	}
	text, err := textfile.Read(filepath.Join(c.project.Folder, file), workflow.MaxFile)
	if err = cmp.Or(d.err, err); err != nil {
		return nil, nil, err
	}
	cases, err := flowtest.ParseCases(file, text)
	return d.program, cases, err
}
