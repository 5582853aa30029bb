package model_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"downbeat/backend/turn"
	"downbeat/engines"
	script "downbeat/engines/enginetest"
	"downbeat/engines/enginetest/suite"
)

type fixedProfiles []turn.Profile

func (p fixedProfiles) List(context.Context) ([]turn.Profile, error) { return p, nil }
func (fixedProfiles) Key(_ context.Context, profile turn.Profile) (string, error) {
	return "sk-key-of-" + profile.Name, nil
}

type fixture struct {
	*suite.Rig
	profiles fixedProfiles
	hooks    []turn.ModelHook
}

func onBothWires(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	for _, provider := range []string{"anthropic", "compatible"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			f := &fixture{}
			f.Rig = suite.NewWith(t, "model", func(rig *suite.Rig, deps *engines.Deps) {
				f.profiles = fixedProfiles{
					{Name: "Main", Provider: provider, BaseURL: rig.Model.URL, Model: "first", Conversation: true},
					{Name: "Spare", Provider: provider, BaseURL: rig.Model.URL + "/v1", Model: "second", Worker: true},
				}
				deps.Profiles, deps.ModelHooks = f.profiles, func() []turn.ModelHook { return f.hooks }
			})
			test(t, f)
		})
	}
}

func note(title string) script.Reply {
	return script.Call(suite.NoteTool, map[string]any{"title": title})
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestSuite(t *testing.T) {
	onBothWires(t, func(t *testing.T, f *fixture) {
		suite.Run(t, f.Rig, suite.Traits{OtherModel: "Spare", ModelOnWire: "second", KnowsLimitTime: true})
	})
}

func TestParallelMalformedAndUnknownCallsAreEachAnswered(t *testing.T) {
	onBothWires(t, func(t *testing.T, f *fixture) {
		calls := slices.Concat(note("One"), script.Reply{{Tool: suite.NoteTool, RawArgs: `{"title": "Tw`}, {Native: "teleport"}}, note("Three"))
		seen := f.Play(t, suite.Deny, calls).End(turn.StopEnd)
		results := f.Model.Last().Text("tool")
		suite.Want(t, slices.Equal(f.Notes(), []string{"One", "Three"}) && len(seen.Traces()) == 4, "the good calls run in order", seen)
		suite.Want(t, strings.Contains(results, "not a JSON object") && strings.Contains(results, "no tool called teleport"), "the bad ones explained", results)
	})
}

func TestEachMistakeInAProfileHasItsOwnMessage(t *testing.T) {
	onBothWires(t, func(t *testing.T, f *fixture) {
		check := func(want string, need turn.Need, replies ...script.Reply) {
			t.Helper()
			failure := f.Play(t, suite.Deny, replies...).End(turn.StopError).Failure()
			suite.Want(t, strings.Contains(failure.Message, want) && failure.Need == need, want, failure)
			suite.Want(t, !strings.Contains(failure.Message+failure.Details, "sk-key"), "the key removed", failure)
		}
		check("refused the key", turn.NeedModel, script.Reply{{Status: 401, Message: "Incorrect API key provided: sk-key-of-Main"}})
		check(`has no model "first"`, turn.NeedModel, script.Reply{{Status: 404, Message: "model: first"}})
		check("temperature is odd", "", script.Reply{{Status: 400, Message: "temperature is odd"}})
		check("could not answer: 500", "", script.Reply{{Status: 500, RetryAfter: "0"}})

		sent := len(f.Model.Requests())
		for _, address := range []string{
			f.Model.URL + "/wrong",
			serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<html>Welcome</html>") }),
			serve(t, func(w http.ResponseWriter, r *http.Request) {
				http.Redirect(w, r, f.Model.URL+r.URL.Path, http.StatusTemporaryRedirect)
			}),
		} {
			f.profiles[0].BaseURL = address
			check("does not answer like a model API", turn.NeedModel)
		}
		suite.Want(t, len(f.Model.Requests()) == sent, "no redirect followed", nil)

		gone := httptest.NewServer(nil)
		gone.Close()
		f.profiles[0].BaseURL = gone.URL
		check("Could not reach", turn.NeedService)
		suite.Want(t, f.Engine.Check(t.Context(), nil, false).Need == turn.NeedService, "a stopped local server noticed", nil)
		f.profiles[0].Conversation = false
		check("No model is chosen", turn.NeedModel)
	})
}

func TestRetryAfterIsObeyedAndALongOneIsALimit(t *testing.T) {
	onBothWires(t, func(t *testing.T, f *fixture) {
		seen := f.Play(t, suite.Deny, script.Reply{{Status: 429, RetryAfter: "0.05", Times: 2}, {Text: "Yes"}}).End(turn.StopEnd)
		suite.Want(t, len(seen.Retries) == 2 && seen.Retries[1].DelayMS <= 50, "two waits of the stated length", seen.Retries)
		seen = f.Play(t, suite.Deny, script.Reply{{Status: 429, RetryAfter: "Fri, 01 Jan 2100 00:00:00 GMT"}}).End(turn.StopError)
		suite.Want(t, seen.Retries == nil && seen.Failure().Limited && seen.Failure().LiftsAt.Year() == 2100, "a limit at once", seen)
	})
}

func TestAStreamThatEndsEarlyOrCarriesAnErrorIsRetried(t *testing.T) {
	onBothWires(t, func(t *testing.T, f *fixture) {
		bodies := make(chan string, 2)
		bodies <- ""
		bodies <- "event: error\ndata: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\",\"message\":\"Overloaded\"}}\n\n"
		close(bodies)
		f.profiles[0].BaseURL = serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			body, more := <-bodies
			if !more {
				w.WriteHeader(http.StatusBadRequest)
			}
			_, _ = fmt.Fprint(w, body)
		})
		seen := f.Play(t, suite.Deny).End(turn.StopError)
		suite.Want(t, len(seen.Retries) == 2 && seen.Retries[1].Reason == "Overloaded" && !seen.Blocks[0].Retry.Recovered, "both retried", seen)
	})
}

