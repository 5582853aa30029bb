package conductor_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"downbeat/backend/backlog"
	. "downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/grants"
	"downbeat/backend/turn"
)

func command(script string) turn.Permission {
	return turn.Permission{Action: turn.ActionCommand, Tool: "Shell", Command: script}
}

func TestPermissionRequestsQueueAndTheFirstAnswerWins(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{Purpose: turn.Code})
	play := r.say(id, "Go")
	first := play.permit(command("rm -r build"))
	shown := r.pending(id)
	second := play.permit(command("make"))
	equal(t, r.until(id, func(s Snapshot) bool { return s.Pending.Behind == 1 }).Thread.State, StatePermission)

	other := r.twin()
	equal(t, codeOf(other.Answer(r.ctx, shown.Typed("maybe"))), fault.Invalid)
	must(other.Answer(r.ctx, shown.Typed("no: keep the cache")))
	equal(t, receive(t, first), turn.Decision{Reason: "The person declined this, saying: keep the cache"})
	equal(t, codeOf(r.Answer(r.ctx, shown.Typed("always"))), fault.Stale)
	equal(t, len(must(grants.List(r.ctx, r.shop.Store, r.shop.Shop.ID))), 0)

	equal(t, r.pending(id).Permission.Command, "make")
	must(r.Stop(r.ctx, id))
	equal(t, receive(t, second).Allow, false)
	equal(t, r.snapshot(id).Pending, (*Pending)(nil))
}

func TestGrantsHoldInTheirScopeAndCoverEachPart(t *testing.T) {
	r := newRig(t)
	must(r.shop.Create(r.ctx, r.shop.Person, backlog.Draft{Title: "Work"}))
	id, elsewhere := r.thread(NewThread{Purpose: turn.Code, TicketKey: "SHOP-1"}), r.thread(NewThread{Purpose: turn.Code, Engine: "two"})
	play := r.say(id, "Go")
	r.send(elsewhere, "Go")
	otherPlay := receive(t, r.two.turns)
	asks := func(id string, play *played, script, verdict string) {
		t.Helper()
		decided := play.permit(command(script))
		must(r.Answer(r.ctx, r.pending(id).Typed(verdict)))
		equal(t, receive(t, decided).Allow, verdict != "deny")
	}
	asks(id, play, "make", "once")
	asks(id, play, "make", "ticket")
	asks(id, play, "go test ./a", "always")
	equal(t, receive(t, play.permit(command("make && go test ./b"))).Allow, true)
	equal(t, receive(t, otherPlay.permit(command("go test ./..."))).Allow, true)
	asks(id, play, "make && rm -r /", "deny")
	asks(elsewhere, otherPlay, "make", "deny")

	equal(t, grants.Revoke(r.ctx, r.shop.Store, r.shop.Shop.ID, must(grants.List(r.ctx, r.shop.Store, r.shop.Shop.ID))[0].ID), nil)
	asks(id, play, "go test ./a", "deny")

	planning := r.thread(NewThread{})
	allowAll := func(turn.Permission) (turn.Decision, bool) { return turn.Decision{Allow: true}, true }
	must(r.Send(r.ctx, Message{ThreadID: planning, Text: "Go", Approver: allowAll}))
	play = receive(t, r.one.turns)
	equal(t, receive(t, play.permit(command("make"))).Allow, false)
	equal(t, receive(t, play.permit(turn.Permission{Action: turn.ActionFetch, URL: "https://example.com"})).Allow, true)
}

func TestQuestionsSurviveARestartAndAreAskedInTurn(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	play := r.say(id, "Plan it")
	play.Ask(turn.Question{Text: "Which parts?", Options: []string{"Cart", "Tax", "Mail"}, Multiple: true})
	must(play.CallTool(r.ctx, "ask_person", json.RawMessage(`{"question":"When?"}`)))
	equal(t, r.finish(id, play).Status, StatusAsked)
	r.Close()

	r = r.twin()
	equal(t, codeOf(r.Answer(r.ctx, r.pending(id).Typed("All of it"))), fault.Invalid)
	equal(t, must(r.Answer(r.ctx, r.pending(id).Typed("cart, 3"))).Queued, true)
	must(r.Answer(r.ctx, r.pending(id).Typed("In May")))
	play = receive(t, r.one.turns)
	contains(t, play.input.Context, `"Which parts?". The person answered: "Cart, Mail"`, `"When?"`)
	equal(t, play.input.Text, "Cart, Mail\n\nIn May")

	play.Ask(turn.Question{Text: "Sure?", Options: []string{"Yes"}})
	r.finish(id, play)
	play = r.say(id, "Forget that")
	contains(t, play.input.Context, `"Sure?"`, "rather than pick an answer")
	equal(t, r.snapshot(id).Pending, (*Pending)(nil))
}

