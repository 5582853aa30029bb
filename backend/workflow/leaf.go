package workflow

import (
	"cmp"
	"context"
	"errors"
	"time"

	"downbeat/backend/fault"
)

const maxBackoff = 10 * time.Minute

// final is a failure that another attempt would only repeat.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// leaf holds one of the run's slots while it works. Groups hold none, so nested fan-outs cannot deadlock.
func (f frame) leaf(ctx context.Context, n *Node, given any, cost *Cost) (result any, err error) {
	select {
	case f.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer func() { <-f.slots }()
	if ctx.Err() != nil || f.halted() {
		return nil, errHalted
	}
	f.report(n, Running, Cost{}, "")
	if n.Kind == KindAgent {
		result, err = f.agent(ctx, n, asText(given), cost)
	} else {
		result, err = f.retrying(ctx, n, given, cost)
	}
	// Set before the slot is freed, so that the step next in line does not start.
	if _, limited := errors.AsType[*Limit](err); limited {
		f.parked.Store(true)
	} else if err != nil && !n.Optional && !pauses(ctx, err) {
		f.halt.Store(true)
	}
	return result, err
}

func (f frame) retrying(ctx context.Context, n *Node, given any, cost *Cost) (result any, err error) {
	for retries := 0; ; retries++ {
		attempt, meter := f.startMeter(ctx, n.Timeout, 0, Cost{})
		err = fault.Guard(func() (err error) {
			result, err = f.attempt(attempt, n, given, meter)
			return err
		})
		took, overrun := meter.stop()
		cost.Time += took
		if err != nil {
			err = cmp.Or(overrun, err)
		}
		// A tool that refuses its arguments would refuse them again.
		if code := fault.CodeOf(err); code == "" || code == fault.Invalid || code == fault.Refused || code == fault.NotFound {
			return result, err
		}
		if err := f.backOff(ctx, n, retries, err); err != nil {
			return nil, err
		}
	}
}

// backOff waits for the next attempt, or returns the error with which the step ends.
func (f frame) backOff(ctx context.Context, n *Node, retries int, cause error) error {
	_, isFinal := errors.AsType[final](cause)
	_, lost := errors.AsType[unsaved](cause)
	if isFinal || lost || pauses(ctx, cause) || retries >= n.Retries {
		return cause
	}
	f.Host.Activity("Retrying " + n.Name)
	return f.Host.Sleep(ctx, min(cmp.Or(n.Backoff, DefaultBackoff)<<min(retries, 10), max(maxBackoff, n.Backoff)))
}

func (f frame) attempt(ctx context.Context, n *Node, given any, meter *Meter) (any, error) {
	if f.Stub != nil {
		if result, stubbed, err := f.Stub(f.ids+n.Name, f.path+n.Name, given); stubbed {
			return result, err
		}
	}
	switch n.Kind {
	case KindCommand:
		command := Command{Step: n.Name, Script: n.script, Meter: meter}
		for i, value := range given.([]any) {
			command.Env = append(command.Env, valueName(i)+"="+asText(value))
		}
		return f.Host.Command(ctx, command)
	case KindTool:
		args, err := encode(given)
		if err != nil {
			return nil, err
		}
		return f.Host.CallTool(ctx, n.Tool.Name, args)
	case KindAsk:
		var questions []Question
		if err := Convert(textsAsText(given), &questions); err != nil {
			return nil, err
		}
		return f.await(n, questions)
	case KindMachine:
		return f.converse(ctx, n, given)
	}
	result, err := n.Func.Run(ctx, f.Host, given)
	if err == nil {
		err = n.CheckResult(result)
	}
	return result, err
}
