package backlog_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"downbeat/backend/backlog"
	"downbeat/backend/backlog/backlogtest"
	"downbeat/backend/fault"
	"downbeat/backend/ledger"
	"downbeat/backend/tools"
)

type shop struct {
	*backlogtest.Fixture
	t *testing.T
}

func newShop(t *testing.T) shop {
	t.Parallel()
	return shop{backlogtest.New(t), t}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal(t testing.TB, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %#v, want %#v", got, want)
	}
}

func refused(t testing.TB, err error, code fault.Code, says string) {
	t.Helper()
	if fault.CodeOf(err) != code || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %q error %v, want %q saying %q", fault.CodeOf(err), err, code, says)
	}
}

func (s shop) add(titles ...string) {
	for _, title := range titles {
		must(s.Create(s.t.Context(), s.Person, backlog.Draft{Title: title}))
	}
}

func (s shop) get(key string) backlog.Ticket { return must(s.Get(s.t.Context(), 0, key)) }

func (s shop) patch(actor ledger.Actor, key string, patch backlog.Patch) error {
	_, err := s.Update(s.t.Context(), actor, key, patch)
	return err
}

func (s shop) edit(key string, patch backlog.Patch) backlog.Ticket {
	return must(s.Update(s.t.Context(), s.Person, key, patch))
}

func (s shop) call(actor ledger.Actor, tool, args string) (result map[string]any, err error) {
	raw, err := s.Tools.Call(s.t.Context(), tools.Call{Actor: actor}, tool, json.RawMessage(args))
	if err == nil {
		err = json.Unmarshal(raw, &result)
	}
	return result, err
}

func (s shop) list(filter backlog.Filter) string {
	return keys(must(s.List(s.t.Context(), backlog.Query{ProjectID: s.Shop.ID, Filter: filter})).Tickets)
}

func (s shop) todo() string { return s.list(backlog.Filter{Statuses: []backlog.Status{"todo"}}) }

// keys returns the tickets' numbers, as in "3 1 2".
func keys(tickets []backlog.Summary) string {
	var numbers []string
	for _, ticket := range tickets {
		numbers = append(numbers, strings.TrimPrefix(ticket.Key, "SHOP-"))
	}
	return strings.Join(numbers, " ")
}
