package flows

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"gorm.io/gorm"

	"downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
	"downbeat/backend/turn"
	"downbeat/backend/workflow"
)

const (
	statusRunning   workflow.Status = "running"
	statusCancelled workflow.Status = "cancelled"
	runsPage                        = 50
)

// Run is one run of a workflow. It may span several runs of its thread, one for each time that it goes on.
type Run struct {
	Seq       int64  `json:"seq" gorm:"primaryKey"`
	ID        string `json:"id"`
	ProjectID int64  `json:"projectId"`
	ThreadID  string `json:"threadId"`
	Workflow  string `json:"workflow"`
	Title     string `json:"title"`
	// ByAgent runs ask before each command.
	ByAgent   bool            `json:"byAgent"`
	Status    workflow.Status `json:"status" ts_type:"'running'|'suspended'|'parked'|'stopped'|'interrupted'|'failed'|'completed'|'cancelled'"`
	Error     string          `json:"error"`
	StartedAt time.Time       `json:"startedAt" ts_type:"string"`
	UpdatedAt time.Time       `json:"updatedAt" ts_type:"string"`
	Steps     []StepState     `json:"steps" gorm:"serializer:json"`
	Input     json.RawMessage `json:"input" gorm:"serializer:json" ts_type:"unknown"`
	Output    json.RawMessage `json:"output" gorm:"serializer:json" ts_type:"unknown"`
	Resumable bool            `json:"resumable" gorm:"-"`
}

// TableName names the table for GORM.
func (Run) TableName() string { return "workflow_runs" }

func (r *Run) save(tx *store.Tx, columns ...string) error {
	r.UpdatedAt = tx.Now
	tx.Touch(FeedRun, r.ProjectID, r.ID)
	return tx.Select(append(columns, "updated_at")).UpdateColumns(r).Error
}

// findRuns corrects the statuses that a run had no chance to write: its process died, or its question was dismissed.
func findRuns(db *gorm.DB, clause string, args ...any) ([]Run, error) {
	runs := []Run{}
	err := db.Raw(`SELECT seq, id, project_id, thread_id, workflow, title, by_agent, error, started_at, updated_at, steps, input, output, CASE
		WHEN EXISTS (SELECT 1 FROM runs WHERE thread_id = w.thread_id AND status = 'running'
			AND (workflow_run = w.id OR EXISTS (SELECT 1 FROM queue WHERE id = w.id) OR w.status = 'running' AND started_at <= w.updated_at)) THEN iif(status IN ('completed', 'cancelled'), status, 'running')
		WHEN status = 'running' THEN 'interrupted'
		WHEN status = 'suspended' AND NOT EXISTS (SELECT 1 FROM pending WHERE thread_id = w.thread_id AND workflow_run = w.id) THEN 'stopped'
		ELSE status END AS status FROM workflow_runs w `+clause, args...).Scan(&runs).Error
	for i, run := range runs {
		runs[i].Resumable = run.Status != statusRunning && !run.over()
	}
	return runs, err
}

func (r *Run) over() bool { return r.Status == workflow.Completed || r.Status == statusCancelled }

func findRun(db *gorm.DB, id string) (Run, error) {
	runs, err := findRuns(db, "WHERE id = ?", id)
	if len(runs) == 0 {
		return Run{}, cmp.Or(err, fault.New(fault.NotFound, "there is no workflow run %.40q. `downbeat flow runs` lists them", id))
	}
	return runs[0], err
}

// Run returns one run.
func (f *Flows) Run(ctx context.Context, id string) (Run, error) {
	run, err := findRun(f.Store.Read(ctx), id)
	if err != nil || run.Status != statusRunning {
		return run, err
	}
	// Reading its thread finds out whether its process has died.
	if _, err := f.Conductor.Thread(ctx, run.ThreadID); err != nil {
		return run, err
	}
	return findRun(f.Store.Read(ctx), id)
}

// Runs returns a page of a project's runs, newest first, before the one with that Seq (0 for the latest).
// An empty workflowID means all workflows.
func (f *Flows) Runs(ctx context.Context, projectID int64, workflowID string, before int64) ([]Run, error) {
	runs, err := findRuns(f.Store.Read(ctx), "WHERE project_id = ? AND ? IN ('', workflow) AND (? = 0 OR seq < ?) ORDER BY seq DESC LIMIT ?",
		projectID, workflowID, before, before, runsPage)
	for i := 0; i < len(runs) && err == nil; i++ {
		if runs[i].Status == statusRunning {
			runs[i], err = f.Run(ctx, runs[i].ID)
		}
	}
	return runs, err
}

// Start asks for a run.
type Start struct {
	ProjectID int64           `json:"projectId"`
	Workflow  string          `json:"workflow"`
	Input     json.RawMessage `json:"input,omitempty" ts_type:"unknown"`
	// ThreadID is empty for a new thread, which the fields below then describe.
	ThreadID string       `json:"threadId,omitempty"`
	BoardID  int64        `json:"boardId,omitempty"`
	Engine   string       `json:"engine,omitempty"`
	Mode     turn.Mode    `json:"mode,omitempty" ts_type:"string"`
	Options  turn.Options `json:"options,omitempty" ts_type:"Record<string,string>"`

	Approver conductor.Approver `json:"-"`
	byAgent  bool
}

