package conductor

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"downbeat/backend/fault"
	"downbeat/backend/grants"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

// The verdicts on a permission request. On a thread with no ticket, VerdictTicket holds for that thread.
const (
	VerdictOnce   = "once"
	VerdictTicket = "ticket"
	VerdictAlways = "always"
	VerdictDeny   = "deny"
)

const maxShown = 256 << 10

func (t *Thread) grantScope() string { return cmp.Or(t.TicketKey, t.ID) }

// Permit decides a request by the turn's purpose, the person's grants or the run's approver, and otherwise asks.
// Every way out of here but an explicit yes is a denial.
func (r *activeRun) Permit(ctx context.Context, request turn.Permission) turn.Decision {
	if r.thread.Purpose.ReadOnly() && (request.Action == turn.ActionCommand || request.Action == turn.ActionEdit) {
		return turn.Decision{Reason: "This turn is for planning: you cannot edit files or run commands. Put the work in a ticket."}
	}
	return r.consult(ctx, request, r.dir, r.call.Actor.Author.Name)
}

func (r *activeRun) consult(ctx context.Context, request turn.Permission, dir, who string) turn.Decision {
	rules := grants.RulesFor(request, dir)
	if r.granted(ctx, rules) {
		return turn.Decision{Allow: true}
	}
	if r.approver != nil {
		done := r.waitForPerson()
		decision, decided := r.approver(request)
		if done(); decided {
			return decision
		}
	}
	if r.call.Step {
		// No one is shown a step's own thread, so a question there would wait for ever.
		return turn.Decision{Reason: "This step's turn has ended, so nobody can approve this."}
	}
	request.Diff, request.Detail = clip(request.Diff, maxShown), clip(request.Detail, maxShown)
	pending := Pending{
		ID: ledger.NewID(), ThreadID: r.thread.ID, RunID: r.run.ID, Kind: PendingPermission, Permission: &request, Rules: rules,
		Question: turn.Question{Text: who + " asks to " + wish(request), Options: []string{VerdictOnce, VerdictDeny}},
	}
	if len(rules) > 0 {
		pending.Question.Options = []string{VerdictOnce, VerdictTicket, VerdictAlways, VerdictDeny}
	}
	r.append(func(tx *store.Tx) error {
		r.thread.touch(tx, FeedPending)
		return tx.Create(&pending).Error
	})
	defer r.write(func(tx *store.Tx) error {
		r.thread.touch(tx, FeedPending)
		return tx.Exec("DELETE FROM pending WHERE id = ?", pending.ID).Error
	})
	defer r.waitForPerson()()
	return r.awaitVerdict(ctx, pending)
}

func (r *activeRun) granted(ctx context.Context, rules []grants.Rule) bool {
	changes := func(rule grants.Rule) bool {
		return rule.Action == turn.ActionCommand || rule.Action == turn.ActionEdit
	}
	if r.event().Thread.Mode == turn.ModePlan && slices.ContainsFunc(rules, changes) {
		return false
	}
	covered, err := grants.Cover(r.seat.c.store.Read(ctx), r.thread.ProjectID, r.thread.grantScope(), rules)
	logFailure(err)
	return covered
}

func (r *activeRun) awaitVerdict(ctx context.Context, pending Pending) turn.Decision {
	withdrawn := turn.Decision{Reason: "The request was withdrawn before the person answered."}
	for {
		changed := r.seat.changes.next()
		rows, err := readPending(r.seat.c.store.Read(ctx), "id = ?", pending.ID)
		switch {
		case len(rows) == 0 || ctx.Err() != nil || r.ctx.Err() != nil:
			logFailure(err)
			return withdrawn
		case rows[0].Answer != nil:
			return turn.Decision{Allow: rows[0].Answer.Allow, Reason: rows[0].Answer.Text}
		case r.granted(ctx, pending.Rules):
			// The answer to a request ahead of this one covers it too.
			return turn.Decision{Allow: true}
		}
		select {
		case <-changed:
		case <-ctx.Done():
		case <-r.ctx.Done():
		}
	}
}

// decide applies the person's verdict, and notes it in the transcript.
func (t *Thread) decide(tx *store.Tx, pending Pending, reply Answer) (answer, error) {
	if len(reply.Choices) != 1 {
		return answer{}, fault.New(fault.Invalid, "a permission request takes one of: %s", strings.Join(pending.Question.Options, ", "))
	}
	verdict, ok := optionFor(pending.Question.Options, reply.Choices[0])
	if !ok {
		return answer{}, notAnOption(pending.Question.Options, reply.Choices[0])
	}
	given, said := answer{Allow: true}, "Allowed once"
	var err error
	switch verdict {
	case VerdictTicket:
		said, err = "Allowed for "+cmp.Or(t.TicketKey, "this thread"), grants.Add(tx, t.ProjectID, t.grantScope(), pending.Rules)
	case VerdictAlways:
		said, err = "Always allowed in this project", grants.Add(tx, t.ProjectID, "", pending.Rules)
	case VerdictDeny:
		given, said = answer{Text: turn.Declined}, "Declined"
		if reason := strings.TrimSpace(reply.Text); reason != "" {
			given.Text, said = "The person declined this, saying: "+reason, "Declined (“"+oneLine(reason, maxTitle)+"”)"
		}
	}
	return given, errors.Join(err, t.note(tx, pending.RunID, said+": "+subject(*pending.Permission)))
}

func wish(request turn.Permission) string {
	switch request.Action {
	case turn.ActionCommand:
		return "run a command"
	case turn.ActionEdit:
		return "edit " + subject(request)
	case turn.ActionRead, turn.ActionSearch:
		return "read " + subject(request)
	case turn.ActionFetch:
		return "use the web"
	case turn.ActionPlan:
		return "go ahead with its plan"
	}
	return "use " + request.Tool
}

func subject(request turn.Permission) string {
	if request.Action == turn.ActionPlan {
		return "the plan"
	}
	names := make([]string, len(request.Paths))
	for i, path := range request.Paths {
		names[i] = filepath.Base(path)
	}
	return oneLine(cmp.Or(request.Command, request.URL, strings.Join(names, ", "), request.Tool), maxTitle)
}