func TestAnOverflowDropsTheOldestAndTriesAgain(t *testing.T) {
	onBothWires(t, func(t *testing.T, f *fixture) {
		f.Play(t, suite.Deny, note("Old"), script.Say("oldest "+strings.Repeat("x", 5000))).End(turn.StopEnd)
		f.Play(t, suite.Deny, script.Say("recent")).End(turn.StopEnd)
		suite.Want(t, f.Model.Last().Has("NOTE-1"), "earlier tool results remembered", f.Model.Last().Messages)
		f.Play(t, suite.Deny, script.Reply{{Status: 400, Message: "prompt is too long: 9 tokens > 8 maximum", Times: 1}, {Text: "Fits"}}).End(turn.StopEnd)
		request := f.Model.Last()
		suite.Want(t, request.Has("recent") && !request.Has("oldest") && request.Messages[0].Role == "user", "whole exchanges dropped", request.Messages)

		overflow := script.Reply{{Status: 400, Code: "context_length_exceeded", Message: "Your input exceeds the context window"}}
		failure := f.Play(t, suite.Deny, overflow).End(turn.StopError).Failure()
		suite.Want(t, strings.Contains(failure.Message, "too long") && failure.Refusal == "context-window-exceeded", "the cause once nothing is left to drop", failure)
	})
}

func TestBudgetsEndATurn(t *testing.T) {
	onBothWires(t, func(t *testing.T, f *fixture) {
		for _, options := range []turn.Options{{"max-steps": "2"}, {"max-tokens": "100"}} {
			f.Close()
			f.Setup.Options = options
			seen := f.Play(t, suite.Deny, note("1"), note("2"), note("3")).End(turn.StopBudget)
			suite.Want(t, len(seen.Traces()) == 2 && strings.Contains(seen.Blocks[2].Text, "limit for one turn"), "two steps and a note", seen)
		}
	})
}