// Start begins a run and returns at once. In a busy thread it waits for the run that is going.
func (f *Flows) Start(ctx context.Context, start Start) (Run, error) {
	run, err := f.newRun(ctx, start)
	if err != nil {
		return run, err
	}
	spec := conductor.NewThread{
		ProjectID: start.ProjectID, BoardID: start.BoardID, Engine: start.Engine, Mode: start.Mode, Options: start.Options, Origins: []string{"Workflow"}, OrMenu: true,
	}
	var thread conductor.Thread
	if start.ThreadID == "" {
		thread, err = f.Conductor.CreateThread(ctx, spec)
	} else if thread, err = f.Conductor.Thread(ctx, start.ThreadID); err == nil && thread.ProjectID != start.ProjectID {
		err = fault.New(fault.Invalid, "that thread is in another project")
	}
	if err != nil {
		return run, err
	}
	run.ThreadID = thread.ID
	_, err = f.Conductor.Cue(ctx, thread.ID, run.ID, run.Title, start.Approver, run.insert)
	return run, err
}

func (f *Flows) newRun(ctx context.Context, start Start) (Run, error) {
	_, d, err := f.runnable(ctx, start.ProjectID, start.Workflow)
	if err != nil {
		return Run{}, err
	}
	var input any
	if len(start.Input) > workflow.MaxOutput || len(start.Input) > 0 && json.Unmarshal(start.Input, &input) != nil {
		return Run{}, fault.New(fault.Invalid, "a workflow's input must be one JSON object, of at most %d MB", workflow.MaxOutput>>20)
	}
	if input, err = d.program.Admit(input); err != nil {
		return Run{}, err
	}
	run := Run{ID: ledger.NewID(), ProjectID: start.ProjectID, Workflow: d.id, Title: d.program.Title, ByAgent: start.byAgent, Status: statusRunning, Steps: []StepState{}}
	run.Input, err = json.Marshal(input)
	return run, err
}

func (r *Run) insert(tx *store.Tx) error {
	r.StartedAt, r.UpdatedAt = tx.Now, tx.Now
	tx.Touch(FeedRun, r.ProjectID, r.ID)
	return tx.Create(r).Error
}

// Resume has a run go on from where its journal ends, and returns at once.
func (f *Flows) Resume(ctx context.Context, id string, approver conductor.Approver) (Run, error) {
	run, err := f.Run(ctx, id)
	if err != nil {
		return run, err
	}
	if !run.Resumable {
		return run, fault.New(fault.Stale, "that run is %s, so it cannot be resumed", run.Status)
	}
	if _, _, err := f.runnable(ctx, run.ProjectID, run.Workflow); err != nil {
		return run, err
	}
	_, err = f.Conductor.Cue(ctx, run.ThreadID, id, "", approver, func(tx *store.Tx) error { return run.save(tx) })
	return run, err
}

// Cancel ends a run for good, stopping it first if it is going. What its steps have done stays.
func (f *Flows) Cancel(ctx context.Context, id string) error {
	run, err := f.Run(ctx, id)
	if err != nil {
		return err
	}
	// One that is only waiting for its turn must not stop the run ahead of it.
	var waiting int64
	err = f.Store.Write(ctx, func(tx *store.Tx) error {
		removed := tx.Exec("DELETE FROM queue WHERE id = ?", id)
		waiting = removed.RowsAffected
		return removed.Error
	})
	if err == nil && run.Status == statusRunning && waiting == 0 {
		_, err = f.Conductor.Stop(ctx, run.ThreadID)
	}
	if err != nil {
		return err
	}
	return f.drop(ctx, run.ThreadID, id)
}

func (f *Flows) drop(ctx context.Context, threadID, id string) error {
	return f.Conductor.DropWorkflow(ctx, threadID, id, func(tx *store.Tx) error {
		run, err := findRun(tx.DB, id)
		if err != nil || run.over() {
			return err
		}
		run.Status = statusCancelled
		return run.save(tx, "status")
	})
}

// Answered implements conductor.Workflows.
func (f *Flows) Answered(tx *store.Tx, question conductor.Pending, values []string) error {
	return appendEntry(tx, question.WorkflowRun, workflow.AnswerEntry(question.Step, question.Ref, values))
}

func appendEntry(tx *store.Tx, runID string, entry workflow.Entry) error {
	return tx.Exec("INSERT INTO journal (workflow_run, path, kind, data) VALUES (?, ?, ?, ?)", runID, entry.Path, entry.Kind, string(entry.Data)).Error
}

func readJournal(db *gorm.DB, runID string) (entries []workflow.Entry, err error) {
	err = db.Raw("SELECT path, kind, CAST(data AS BLOB) AS data FROM journal WHERE workflow_run = ? ORDER BY seq", runID).Scan(&entries).Error
	return entries, err
}
