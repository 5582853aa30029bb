package backlog

import (
	"cmp"
	"fmt"
	"strings"

	"downbeat/backend/fault"
)

// MaxPlan is how many tickets one plan can hold.
const MaxPlan = 500

// Plan is an epic, its tickets and their dependencies. A ticket's BlockedBy may hold the refs of others in the plan.
type Plan struct {
	// Epic is created; without it the tickets go under the existing ticket Parent, if any.
	Epic    *Draft
	Parent  string
	Tickets []PlannedTicket
}

// PlannedTicket is a draft that others in its plan can name.
type PlannedTicket struct {
	Ref string
	Draft
}

// Apply creates a whole plan, and returns the keys of its epic and its tickets.
func (e *Editor) Apply(plan Plan) (epic string, keys []string, err error) {
	if len(plan.Tickets) == 0 || len(plan.Tickets) > MaxPlan {
		return "", nil, fault.New(fault.Invalid, "a plan needs from 1 to %d tickets, and this has %d", MaxPlan, len(plan.Tickets))
	}
	if epic = plan.Parent; plan.Epic != nil {
		plan.Epic.Kind, plan.Epic.Parent = KindEpic, plan.Parent
		if epic, err = e.Create(*plan.Epic); err != nil {
			return "", nil, fmt.Errorf("the epic: %w", err)
		}
	}
	byRef := map[string]string{}
	for i, ticket := range plan.Tickets {
		if byRef[ticket.Ref] != "" {
			return "", nil, fault.New(fault.Invalid, "two tickets have the ref %q. Give each its own", ticket.Ref)
		}
		ticket.Parent, ticket.BlockedBy = epic, nil
		key, err := e.Create(ticket.Draft)
		if err != nil {
			return "", nil, fmt.Errorf("ticket %d of the plan: %w", i+1, err)
		}
		if keys = append(keys, key); ticket.Ref != "" {
			byRef[ticket.Ref] = key
		}
	}
	for i, ticket := range plan.Tickets {
		if err := e.linkPlanned(keys[i], ticket.BlockedBy, byRef); err != nil {
			return "", nil, inPlanTerms(fmt.Errorf("ticket %d of the plan: %w", i+1, err), byRef)
		}
	}
	return epic, keys, nil
}

func (e *Editor) linkPlanned(key string, names []string, byRef map[string]string) error {
	blockers := make([]string, len(names))
	for i, name := range names {
		blockers[i] = cmp.Or(byRef[name], name)
		if prefix, _, ok := SplitKey(blockers[i]); !ok || prefix != e.Project.Prefix {
			return fault.New(fault.Invalid, "blockedBy has %.60q, which is neither the ref of a ticket in this plan nor the key of an existing one", name)
		}
	}
	if len(blockers) == 0 {
		return nil
	}
	r, err := e.find(key)
	if err == nil {
		_, err = e.setBlockers(r, blockers, nil)
	}
	return err
}

// inPlanTerms puts refs in place of keys, which will not exist once the plan is rolled back.
func inPlanTerms(err error, byRef map[string]string) error {
	words := strings.Split(err.Error(), " ")
	for ref, key := range byRef {
		for i, word := range words {
			if strings.TrimRight(word, ":.") == key {
				words[i] = strings.Replace(word, key, fmt.Sprintf("%q", ref), 1)
			}
		}
	}
	return fault.New(fault.CodeOf(err), "%s", strings.Join(words, " "))
}