func TestHooks(t *testing.T) {
	onBothWires(t, func(t *testing.T, f *fixture) {
		f.hooks = []turn.ModelHook{{
			Around: func(ctx context.Context, request turn.ModelRequest, next turn.ModelSender) (turn.ModelReply, error) {
				request.System += fmt.Sprintf(" Step %d on %s.", request.Step, request.Profile.Name)
				return next(ctx, request)
			},
			Ending: func(context.Context, turn.ModelRequest, turn.ModelReply) string { panic("a broken plugin") },
		}, {
			Failed: func(_ context.Context, request turn.ModelRequest, _ error) *turn.ModelRequest {
				request.Profile = f.profiles[1]
				return &request
			},
			Ending: func(context.Context, turn.ModelRequest, turn.ModelReply) string { return "Go on" },
		}, {
			Ending: func(context.Context, turn.ModelRequest, turn.ModelReply) string { return "Too late" },
		}}
		f.Play(t, suite.Deny, script.Reply{{Status: 400, Times: 1}, {Text: "Spare here"}}).End(turn.StopEnd)
		requests, last := f.Model.Requests(), f.Model.Last()
		suite.Want(t, strings.HasSuffix(strings.TrimSpace(last.System), "Marigold. Step 4 on Spare."), "a change for one request alone", last.System)
		suite.Want(t, requests[0].Key == "sk-key-of-Main" && last.Key == "sk-key-of-Spare", "each profile's own key", requests)
		suite.Want(t, strings.Count(last.Text("user"), "Go on") == 3 && !last.Has("Too late"), "the earliest reply, three times", last.Messages)

		f.Play(t, suite.Deny, script.Reply{{Status: 400}}).End(turn.StopError)
	})
}

func TestCodeIsReadOnlyInsideTheRepositories(t *testing.T) {
	onBothWires(t, func(t *testing.T, f *fixture) {
		outside := filepath.Join(f.Home.Dir, "private")
		f.Write(t, outside, "hunter2")
		f.Write(t, ".env", "aardvark=hunter2")
		f.Write(t, "node_modules/a.js", "aardvark hunter2")
		if err := os.Symlink(outside, filepath.Join(f.Setup.Dir, "link")); err != nil {
			t.Fatal(err)
		}
		f.Play(t, suite.Deny, script.Reply{
			{Read: outside}, {Read: "../home/private"}, {Read: "link"}, {Read: ".env"},
			{Native: "search_code", Args: map[string]any{"pattern": "AARD|hunter"}}, {Native: "list_code"},
		}).End(turn.StopEnd)
		results := f.Model.Last().Text("tool")
		suite.Want(t, !strings.Contains(results, "hunter2"), "nothing private", results)
		suite.Want(t, strings.Contains(results, "README.md:1: An aardvark") && strings.Contains(results, "node_modules/\n"), "the match and the list", results)
	})
}

func TestTheWorkerAnswersWithItsOwnKeyAndACachedPrompt(t *testing.T) {
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Api-Key: from-the-environment")
	model, _ := script.Start(t)
	model.Script(script.Rule{NoTools: true, Replies: []script.Reply{script.Say("A title")}})
	set := engines.New(engines.Deps{Profiles: fixedProfiles{{Name: "W", Provider: "anthropic", BaseURL: model.URL, Model: "m", Worker: true}}})
	got, err := set.Complete(t.Context(), "Name it.", "Some text")
	request := model.Requests()[0]
	suite.Want(t, err == nil && got == "A title" && request.Key == "sk-key-of-W", "the title", []any{got, err, request})
	suite.Want(t, strings.Count(string(request.Body), `"cache_control"`) == 2, "two cache marks", string(request.Body))
}
