package suite

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"downbeat/backend/turn"
	script "downbeat/engines/enginetest"
)

const awkwardPrompt = "/tmp is \"full\" & it's 100% $HOME's `fault`\n\tsecond line: 日本語 \\n\nthird <b>line</b> @README.md"

func (s suite) ready(t *testing.T) {
	availability := s.Engine.Check(t.Context(), nil, false)
	Want(t, availability.OK, "it ready", availability)
	Want(t, s.info.ReadsHistory || availability.CLI.Version != "", "its version", availability)
	Want(t, slices.Contains(s.info.Modes, turn.ModeAsk), "the asking mode", s.info.Modes)
	picks, err := s.Engine.(turn.Picker).Picks(t.Context(), nil)
	Want(t, err == nil && len(picks) > 0 && len(picks[0].Choices) > 1, "a choice of models", []any{picks, err})
	Want(t, len(s.Model.Requests()) == 0, "no request", s.Model.Requests())
}

func (s suite) streams(t *testing.T) {
	s.Model.Script(script.On("second line", script.Reply{{Text: "Hello "}, {Hold: "hello"}, {Text: "thère 🌱"}}))
	host := s.Begin(t, turn.Input{Context: "The ticket is SHOP-7.", Text: awkwardPrompt}, Deny)
	host.Until("the first words", func(seen Seen) bool { return strings.HasPrefix(seen.Streaming, "Hello") })
	for _, line := range s.Processes() {
		for _, private := range []string{"second line", "Marigold", toolToken} {
			Want(t, !strings.Contains(line, private), "nothing private in a command line", line)
		}
	}
	s.Model.Release("hello")
	seen, request := host.End(turn.StopEnd), s.Model.Last()
	Want(t, seen.Text() == "Hello thère 🌱", "the reply", seen)
	Want(t, s.info.ReadsHistory || seen.SessionID != "", "a session id", seen)
	Want(t, strings.Contains(request.Text("user"), awkwardPrompt), "the prompt unchanged", request.Messages)
	Want(t, request.Has("SHOP-7") && request.Has("Marigold"), "the context and instructions", request.Messages)
	Want(t, !request.Has("aardvark"), "no file read because the prompt named it", request.Messages)
}

func (s suite) callsTool(t *testing.T) {
	call := append(script.Say("Adding it."), script.Call(NoteTool, map[string]any{"title": "Buy milk"})...)
	seen := s.Play(t, Deny, call, script.Say("Added.")).End(turn.StopEnd)
	Want(t, slices.Contains(s.Notes(), "Buy milk") && seen.Permissions == nil, "the note added unasked", seen)
	Want(t, strings.Contains(s.Model.Last().Text("tool"), "NOTE-1"), "the result given to the model", s.Model.Last().Messages)
	Want(t, len(seen.Blocks) == 3 && seen.Blocks[1].Trace != nil && seen.Text() == "Adding it.|Added.", "text, call, text", seen)
	trace := seen.Traces()[0]
	Want(t, trace.Name == NoteTool && trace.Action == turn.ActionApp && trace.OK, "Downbeat's own name for the tool", trace)

	tokens := turn.Tokens{Input: script.InputTokens, CacheRead: script.CacheReadTokens, Output: script.OutputTokens}
	if !s.LastRequestOnly {
		tokens = tokens.Plus(tokens)
	}
	Want(t, seen.Usage.Tokens == tokens && seen.Usage.Partial == s.LastRequestOnly, "this turn's tokens", seen.Usage)
	Want(t, (seen.Usage.CostUSD != nil && *seen.Usage.CostUSD > 0) == s.KnowsCost, "a cost only where known", seen.Usage)
}

