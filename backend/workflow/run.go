package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"downbeat/backend/clock"
)

// Options are what one call to Run works with.
type Options struct {
	Input any
	// Journal holds the run's entries so far. Append must have stored an entry for good when it returns.
	Journal []Entry
	Append  func(Entry) error
	Host    Host
	Clock   clock.Clock
	// Stub, in tests, may give a step's result or failure in place of running it.
	Stub func(id, path string, given any) (result any, stubbed bool, err error)
}

// Status says how far a call to Run got.
type Status string

// Every run but a completed one can be resumed.
const (
	Completed Status = "completed"
	Suspended Status = "suspended" // it waits for answers
	Parked    Status = "parked"    // it waits for a usage limit to lift
	Halted    Status = "stopped"
	Broken    Status = "failed"
)

// Outcome is what came of a call to Run.
type Outcome struct {
	Status Status
	Output any
	// Open are the questions that a suspended run waits on.
	Open []Open
	// Err is a *Limit for a parked run, and usually a *StepError for a failed one.
	Err error
}

// Open is a question that waits for its answer.
type Open struct {
	Step, Path string
	Question   Question
	// Tries counts the answers that were not valid, and Wrong says why the last was not.
	Tries int
	Wrong string
}

// StepError is a step failing for good.
type StepError struct {
	Path string
	Err  error
}

func (e *StepError) Error() string { return "the step " + e.Path + " failed: " + e.Err.Error() }
func (e *StepError) Unwrap() error { return e.Err }

var (
	errBlocked = errors.New("waiting for an answer")
	errHalted  = errors.New("not started, because another step failed")
)

type execution struct {
	Options
	journal *journal
	slots   chan struct{}
	visits  atomic.Int64
	// parked keeps new steps from starting, like a failure that no optional step absorbs.
	parked atomic.Bool

	mu   sync.Mutex
	open []Open
	// kept are the sessions that steps keep between executions, by the path of their journal entries.
	kept map[string]string
}

// frame is a place in the walk.
type frame struct {
	*execution
	program *Program
	scope   *scope
	// path leads the paths of the steps here, and ids their IDs. lane is path without the rounds of loops.
	path, ids, lane string
	engine, model   string
	halt            *halt
}

// halt is set when a step fails for good. Each optional group has its own, so its failure stops nothing outside it.
type halt struct {
	atomic.Bool
	outer *halt
}

func (f frame) halted() bool {
	for h := f.halt; h != nil; h = h.outer {
		if h.Load() {
			return true
		}
	}
	return f.parked.Load()
}

// Run starts or resumes a run, and returns when nothing more can be done.
func (p *Program) Run(ctx context.Context, options Options) Outcome {
	x := &execution{Options: options, slots: make(chan struct{}, cmp.Or(p.Limit, DefaultLimit)), kept: map[string]string{}}
	var output any
	var err error
	if x.journal, err = readJournal(options.Journal, options.Append); err == nil {
		err = x.journal.fits(p)
	}
	if err == nil {
		output, err = frame{execution: x, halt: &halt{}}.workflow(ctx, p, options.Input)
	}
	_, limited := errors.AsType[*Limit](err)
	switch {
	case err == nil:
		for _, session := range x.kept {
			x.Host.Dispose(session)
		}
		return Outcome{Status: Completed, Output: output}
	case ctx.Err() != nil:
		return Outcome{Status: Halted}
	case errors.Is(err, errBlocked):
		slices.SortStableFunc(x.open, func(a, b Open) int {
			return cmp.Or(cmp.Compare(len(a.Path), len(b.Path)), strings.Compare(a.Path, b.Path))
		})
		return Outcome{Status: Suspended, Open: x.open}
	case limited:
		return Outcome{Status: Parked, Err: err}
	}
	return Outcome{Status: Broken, Err: err}
}

func (f frame) workflow(ctx context.Context, p *Program, input any) (any, error) {
	input, err := p.Admit(input)
	if err != nil {
		return nil, err
	}
	f.program, f.scope = p, newScope(nil)
	f.engine, f.model = resolveModel(p.Engine, p.Model, f.engine, f.model)
	f.scope.bind(variable, "input", cell{value: input})
	last, err := f.sequence(ctx, p.Nodes)
	if err != nil || p.output == nil {
		return last, err
	}
	return p.output(f.scope)
}

// resolveModel inherits a model only along with its engine, since another engine would not know it.
func resolveModel(engine, model, outerEngine, outerModel string) (string, string) {
	if engine == "" || engine == outerEngine || outerEngine == "" {
		model = cmp.Or(model, outerModel)
	}
	return cmp.Or(engine, outerEngine), model
}

// sequence returns the result of the last step that was not skipped.
func (f frame) sequence(ctx context.Context, nodes []*Node) (last any, err error) {
	for _, n := range nodes {
		result, ran, err := f.maybe(ctx, n)
		if err != nil {
			return nil, err
		}
		if ran {
			last = result
		}
	}
	return last, nil
}

