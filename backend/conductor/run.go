package conductor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
)

// Status is where a run stands.
type Status string

// A run is running until it ends in one of the other four.
const (
	StatusRunning   Status = "running"
	StatusDone      Status = "done"
	StatusAsked     Status = "asked"
	StatusCancelled Status = "cancelled"
	StatusError     Status = "error"
)

// Run is one turn and what came of it. A figure that is not known is null, never zero.
type Run struct {
	ID       string    `json:"id"`
	ThreadID string    `json:"threadId"`
	Status   Status    `json:"status" ts_type:"'running'|'done'|'asked'|'cancelled'|'error'"`
	Stop     turn.Stop `json:"stop" ts_type:"string"`
	Engine   string    `json:"engine"`
	// WorkflowRun is set when a workflow took the run in place of the engine.
	WorkflowRun string `json:"workflowRun,omitempty"`
	// Refusal is turn.Failure's.
	Refusal string `json:"refusal,omitempty"`
	// Text is what the agent said. Snapshots leave it out, as their messages hold it.
	Text  string `json:"text"`
	Error string `json:"error"`
	// Interrupted is set when Downbeat closed or died during the run.
	Interrupted   bool         `json:"interrupted"`
	StartedAt     time.Time    `json:"startedAt" ts_type:"string"`
	EndedAt       *time.Time   `json:"endedAt" ts_type:"string"`
	ParkedUntil   *time.Time   `json:"parkedUntil" ts_type:"string"`
	Tokens        *turn.Tokens `json:"tokens" gorm:"serializer:json"`
	TokensPartial bool         `json:"tokensPartial"`
	CostUSD       *float64     `json:"costUsd"`
	// Changes counts the tickets it touched.
	Changes   int       `json:"changes"`
	Metrics   Metrics   `json:"metrics" gorm:"serializer:json"`
	Playbooks []string  `json:"playbooks" gorm:"serializer:json"`
	Playbook  *Playbook `json:"playbook,omitempty" gorm:"serializer:json"`
	// Reverted and Kept are the counts of the undo, while Undone.
	Undone   bool `json:"undone" gorm:"->"`
	Reverted int  `json:"reverted" gorm:"->"`
	Kept     int  `json:"kept" gorm:"->"`
	// Figures is the one line of time, tokens and cost that every surface shows.
	Figures string `json:"figures" gorm:"-"`

	// AfterSeq is the last message before the run.
	AfterSeq      int64    `json:"-"`
	StopRequested bool     `json:"-" gorm:"->"`
	Progress      Progress `json:"-" gorm:"serializer:json"`
	Draft         string   `json:"-"`
	// Reached is set once the engine has been given the turn.
	Reached bool `json:"-"`
}

// Metrics say where a run's time went. Time spent waiting for the person is in none of them.
type Metrics struct {
	FirstTextMS *int64 `json:"firstTextMs"`
	ModelMS     int64  `json:"modelMs"`
	ToolMS      int64  `json:"toolMs"`
	Steps       int    `json:"steps"`
}

func findRuns(db *gorm.DB, where string, args ...any) ([]Run, error) {
	runs := []Run{}
	err := db.Raw(`SELECT r.*, coalesce(l.undone_by <> '', false) AS undone, l.reverted, l.kept
		FROM runs r LEFT JOIN ledger_runs l ON l.id = r.id WHERE `+where, args...).Scan(&runs).Error
	for i := range runs {
		runs[i].Figures = runs[i].figures()
	}
	return runs, err
}

func findRun(db *gorm.DB, id string) (Run, error) {
	runs, err := findRuns(db, "r.id = ?", id)
	if len(runs) == 0 {
		return Run{}, cmp.Or(err, fault.New(fault.NotFound, "there is no run %.40q", id))
	}
	return runs[0], err
}

// Run returns one run.
func (c *Conductor) Run(ctx context.Context, id string) (Run, error) {
	return findRun(c.store.Read(ctx), id)
}

// UsedPlaybook notes on a run that its agent read a playbook. It does nothing for a run that is not a thread's.
func (c *Conductor) UsedPlaybook(ctx context.Context, runID, playbookID string) error {
	return c.store.Write(ctx, func(tx *store.Tx) error {
		runs, err := findRuns(tx.DB, "r.id = ?", runID)
		if len(runs) == 0 || slices.Contains(runs[0].Playbooks, playbookID) {
			return err
		}
		runs[0].Playbooks = append(runs[0].Playbooks, playbookID)
		return tx.Select("playbooks").UpdateColumns(&runs[0]).Error
	})
}

// Undo reverts a run's changes to the backlog. The run need not be a thread's: an import or an MCP session is one too.
func (c *Conductor) Undo(ctx context.Context, runID string) (ledger.Undone, error) {
	if run, err := c.Run(ctx, runID); err == nil && run.Status == StatusRunning && !c.recoverIfAbandoned(ctx, run.ThreadID) {
		return ledger.Undone{}, fault.New(fault.Busy, "that run is still going. Stop it, then undo it")
	}
	return c.deps.Ledger.Undo(ctx, runID)
}

// SessionCall says who a process acts as, given its SessionVariable.
func (c *Conductor) SessionCall(ctx context.Context, threadID string) (tools.Call, error) {
	thread, err := findThread(c.store.Read(ctx), threadID)
	if fault.CodeOf(err) == fault.NotFound {
		return tools.Call{}, fault.New(fault.Refused, "%s names no thread in this data folder. Unset it to act as yourself", SessionVariable)
	}
	if err != nil {
		return tools.Call{}, err
	}
	if !thread.Running {
		return c.callOf(thread, ""), errNoTurn()
	}
	return c.callOf(thread, thread.LastRunID), nil
}

func errNoTurn() error {
	return fault.New(fault.Refused, "this agent's turn has ended, so it cannot use Downbeat until the next one begins")
}

func (c *Conductor) callOf(thread Thread, runID string) tools.Call {
	// A step's changes undo with the run that its workflow is part of.
	actor := ledger.Agent(thread.ProjectID, c.engineTitle(thread.Engine), cmp.Or(thread.ParentRunID, runID))
	actor.Label = thread.Title
	return tools.Call{Actor: actor, BoardID: thread.BoardID, ThreadID: thread.ID, Step: thread.Surface == SurfaceStep, Literal: c.isLiteral(thread.Engine)}
}

func (c *Conductor) isLiteral(id string) bool {
	engine, err := c.Engine(id)
	return err == nil && engine.Describe().Literal
}

func (c *Conductor) engineTitle(id string) string {
	if engine, err := c.Engine(id); err == nil {
		return engine.Describe().Title
	}
	return id
}
