package app_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"downbeat/app"
	"downbeat/backend/backlog"
	"downbeat/backend/clock/clocktest"
	"downbeat/backend/conductor"
	"downbeat/backend/proc"
	"downbeat/backend/profiles"
	"downbeat/backend/secrets/secretstest"
	"downbeat/backend/terminal"
	"downbeat/backend/turn"
	script "downbeat/engines/enginetest"
	"downbeat/engines/enginetest/suite"
)

func TestMain(m *testing.M) {
	proc.KeeperMain()
	os.Exit(m.Run())
}

// machine is one person's computer, on which the app can be started again.
type machine struct {
	*app.App
	t       *testing.T
	model   *script.Model
	clock   *clocktest.Fake
	options app.Options
	project int64
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newMachine(t *testing.T, agents ...string) *machine {
	t.Helper()
	t.Parallel()
	model, home := script.Start(t, agents...)
	m := &machine{t: t, model: model, clock: clocktest.New(time.Now())}
	m.options = app.Options{Home: t.TempDir(), Env: home.Env, Clock: m.clock, Keychain: &secretstest.Memory{}}
	m.App = must(app.Open(t.Context(), m.options))
	t.Cleanup(func() { _ = m.Close() })
	m.project = must(m.Backlog.CreateProject(t.Context(), backlog.NewProject{Name: "Shop", Prefix: "SHOP", Folder: t.TempDir()})).ID
	return m
}

func (m *machine) ask(engine, text string) (threadID string) {
	thread := must(m.Conductor.CreateThread(m.t.Context(), conductor.NewThread{ProjectID: m.project, Engine: engine}))
	must(m.Conductor.Send(m.t.Context(), conductor.Message{ThreadID: thread.ID, Text: text}))
	return thread.ID
}

func (m *machine) thread(id string) conductor.Thread {
	return must(m.Conductor.Thread(m.t.Context(), id))
}

func (m *machine) addModel(name string) {
	must(m.Profiles.Add(m.t.Context(), profiles.Draft{Name: name, Provider: "compatible", BaseURL: m.model.URL, Model: "m"}))
}

func TestAThreadThatHitsALimitParksSurvivesARestartAndContinuesByItself(t *testing.T) {
	for _, engine := range []string{"claude-code", "codex"} {
		t.Run(engine, func(t *testing.T) {
			m := newMachine(t, engine)
			liftsAt := time.Now().Add(3 * time.Hour).Truncate(time.Second)
			m.model.Script(script.On("Plan the launch", script.Reply{{Limit: liftsAt.Unix(), Times: 1}, {Text: "Picking it up again."}}))
			id := m.ask(engine, "Plan the launch")
			run := must(m.Conductor.Wait(t.Context(), id))
			suite.Want(t, run.ParkedUntil != nil && run.ParkedUntil.Equal(liftsAt), "a park until the stated time", run)

			_ = m.Close()
			m.App = must(app.Open(t.Context(), m.options))
			must(0, m.Conductor.Tend())
			suite.Eventually(t, "the thread to go on", func() bool {
				m.clock.Advance(10 * time.Minute)
				return m.thread(id).LastRunID != run.ID
			})
			suite.Want(t, m.clock.Now().After(liftsAt), "it to have waited", m.clock.Now())
			run = must(m.Conductor.Wait(t.Context(), id))
			suite.Want(t, run.Status == conductor.StatusDone && m.thread(id).ParkedUntil == nil, "a finished run", run)
			suite.Want(t, m.model.Last().Has("Plan the launch"), "the agent to know what it was doing", m.model.Last().Messages)
		})
	}
}

func TestInstallingFromAnEmptyHomeMakesAnEngineReady(t *testing.T) {
	m, ctx := newMachine(t), t.Context()
	suite.Want(t, must(m.Conductor.CheckEngine(ctx, "codex", false)).Need == turn.NeedInstall, "it missing", nil)
	started := must(m.Terminals.Start(ctx, terminal.Request{Engine: "codex", Action: terminal.Install}))
	var output terminal.Output
	for output.Ended == nil {
		output = must(m.Terminals.Read(ctx, started.ID, output.Next))
	}
	suite.Want(t, output.Ended.Availability.OK && must(m.Conductor.CheckEngine(ctx, "codex", false)).OK, "it ready", output)
	steps := must(m.Conductor.SetupSteps(ctx, "codex"))
	suite.Want(t, steps.SignIn.Shown == "codex login" && strings.HasPrefix(started.Command, "curl "), "its commands", steps)
}

func TestTheWorkerModelNamesAThreadButNeverOverThePerson(t *testing.T) {
	m := newMachine(t)
	m.addModel("Local")
	long := strings.Repeat("please think about dark mode ", 5)
	m.model.Script(script.Rule{NoTools: true, Replies: []script.Reply{{{Hold: "title"}, {Text: "<think>\nHm.\n</think>\n\"Dark mode.\""}}}})
	named, renamed, short := m.ask("model", long), m.ask("model", long), m.ask("model", "Hello")
	suite.Eventually(t, "three turns and two titles", func() bool { return len(m.model.Requests()) == 5 })
	must(m.Conductor.UpdateThread(t.Context(), renamed, conductor.ThreadPatch{Title: new("Mine")}))
	m.model.Release("title")
	suite.Eventually(t, "the title", func() bool { return m.thread(named).Title == "Dark mode" })

	_ = m.Close()
	m.App = must(app.Open(t.Context(), m.options))
	suite.Want(t, m.thread(renamed).Title == "Mine" && m.thread(short).Title == "Hello", "the other titles kept", m.thread(renamed))
}

func TestATrialIsKeptUntilTheModelsChange(t *testing.T) {
	m, ctx := newMachine(t), t.Context()
	m.addModel("First")
	trial := must(m.Conductor.Try(ctx, "model"))
	suite.Want(t, trial.OK && must(m.Conductor.LastTrial(ctx, "model")) != nil, "a kept trial", trial)
	m.addModel("Second")
	suite.Want(t, must(m.Conductor.LastTrial(ctx, "model")) == nil, "it forgotten", nil)
}

func TestAnAddedCommandBecomesAnEngine(t *testing.T) {
	m, ctx := newMachine(t, "gemini"), t.Context()
	added := must(m.Agents.Add(ctx, "My agent", "gemini --acp"))
	trial := must(m.Conductor.Try(ctx, added.ID))
	suite.Want(t, trial.OK && trial.Text == "Done.", "a real turn", trial)
}