// maybe runs a step if its condition holds.
func (f frame) maybe(ctx context.Context, n *Node) (result any, ran bool, err error) {
	if ran, err = f.due(n); ran {
		result, err = f.step(ctx, n)
	}
	return result, ran, err
}

func (f frame) due(n *Node) (due bool, err error) {
	if due = true; f.visits.Add(1) > maxVisits {
		err = fmt.Errorf("the run has gone through over %d steps", maxVisits)
	} else if n.when != nil {
		due, err = n.when.test(f.scope)
	}
	if err != nil {
		return false, f.fail(n, Cost{}, err)
	}
	if !due {
		f.clear(n, "")
		f.report(n, Skipped, Cost{}, "")
	}
	return due, nil
}

// clear nulls a step that did not finish, and those inside it, which may hold results from the round before.
func (f frame) clear(n *Node, failure string) {
	f.scope.bind(stepResult, n.Name, cell{failure: failure})
	for _, child := range n.Children {
		f.clear(child, "")
	}
}

func (f frame) report(n *Node, state State, cost Cost, failure string) {
	f.Host.Report(Event{Step: f.ids + n.Name, Path: f.path + n.Name, State: state, Cost: cost, Error: failure})
}

// fail stops new steps from starting, and names the step unless one inside it is named already.
func (f frame) fail(n *Node, cost Cost, err error) error {
	f.halt.Store(true)
	if _, named := errors.AsType[*StepError](err); !named {
		err = &StepError{f.path + n.Name, err}
	}
	f.report(n, Failed, cost, err.Error())
	return err
}

// pauses reports whether an error leaves a step to be taken up again, rather than being its failure.
func pauses(ctx context.Context, err error) bool {
	_, limited := errors.AsType[*Limit](err)
	return limited || ctx.Err() != nil || errors.Is(err, errBlocked) || errors.Is(err, errHalted)
}

func (f frame) step(ctx context.Context, n *Node) (any, error) {
	path := f.path + n.Name
	if done := f.journal.recall(path).finished; done != nil {
		return f.finish(n, done)
	}
	var cost Cost
	result, err := f.execute(ctx, n, &cost)
	done := &finished{Kind: n.Kind, Cost: cost}
	if err == nil && n.Kind.Leaf() {
		if done.Result, err = encode(result); len(done.Result) > MaxOutput {
			err = fmt.Errorf("its result is over %d MB", MaxOutput>>20)
		}
	}
	_, lost := errors.AsType[unsaved](err)
	switch {
	case err == nil && !n.Kind.Leaf():
		// A group's result follows from its steps', so it needs no entry.
		f.scope.bind(stepResult, n.Name, cell{value: result})
		f.report(n, Done, cost, "")
		return result, nil
	case err == nil:
		err = f.journal.write(path, entryDone, done)
	case errors.Is(err, errBlocked):
		f.report(n, Waiting, cost, "")
		return nil, err
	case pauses(ctx, err):
		f.report(n, Stopped, cost, "")
		return nil, err
	case n.Optional && !lost:
		done.Result, done.Error = nil, err.Error()
		err = f.journal.write(path, entryExcused, done)
	}
	if err != nil {
		return nil, f.fail(n, cost, err)
	}
	return f.finish(n, done)
}

// finish takes a result from its journal entry, new or old, so that a resumed run sees exactly what the first did.
func (f frame) finish(n *Node, done *finished) (any, error) {
	if done.Error != "" {
		f.clear(n, done.Error)
		f.report(n, Excused, done.Cost, done.Error)
		return nil, nil
	}
	result, err := decode(done.Result)
	f.scope.bind(stepResult, n.Name, cell{value: result})
	f.report(n, Done, done.Cost, "")
	return result, err
}

func (f frame) execute(ctx context.Context, n *Node, cost *Cost) (result any, err error) {
	var given any
	if n.args != nil {
		if given, err = n.args(f.scope); err != nil {
			return nil, err
		}
	}
	if n.Kind.Leaf() {
		return f.leaf(ctx, n, given, cost)
	}
	if f.Stub != nil {
		if result, stubbed, err := f.Stub(f.ids+n.Name, f.path+n.Name, given); stubbed {
			return result, err
		}
	}
	if n.Optional {
		f.halt = &halt{outer: f.halt}
	}
	f.report(n, Running, Cost{}, "")
	switch n.Kind {
	case KindWorkflow:
		f.path, f.ids, f.lane = f.path+n.Name+"/", f.ids+n.Name+"/", f.lane+n.Name+"/"
		return f.workflow(ctx, n.Program, given)
	case KindBranch:
		return f.branch(ctx, n)
	case KindParallel:
		return f.parallel(ctx, n)
	case KindLoop:
		return f.loop(ctx, n)
	case KindForeach:
		return f.foreach(ctx, n, given)
	}
	return f.sequence(ctx, n.Children)
}
