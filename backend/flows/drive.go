package flows

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/store"
	"downbeat/backend/turn"
	"downbeat/backend/workflow"
)

const maxShownOutput = 8 << 10

// Drive implements conductor.Workflows.
func (f *Flows) Drive(ctx context.Context, stage *conductor.Stage, runID string) turn.Result {
	outcome := f.drive(ctx, stage, runID, false)
	limit, limited := errors.AsType[*workflow.Limit](outcome.Err)
	switch {
	case limited:
		return turn.Failed(&turn.Failure{Message: limit.Message, Limited: true, LiftsAt: limit.LiftsAt})
	case outcome.Err != nil:
		return turn.Failed(outcome.Err)
	}
	return turn.Result{Stop: turn.StopEnd}
}

// drive takes a run as far as it can go, and leaves its questions in the thread. inTurn is set within an engine's turn.
func (f *Flows) drive(ctx context.Context, stage *conductor.Stage, runID string, inTurn bool) (outcome workflow.Outcome) {
	run, err := findRun(f.Store.Read(ctx), runID)
	if err != nil || run.over() {
		return workflow.Outcome{Status: run.Status, Err: err}
	}
	if !f.claim(runID) {
		return workflow.Outcome{Status: workflow.Broken, Err: fault.New(fault.Busy, "that workflow is already going on")}
	}
	defer f.unclaim(runID)
	ctx, done := stage.Within(ctx)
	defer done()

	h := &host{Stage: stage, flows: f, run: &run, entries: map[string]int{}, sessions: map[string]bool{}}
	if outcome, err = h.walk(ctx); err != nil {
		outcome = workflow.Outcome{Status: workflow.Broken, Err: err}
	}
	if run.Status, run.Error = outcome.Status, ""; outcome.Err != nil {
		run.Error = outcome.Err.Error()
	}
	if run.Output, err = json.Marshal(outcome.Output); err != nil {
		run.Output = nil
	}
	if outcome.Status == workflow.Completed && h.showsOutput && (!inTurn || stage.Call.Literal) {
		h.Emit(describeOutput(outcome.Output, h.statesOutput))
	}
	// Within a turn a limit cannot park the thread, so the workflow takes the next run and meets it there.
	stage.Pose(runID, h.questions(outcome.Open), inTurn && outcome.Status == workflow.Parked, func(tx *store.Tx) error {
		return run.save(tx, "status", "error", "output", "steps")
	})
	return outcome
}

func (f *Flows) claim(runID string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	free := !f.driving[runID]
	f.driving[runID] = true
	return free
}

func (f *Flows) unclaim(runID string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.driving, runID)
}

func (h *host) walk(ctx context.Context) (workflow.Outcome, error) {
	f, run := h.flows, h.run
	c, d, err := f.runnable(ctx, run.ProjectID, run.Workflow)
	if err != nil {
		return workflow.Outcome{}, err
	}
	journal, err := readJournal(f.Store.Read(ctx), run.ID)
	if err != nil {
		return workflow.Outcome{}, err
	}
	for _, entry := range journal {
		h.entries[entry.Path]++
	}
	run.Status = statusRunning
	if err := f.Store.Write(ctx, func(tx *store.Tx) error { return run.save(tx, "status") }); err != nil {
		return workflow.Outcome{}, err
	}
	h.settle(c, d)
	defer h.progress.close()
	defer func() {
		// A session that is kept or waiting can be resumed, and meanwhile no Stop would reach its processes.
		for session := range h.sessions {
			h.Dispose(session)
		}
	}()
	return d.program.Run(ctx, workflow.Options{Input: run.Input, Journal: journal, Append: h.append, Host: h, Clock: f.Store.Clock}), nil
}

// settle decides where the run works and who it acts as.
func (h *host) settle(c *catalog, d *definition) {
	h.dir = c.project.Folder
	for _, board := range c.project.Boards {
		if board.ID == h.Thread.BoardID && board.Repo != "" {
			h.dir = board.Repo
		}
	}
	h.dir, h.asksToRun, h.showsOutput = cmp.Or(h.Dir, h.dir), h.run.ByAgent || c.board() == nil, d.file != ""
	h.statesOutput = d.program.Output != nil
	// As an agent, since a model may have chosen what it writes: locks and policies apply.
	h.call = h.Call
	h.call.Actor.Author.Name = h.run.Title
	h.progress = newProgress(h, d.program)
}

func (h *host) append(entry workflow.Entry) error {
	h.mu.Lock()
	h.entries[entry.Path]++
	h.mu.Unlock()
	return h.flows.Store.Write(context.Background(), func(tx *store.Tx) error { return appendEntry(tx, h.run.ID, entry) })
}

// stableID gives the same id to the same thing after a restart.
func stableID(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", fmt.Sprintln(parts...))))[:16]
}

func (h *host) questions(open []workflow.Open) []conductor.Pending {
	list := make([]conductor.Pending, len(open))
	for i, one := range open {
		list[i] = conductor.Pending{
			// The count of entries makes a question that is asked again a new one, which an old answer cannot name.
			ID:       stableID(h.run.ID, one.Path, one.Question.ID, h.entries[one.Path]),
			Workflow: h.run.Title, Step: one.Path, Ref: one.Question.ID, Question: one.Question.Shown(),
		}
		if one.Wrong != "" {
			list[i].Question.Text = "That answer did not fit: " + one.Wrong + ".\n\n" + one.Question.Text
		}
	}
	return list
}

func describeOutput(output any, stated bool) turn.Block {
	text, isText := output.(string)
	if output == nil || !isText && !stated || isText && strings.TrimSpace(text) == "" {
		return turn.Block{Kind: turn.KindStatus, Text: "Finished."}
	}
	if !isText {
		encoded, _ := json.MarshalIndent(output, "", "  ")
		if text = string(encoded); len(text) > maxShownOutput {
			text = strings.ToValidUTF8(text[:maxShownOutput], "") + "\n…"
		}
		text = "```json\n" + text + "\n```"
	}
	return turn.Block{Kind: turn.KindText, Text: text}
}
