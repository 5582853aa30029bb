package conductor_test

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"downbeat/backend/backlog/backlogtest"
	"downbeat/backend/clock/clocktest"
	. "downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/media"
	"downbeat/backend/store/storetest"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// puppet is an engine whose turns the test itself plays, to reach orderings that a real agent will not produce on demand.
type puppet struct {
	id       string
	turns    chan *played
	missing  atomic.Bool
	forgets  atomic.Bool
	noSteers bool

	mu       sync.Mutex
	sessions []*session
}

type session struct {
	engine *puppet
	setup  turn.Setup
	closed chan struct{}
	steers chan steer
}

type steer struct{ id, text string }

type played struct {
	turn.Host
	*session
	ctx    context.Context
	input  turn.Input
	result chan turn.Result
	// hangs ignores being cancelled.
	hangs atomic.Bool
}

func (p *puppet) Describe() turn.Info {
	return turn.Info{
		ID: p.id, Title: strings.ToUpper(p.id), Steerable: !p.noSteers, Takes: []string{"image/png"}, AnswersFor: []string{"old-" + p.id},
		Purposes: []turn.Purpose{turn.Backlog, turn.Code}, Modes: []turn.Mode{turn.ModeAsk, turn.ModePlan, turn.ModeBypass},
		Options: []turn.Option{{Key: "path"}, {Key: "model", PerThread: true}, {Key: "effort", PerThread: true, Choices: []string{"low", "high"}}},
	}
}

func (p *puppet) Check(context.Context, turn.Options, bool) turn.Availability {
	if p.missing.Load() {
		return turn.Availability{Need: turn.NeedInstall, Reason: "It is not installed."}
	}
	return turn.Availability{OK: true}
}

func (p *puppet) Open(_ context.Context, setup turn.Setup) (turn.Session, error) {
	if setup.Resume != "" && p.forgets.Load() {
		return nil, turn.ErrSessionLost
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sessions = append(p.sessions, &session{p, setup, make(chan struct{}), make(chan steer, 5000)})
	return p.sessions[len(p.sessions)-1], nil
}

func (p *puppet) opened() []*session {
	p.mu.Lock()
	defer p.mu.Unlock()
	return append([]*session{}, p.sessions...)
}

func (s *session) Turn(ctx context.Context, input turn.Input, host turn.Host) turn.Result {
	play := &played{Host: host, session: s, ctx: ctx, input: input, result: make(chan turn.Result, 1)}
	host.SessionStarted("session of " + s.engine.id)
	s.engine.turns <- play
	select {
	case result := <-play.result:
		return result
	case <-ctx.Done():
	}
	if play.hangs.Load() {
		<-s.closed
	}
	// Some agents report a cancelled turn as a finished one.
	return turn.Result{Stop: turn.StopEnd}
}

func (s *session) Steer(_ context.Context, id string, input turn.Input) error {
	s.steers <- steer{id, input.Text}
	return nil
}

func (s *session) Alive() bool {
	select {
	case <-s.closed:
		return false
	default:
		return true
	}
}

func (s *session) Close() { close(s.closed) }

func (p *played) end() { p.result <- turn.Result{Stop: turn.StopEnd} }

func (p *played) permit(request turn.Permission) chan turn.Decision {
	decided := make(chan turn.Decision, 1)
	go func() { decided <- p.Permit(p.ctx, request) }()
	return decided
}

type noPort struct{}

func (noPort) Admit(func() (tools.Call, error)) (turn.Endpoint, func(), error) {
	return turn.Endpoint{}, func() {}, nil
}

// rig is one process. Another made by twin shares its data folder.
type rig struct {
	*Conductor
	t        *testing.T
	ctx      context.Context
	shop     *backlogtest.Fixture
	clock    *clocktest.Fake
	media    *media.Store
	one, two *puppet
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	return openRig(t, t.TempDir(), clocktest.New(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)))
}

func (r *rig) twin() *rig { return openRig(r.t, r.shop.Store.Path(), r.clock) }

func openRig(t *testing.T, dir string, now *clocktest.Fake) *rig {
	shop := backlogtest.In(t, storetest.At(t, dir, now))
	r := &rig{t: t, ctx: t.Context(), shop: shop, clock: now, media: media.New(shop.Store.Path("media")),
		one: &puppet{id: "one", turns: make(chan *played, 10)}, two: &puppet{id: "two", turns: make(chan *played, 10), noSteers: true}}
	r.Conductor = New(Deps{Store: shop.Store, Ledger: shop.Ledger, Backlog: shop.Backlog, Tools: shop.Tools, ToolServer: noPort{}, Media: r.media,
		Engines: func() []turn.Engine { return []turn.Engine{r.one, r.two} }})
	t.Cleanup(r.Close)
	return r
}

func (r *rig) thread(spec NewThread) string {
	spec.ProjectID = r.shop.Shop.ID
	return must(r.CreateThread(r.ctx, spec)).ID
}

func (r *rig) send(id, text string) Sent {
	return must(r.Send(r.ctx, Message{ThreadID: id, Text: text}))
}

// say sends a message and returns the turn that it starts on the first engine.
func (r *rig) say(id, text string) *played {
	r.send(id, text)
	return receive(r.t, r.one.turns)
}

func (r *rig) finish(id string, play *played) Run {
	play.end()
	return r.wait(id)
}

func (r *rig) wait(id string) Run {
	ctx, cancel := context.WithTimeout(r.ctx, patience)
	defer cancel()
	return must(r.Wait(ctx, id))
}

func (r *rig) snapshot(id string) Snapshot { return must(r.Snapshot(r.ctx, Window{ThreadID: id})) }

func (r *rig) until(id string, ok func(Snapshot) bool) (last Snapshot) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.ctx, patience)
	defer cancel()
	if err := r.Follow(ctx, id, func() (bool, error) { last = r.snapshot(id); return ok(last), nil }); err != nil {
		r.t.Fatalf("%v: %+v", err, last)
	}
	return last
}

func (r *rig) pending(id string) Pending {
	return *r.until(id, func(s Snapshot) bool { return s.Pending != nil }).Pending
}

// transcript also checks that the numbers have no gaps.
func (r *rig) transcript(id string) (lines []string) {
	for i, message := range r.snapshot(id).Messages {
		equal(r.t, message.Seq, int64(i+1))
		lines = append(lines, strings.TrimSpace(fmt.Sprint(message.Role, " ", message.Block.Kind, " ", message.Block.Text)))
	}
	return lines
}

const patience = 30 * time.Second

func receive[T any](t *testing.T, from chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(patience):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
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

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q lacks %q", text, part)
		}
	}
}

func codeOf[T any](_ T, err error) fault.Code { return fault.CodeOf(err) }