func TestASteerEntersWhereItWasRead(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	play := r.say(id, "Go")
	play.Text("Before")
	equal(t, r.send(id, "Use blue").Queued, true)
	offered := receive(t, play.steers)
	equal(t, fault.CodeOf(r.EditQueued(r.ctx, id, offered.id, "Use red")), fault.Stale)
	play.Text(" it")
	play.Steered(offered.id)
	play.Text("After")
	r.finish(id, play)
	equal(t, r.transcript(id), []string{"user text Go", "agent text Before it", "user text Use blue", "agent text After"})
}

func TestQueuedMessagesCanBeEditedAndWaitOutAStop(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{Engine: "two"})
	r.send(id, "Go")
	receive(t, r.two.turns)
	r.send(id, "Typo")
	r.send(id, "Never mind")
	queue := r.snapshot(id).Queue
	equal(t, []error{r.EditQueued(r.ctx, id, queue[0].ID, "Fixed"), r.EditQueued(r.ctx, id, queue[1].ID, "")}, []error{nil, nil})
	must(r.Stop(r.ctx, id))
	equal(t, len(r.snapshot(id).Queue), 1)
	must(r.Continue(r.ctx, id, ""))
	equal(t, receive(t, r.two.turns).input.Text, "Fixed")
}

func TestEveryMessageReachesTheAgentExactlyOnce(t *testing.T) {
	r := newRig(t)
	id, senders := r.thread(NewThread{}), []*rig{r, r.twin()}
	const messages = 40
	go func() {
		random := rand.New(rand.NewPCG(3, 4))
		for i := range messages {
			senders[random.IntN(2)].send(id, fmt.Sprint("m", i))
		}
	}()
	var heard []string
	random := rand.New(rand.NewPCG(5, 6))
	for len(heard) < messages {
		var play *played
		select {
		case play = <-senders[0].one.turns:
		case play = <-senders[1].one.turns:
		case <-time.After(patience):
			t.Fatal("lost after", heard)
		}
		heard = append(heard, strings.Fields(play.input.Text)...)
		for len(heard) < messages && random.IntN(3) > 0 {
			offered := receive(t, play.steers)
			// Those left over from an earlier turn were sent again; an engine drops them.
			for _, queued := range r.snapshot(id).Queue {
				if queued.ID == offered.id {
					heard = append(heard, offered.text)
					play.Steered(offered.id)
				}
			}
		}
		play.end()
	}
	r.wait(id)
	transcript := r.transcript(id)
	equal(t, len(transcript), messages)
	for i := range messages {
		equal(t, []string{heard[i], transcript[i]}, []string{fmt.Sprint("m", i), fmt.Sprint("user text m", i)})
	}
}

func TestCardsUpdateInPlaceAndKeepThePersonsEdit(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	play := r.say(id, "Go")
	show := func(rest string) (json.RawMessage, error) {
		return play.CallTool(r.ctx, "show_card", json.RawMessage(`{"id":"c","schema":"list","title":"T",`+rest+`}`))
	}
	must(show(`"data":{"n":1}`))
	must(show(`"data":{"n":2,"buttons":[{"action":"install"}]}`))
	card := r.snapshot(id).Cards[0]
	equal(t, []any{card.Version, string(card.Data), card.ChangedBy, len(r.transcript(id))}, []any{int64(2), `{"n":2}`, "ONE", 2})

	card.Data = json.RawMessage(`{"n":"mine"}`)
	must(r.EditCard(r.ctx, id, card))
	equal(t, codeOf(r.EditCard(r.ctx, id, card)), fault.Stale)
	equal(t, codeOf(show(`"data":{"n":3}`)), fault.Stale)
	r.finish(id, play)
	play = r.say(id, "Look")
	contains(t, play.input.Context, `version 3, last changed by the person: {"n":"mine"}`)
	must(show(`"data":{"n":4},"baseVersion":3`))
}

func TestApprovalGivenInAdvanceDoesNotReachAMessageFromElsewhere(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{Purpose: turn.Code, Engine: "two"})
	must(r.Send(r.ctx, Message{ThreadID: id, Text: "Go", Approver: func(turn.Permission) (turn.Decision, bool) { return turn.Decision{Allow: true}, true }}))
	play := receive(t, r.two.turns)
	r.twin().send(id, "And this")
	play.end()
	receive(t, r.two.turns).permit(command("make"))
	equal(t, r.pending(id).Permission.Command, "make")
}

func TestAQuestionAskedWhileStoppingIsDropped(t *testing.T) {
	r := newRig(t)
	id := r.thread(NewThread{})
	play := r.say(id, "Go")
	play.hangs.Store(true)
	go func() {
		<-play.ctx.Done()
		play.Ask(turn.Question{Text: "One more thing?"})
	}()
	must(r.Stop(r.ctx, id))
	equal(t, r.snapshot(id).Pending, (*Pending)(nil))
}
