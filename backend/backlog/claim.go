package backlog

import "downbeat/backend/fault"

// Claim takes an open ticket for the actor's run and starts it. Of several claimants exactly one succeeds.
func (e *Editor) Claim(key string) error {
	before, err := e.find(key)
	if err != nil {
		return err
	}
	switch claim := before.Claim; {
	case claim != nil && claim.RunID == e.Actor.RunID && before.Status == StatusInProgress:
		return nil
	case claim != nil && !before.Status.Closed():
		return fault.New(fault.Busy, "%s is already claimed by %s. Pick another ready ticket", before.Key, claim.Author.Name)
	case before.Status != StatusTodo && before.Status != StatusBacklog:
		return fault.New(fault.Busy, "%s is %s, so it cannot be claimed. Pick another ready ticket", before.Key, before.Status)
	}
	after := *before
	after.Status, after.Claim = StatusInProgress, &Claim{Author: e.Actor.Author, RunID: e.Actor.RunID}
	if err := e.permit(before, &after); err != nil {
		return err
	}
	return e.commit(before, &after)
}

// Release gives a claimed ticket back. An agent can release only what it claimed, in this session or an earlier one.
func (e *Editor) Release(key string) error {
	r, err := e.find(key)
	switch {
	case err != nil:
		return err
	case r.Claim == nil || r.Status.Closed():
		return fault.New(fault.Stale, "%s is not claimed, so there is nothing to release", r.Key)
	case e.Actor.Author.IsAgent() && r.Claim.Author != e.Actor.Author:
		return fault.New(fault.Refused, "%s is claimed by %s. Only they or the person can release it", r.Key, r.Claim.Author.Name)
	}
	return e.Update(key, Patch{Status: new(StatusTodo)})
}