func (s suite) attachments(t *testing.T) {
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8)))
	input := turn.Input{Text: "Look at these."}
	for mediaType, data := range map[string]string{"image/png": picture.String(), "text/plain": "a quokka"} {
		Want(t, slices.Contains(s.info.Takes, mediaType), mediaType+" declared", s.info.Takes)
		path := filepath.Join(t.TempDir(), "stored")
		s.Write(t, path, data)
		input.Attachments = append(input.Attachments, turn.Attachment{Media: turn.Media{Name: "file", Type: mediaType}, Path: path})
	}
	s.Begin(t, input, Deny).End(turn.StopEnd)
	request := s.Model.Last()
	hasImage := slices.ContainsFunc(request.Messages, func(m script.Message) bool { return m.Images == 1 })
	Want(t, hasImage && request.Has("a quokka"), "the image and the text", request.Messages)
}

func (s suite) steers(t *testing.T) {
	_, steerable := s.Session(t).(turn.Steerer)
	Want(t, steerable == s.info.Steerable, "steering as declared", steerable)
	if !steerable {
		return
	}
	for name, then := range map[string]script.Reply{
		"before a tool call": script.Call(NoteTool, map[string]any{"title": "Meanwhile"}),
		"in the last reply":  script.Say("on it."),
	} {
		steer := "Make it blue " + name
		s.Model.Script(script.On(steer, script.Say("Blue it is.")))
		host := s.Play(t, Deny, append(script.Reply{{Text: "Working "}, {Hold: name}}, then...), script.Reply{{Text: "Still "}, {Hold: name + " again"}})
		host.Until("the first words", func(seen Seen) bool { return seen.Streaming != "" })
		s.Steer(t, name, steer)
		s.Model.Release(name)
		s.Model.Release(name + " again")
		seen := host.End(turn.StopEnd)
		at := slices.IndexFunc(seen.Blocks, func(b turn.Block) bool { return b.SteerID == name })
		Want(t, len(seen.Steered) == 1 && at > 0, "the steer reported once, after the first words", seen)
		request := s.Model.Last()
		Want(t, strings.Count(request.System+dump(request.Messages[max(0, len(request.Messages)-6):]), steer) == 1, "the steer sent once", request.Messages)
	}
	err := s.session.(turn.Steerer).Steer(t.Context(), "late", turn.Input{Text: "Too late"})
	Want(t, err != nil, "a steer refused between turns", err)
}

func (s suite) retries(t *testing.T) {
	seen := s.Play(t, Deny, script.Reply{{Status: 503, RetryAfter: "0", Times: 1}, {Text: "Back again."}}).End(turn.StopEnd)
	Want(t, seen.Text() == "Back again.", "the reply alone", seen)
	at := slices.IndexFunc(seen.Blocks, func(b turn.Block) bool { return b.Kind == turn.KindRetry })
	if s.SilentRetries {
		Want(t, (at < 0) == (seen.Retries == nil), "a series only if a retry was seen", seen)
		return
	}
	Want(t, len(seen.Retries) == 1 && seen.Retries[0].Attempt == 1 && seen.Retries[0].Reason != "", "the retry as it happens", seen)
	Want(t, at == 0 && seen.Blocks[0].Retry.Recovered, "the series recovered, before the reply", seen)

	cut := s.Play(t, Deny, script.Reply{{Text: "Half "}, {Cut: true, Times: 1}, {Text: "and whole."}})
	if s.FailsOnCut {
		cut.End(turn.StopError)
		return
	}
	seen = cut.End(turn.StopEnd)
	Want(t, seen.Text() == "Half and whole.", "a cut reply shown once", seen)
}

func (s suite) limit(t *testing.T) {
	s.Play(t, Deny, script.Say("429: You've hit your usage limit. Rate limit reached.")).End(turn.StopEnd)

	liftsAt := time.Now().Add(time.Hour).Truncate(time.Second)
	seen := s.Play(t, Deny, script.Reply{{Limit: liftsAt.Unix()}}).End(turn.StopError)
	failure := seen.Failure()
	Want(t, failure.Limited && seen.Text() == "", "a limit and no reply", seen)
	if s.KnowsLimitTime {
		Want(t, failure.LiftsAt.Sub(liftsAt).Abs() < time.Minute, "the stated time", failure)
	} else {
		Want(t, failure.LiftsAt.IsZero(), "no time made up", failure)
	}
}

