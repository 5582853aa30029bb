package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
)

func (f frame) branch(ctx context.Context, n *Node) (any, error) {
	var arms []*Node
	for _, arm := range n.Children {
		due, err := f.due(arm)
		if err != nil {
			return nil, err
		}
		if due {
			arms = append(arms, arm)
		}
	}
	results := map[string]any{}
	for _, arm := range arms {
		result, err := f.step(ctx, arm)
		if err != nil {
			return nil, err
		}
		results[arm.Name] = result
	}
	return results, nil
}

func (f frame) parallel(ctx context.Context, n *Node) (any, error) {
	results, err := fanOut(len(n.Children), len(n.Children), func(i int) (any, error) {
		result, _, err := f.maybe(ctx, n.Children[i])
		return result, err
	})
	byName := map[string]any{}
	for i, result := range results {
		byName[n.Children[i].Name] = result
	}
	return byName, err
}

func (f frame) loop(ctx context.Context, n *Node) (last any, err error) {
	outer, rounds := f.path, cmp.Or(n.Loop.Max, DefaultRounds)
	for _, child := range n.Children {
		f.clear(child, "")
	}
	f.scope = newScope(f.scope)
	for round := 1; ; round++ {
		f.path = fmt.Sprintf("%s%s[%d]/", outer, n.Name, round)
		f.scope.bind(variable, "round", cell{value: round})
		if n.Loop.While != "" {
			if again, err := n.repeat.test(f.scope); err != nil {
				return nil, err
			} else if !again {
				break
			}
		}
		if round > rounds {
			return nil, fmt.Errorf("the loop had not finished after %d rounds", rounds)
		}
		if last, err = f.sequence(ctx, n.Children); err != nil {
			return nil, err
		}
		if n.Loop.Until != "" {
			if enough, err := n.repeat.test(f.scope); err != nil {
				return nil, err
			} else if enough {
				break
			}
		}
	}
	f.scope.promote()
	return last, nil
}

func (f frame) foreach(ctx context.Context, n *Node, given any) (any, error) {
	given, err := asStored(given)
	items, isList := given.([]any)
	switch {
	case err != nil:
		return nil, err
	case !isList && given != nil:
		return nil, fmt.Errorf("its items are %.80s, not a list", asText(given))
	case len(items) > MaxItems:
		return nil, fmt.Errorf("it has %d items, and a foreach can take %d", len(items), MaxItems)
	}
	return fanOut(len(items), cmp.Or(n.Foreach.Concurrency, 1), func(i int) (any, error) {
		f, item := f, fmt.Sprintf("%s[%d]/", n.Name, i)
		f.path, f.lane, f.scope = f.path+item, f.lane+item, newScope(f.scope)
		f.scope.bind(variable, cmp.Or(n.Foreach.As, "item"), cell{value: items[i]})
		f.scope.bind(variable, "index", cell{value: i})
		return f.sequence(ctx, n.Children)
	})
}

// fanOut does count jobs, in order, on at most width goroutines, and waits for all that it began. A job that does not
// finish keeps its place, so a question holds up the jobs behind it just as a slow one would.
func fanOut(count, width int, job func(i int) (any, error)) ([]any, error) {
	results, errs := make([]any, count), make([]error, min(width, count))
	var next atomic.Int64
	var workers sync.WaitGroup
	for worker := range errs {
		workers.Go(func() {
			for errs[worker] == nil {
				i := int(next.Add(1)) - 1
				if i >= count {
					return
				}
				results[i], errs[worker] = job(i)
			}
		})
	}
	workers.Wait()
	var worst error
	for _, err := range errs {
		if gravity(err) > gravity(worst) {
			worst = err
		}
	}
	return results, worst
}

// gravity orders the ways that jobs end by which the whole should report.
func gravity(err error) int {
	_, failed := errors.AsType[*StepError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errBlocked):
		return 1
	case errors.Is(err, errHalted):
		return 2
	case !failed:
		return 3
	}
	return 4
}
