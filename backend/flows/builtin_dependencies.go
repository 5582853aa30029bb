package flows

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/workflow"
)

const (
	dependenciesID = "dependencies"
	maxOffers      = 10
	leaveThem      = "Leave them as they are"
)

// offer is a change of dependency that follows from what an agent did.
type offer struct {
	Key     string `json:"key"`
	Blocker string `json:"blocker"`
	Remove  bool   `json:"remove"`
	Why     string `json:"why"`
}

func (o offer) String() string {
	if o.Remove {
		return o.Key + " no longer waits for " + o.Blocker
	}
	return o.Key + " waits for " + o.Blocker
}

type offers struct {
	Offers []offer `json:"offers"`
}

func dependencies() workflow.Workflow {
	return workflow.Workflow{Title: "Update dependencies", Steps: []workflow.Step{{
		Name: "offer", Machine: workflow.NewMachine("offer", workflow.Steps[offers, struct{}]{"offer": offerDependencies}),
	}}}
}

func offerDependencies(ctx context.Context, s *workflow.Scene[offers, struct{}]) (workflow.Next, error) {
	if s.Answers == nil {
		question := workflow.Question{ID: "changes", Text: "Should these dependencies change?\n", Multiple: len(s.Input.Offers) > 1}
		for _, one := range s.Input.Offers {
			question.Text, question.Options = question.Text+"\n- "+one.Why, append(question.Options, one.String())
		}
		question.Options = append(question.Options, leaveThem)
		return workflow.Ask(question), nil
	}
	chosen, several := s.Answers["changes"].([]any)
	if !several {
		chosen = []any{s.Answers["changes"]}
	}
	for _, one := range s.Input.Offers {
		if !slices.Contains(chosen, any(one.String())) {
			continue
		}
		tool := map[bool]string{false: "add_dependency", true: "remove_dependency"}[one.Remove]
		if _, err := callTool[any](ctx, s, tool, map[string]string{"key": one.Key, "blockedBy": one.Blocker}); fault.CodeOf(err) == fault.Internal {
			return workflow.Next{}, err
		} else if err != nil {
			tell(s, "Not changed: %v.", err)
		}
	}
	return workflow.Finish(nil), nil
}

// followDependencies asks only when there is something to offer, and calls no model.
func (f *Flows) followDependencies(ctx context.Context, follow conductor.FollowUp) error {
	found, err := f.offersAfter(ctx, follow.Call.Actor.ProjectID, follow.Call.Actor.RunID)
	if len(found) == 0 || err != nil {
		return err
	}
	if follow.Stage == nil {
		var reasons []string
		for _, one := range found {
			reasons = append(reasons, one.Why)
		}
		follow.Note("Some dependencies may need changing. " + strings.Join(reasons, " "))
		return nil
	}
	input, err := json.Marshal(offers{found})
	if err == nil {
		_, err = f.runWithin(ctx, follow.Stage, Start{ProjectID: follow.Call.Actor.ProjectID, Workflow: dependenciesID, Input: input, byAgent: true})
	}
	return err
}

func (f *Flows) offersAfter(ctx context.Context, projectID int64, runID string) (found []offer, err error) {
	changes, err := f.Ledger.Summary(f.Store.Read(ctx), runID)
	if err != nil {
		return nil, err
	}
	for _, item := range changes.Items {
		if _, _, isTicket := backlog.SplitKey(item.Key); !isTicket {
			continue
		}
		more, err := f.offersFor(ctx, projectID, runID, item.Key)
		if err != nil {
			return nil, err
		}
		for _, one := range more {
			if len(found) < maxOffers && !slices.ContainsFunc(found, func(other offer) bool { return other.String() == one.String() }) {
				found = append(found, one)
			}
		}
	}
	return found, nil
}

func (f *Flows) offersFor(ctx context.Context, projectID int64, runID, key string) (found []offer, err error) {
	detail, err := f.Backlog.Detail(ctx, projectID, key)
	if err != nil {
		return nil, err
	}
	history, err := f.Backlog.History(ctx, projectID, key, 0)
	ticket, before, dropped := detail.Ticket, detail.Ticket.Body, false
	for _, event := range history {
		switch {
		case event.RunID != runID:
		case event.Field == "body":
			before = event.Before
		case event.Field == "live" && !ticket.Trashed:
			before = ""
		case event.Field == "live" || event.Field == "status" && ticket.Status == backlog.StatusCancelled:
			dropped = true
		}
	}
	if dropped {
		return bridge(detail), err
	}
	was, is := saysItNeeds(before), saysItNeeds(ticket.Body)
	for _, needed := range is {
		blocker, missing := f.Backlog.Get(ctx, projectID, needed)
		if missing == nil && needed != key && !blocker.Status.Closed() && !blocker.Trashed && !slices.Contains(was, needed) && !slices.Contains(ticket.BlockedBy, needed) {
			found = append(found, offer{Key: key, Blocker: needed, Why: fmt.Sprintf("%s says that it needs %s, but does not wait for it.", key, needed)})
		}
	}
	for _, needed := range was {
		if slices.Contains(ticket.WaitingOn, needed) && !strings.Contains(strings.ToUpper(ticket.Body), needed) {
			found = append(found, offer{Key: key, Blocker: needed, Remove: true, Why: fmt.Sprintf("%s no longer says that it needs %s, but still waits for it.", key, needed)})
		}
	}
	return found, err
}

// bridge offers to keep the order that a deleted or cancelled ticket held between its neighbours.
func bridge(gone backlog.Detail) (found []offer) {
	for _, dependent := range gone.Dependents {
		for _, blocker := range gone.Ticket.WaitingOn {
			if !dependent.Status.Closed() && !dependent.Locked && !slices.Contains(dependent.BlockedBy, blocker) && len(found) < maxOffers {
				found = append(found, offer{Key: dependent.Key, Blocker: blocker,
					Why: fmt.Sprintf("%s waited for %s, which is gone and itself waited for %s.", dependent.Key, gone.Ticket.Key, blocker)})
			}
		}
	}
	return found
}

// saysItNeeds returns the keys that a ticket's English text names as coming first.
func saysItNeeds(body string) (keys []string) {
	if body == "" {
		return nil
	}
	const key = `[a-z][a-z0-9]*-[0-9]+`
	phrase := regexp.MustCompile(`(?i)\b(?:depends on|blocked by|needs|requires|after|waits? (?:for|on)|builds on):? +(` + key + `(?:(?:,| and|, and) ` + key + `)*)`)
	for _, match := range phrase.FindAllStringSubmatch(body, maxOffers) {
		for word := range strings.FieldsSeq(strings.ToUpper(strings.ReplaceAll(match[1], ",", ""))) {
			if word != "AND" {
				keys = append(keys, word)
			}
		}
	}
	return keys
}