func (s suite) stopsText(t *testing.T) {
	host := s.Play(t, Deny, script.Reply{{Text: "Said so far"}, {Hold: "never"}})
	host.Until("the first words", func(seen Seen) bool { return seen.Streaming != "" })
	if s.info.Steerable {
		s.Steer(t, "unread", "Paint it mauve")
	}
	host.Stop()
	seen := host.End(turn.StopCancelled)
	Want(t, strings.HasPrefix(seen.Text(), "Said so far"), "what was said kept", seen)

	next := s.Play(t, Deny, script.Say("Carrying on.")).End(turn.StopEnd)
	Want(t, next.Text() == "Carrying on.", "a clean next turn", next)
	Want(t, seen.Steered != nil || !s.Model.Last().Has("mauve"), "an unreported steer never sent", s.Model.Last().Messages)
}

func (s suite) resumes(t *testing.T) {
	s.Close()
	s.Setup.Instructions, s.Setup.Options = "Always sign off as Juniper.", turn.Options{turn.OptionModel: s.OtherModel}
	accepts := slices.Contains(s.info.Modes, turn.ModeAcceptEdits)
	var replies []script.Reply
	if accepts {
		s.Setup.Mode = turn.ModeAcceptEdits
		replies = []script.Reply{script.Write("accepted.txt", "yes\n"), script.Run("touch refused.txt")}
	}
	before := len(s.Model.Requests())
	seen := s.Play(t, Deny, replies...).End(turn.StopEnd)
	request := s.Model.Last()
	Want(t, request.Has("second line") && request.Has("Hello thère"), "the earlier conversation", request.Messages)
	Want(t, request.Has("Juniper"), "the new instructions", request)
	Want(t, strings.Contains(request.Model, s.ModelOnWire), "the chosen model", request.Model)
	Want(t, !strings.Contains(seen.Text(), "Hello"), "no history replayed", seen)
	requests := int64(len(s.Model.Requests()) - before)
	Want(t, seen.Usage.Tokens.Output <= requests*script.OutputTokens, "only this turn's tokens", seen.Usage)
	if accepts {
		Want(t, s.Exists("accepted.txt") && !s.Exists("refused.txt") && len(seen.Permissions) == 1, "edits accepted, commands still asked", seen)
	}
}

func (s suite) crashes(t *testing.T) {
	host := s.Play(t, Deny, script.Reply{{Text: "Last words"}, {Hold: "never"}})
	host.Until("the first words", func(seen Seen) bool { return seen.Streaming != "" })
	for pid := range s.Processes() {
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill()
		}
	}
	seen := host.End(turn.StopError)
	Want(t, strings.Contains(seen.Failure().Message, "stopped unexpectedly") && seen.Text() == "Last words", "the cause, and the text kept", seen)
	Want(t, !s.session.Alive(), "the session dead", nil)
}

func (s suite) lost(t *testing.T) {
	setup := s.Setup
	// Keeping the id's shape makes it unknown rather than malformed.
	setup.Resume = setup.Resume[:len(setup.Resume)-8] + "00000000"
	_, err := s.Engine.Open(t.Context(), setup)
	Want(t, errors.Is(err, turn.ErrSessionLost), "the session reported lost", []any{err, dump(err)})
}

func (s suite) refusedKey(t *testing.T) {
	seen := s.Play(t, Deny, script.Reply{{Status: 401, Message: "Invalid API key"}}).End(turn.StopError)
	need := turn.NeedSignIn
	if s.info.UsesProfiles {
		need = turn.NeedModel
	}
	Want(t, seen.Failure().Need == need && !seen.Failure().Limited, "the need "+string(need), seen)
}
