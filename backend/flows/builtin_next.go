package flows

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/workflow"
)

const (
	advised = 3
	// weighed is how many ready tickets of one priority, from the top of the column, are compared.
	weighed = 30
)

type advice struct {
	Review []string `json:"review"`
	Start  []string `json:"start"`
}

func (f *Flows) next(projectID int64) workflow.Workflow {
	advise := func(ctx context.Context, s *workflow.Scene[struct{}, struct{}]) (workflow.Next, error) {
		review, err := f.Backlog.List(ctx, backlog.Query{ProjectID: projectID, Limit: advised, Filter: backlog.Filter{Statuses: []backlog.Status{backlog.StatusInReview}}})
		if err != nil {
			return workflow.Next{}, err
		}
		ready, err := f.bestReady(ctx, projectID)
		result, text := advice{Review: []string{}, Start: []string{}}, ""
		if len(review.Tickets) > 0 {
			text = "**Review first**, since this work is nearly done:\n\n"
		}
		for _, ticket := range review.Tickets {
			result.Review, text = append(result.Review, ticket.Key), text+"- "+ticket.Key+" "+ticket.Title+"\n"
		}
		if len(ready) > 0 {
			text += "\n**Ready to start:**\n\n"
		}
		for _, candidate := range ready {
			result.Start, text = append(result.Start, candidate.Key), text+"- "+candidate.String()+"\n"
		}
		tell(s, "%s", cmp.Or(strings.TrimSpace(text), "Nothing is in review or ready to start. Add a ticket, or move one from Backlog to To do."))
		return workflow.Finish(result), err
	}
	return workflow.Workflow{
		Title: "What should I do next?", Description: "Names what waits for review, then the ready tickets that matter most and free the most others.",
		Steps: []workflow.Step{{Name: "advise", Machine: workflow.NewMachine("advise", workflow.Steps[struct{}, struct{}]{"advise": advise})}},
	}
}

type candidate struct {
	backlog.Summary
	// frees counts the open tickets that wait for it.
	frees int
}

func (c candidate) String() string {
	var reasons []string
	if c.Priority != backlog.PriorityNone {
		reasons = append(reasons, string(c.Priority)+" priority")
	}
	if c.frees > 0 {
		reasons = append(reasons, fmt.Sprintf("%d waiting for it", c.frees))
	}
	if len(reasons) == 0 {
		return c.Key + " " + c.Title
	}
	return fmt.Sprintf("%s %s (%s)", c.Key, c.Title, strings.Join(reasons, ", "))
}

// bestReady goes by priority, then by how many tickets wait, then by the person's own order.
func (f *Flows) bestReady(ctx context.Context, projectID int64) (best []candidate, err error) {
	for _, priority := range slices.Backward(backlog.Priorities()) {
		page, err := f.Backlog.List(ctx, backlog.Query{ProjectID: projectID, Limit: weighed,
			Filter: backlog.Filter{Ready: true, Kind: backlog.KindTicket, Priorities: []backlog.Priority{priority}}})
		if err != nil {
			return nil, err
		}
		var equals []candidate
		for _, ticket := range page.Tickets {
			detail, err := f.Backlog.Detail(ctx, projectID, ticket.Key)
			if err != nil {
				return nil, err
			}
			open := slices.DeleteFunc(detail.Dependents, func(other backlog.Summary) bool { return other.Status.Closed() })
			equals = append(equals, candidate{ticket, len(open)})
		}
		slices.SortStableFunc(equals, func(a, b candidate) int { return b.frees - a.frees })
		if best = append(best, equals...); len(best) >= advised {
			return best[:advised], nil
		}
	}
	return best, nil
}
