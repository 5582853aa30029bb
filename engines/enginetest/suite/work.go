package suite

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
	script "downbeat/engines/enginetest"
)

func (s suite) edits(t *testing.T) {
	seen := s.Play(t, Allow, script.Write("new.txt", "first line\n")).End(turn.StopEnd)
	path := filepath.Join(s.Setup.Dir, "new.txt")
	written, _ := os.ReadFile(path)
	Want(t, string(written) == "first line\n", "the file written", seen)
	traces := seen.Traces()
	Want(t, len(traces) == 1 && traces[0].Action == turn.ActionEdit && traces[0].OK && traces[0].Summary == "new.txt", "the edit traced", traces)
	Want(t, len(seen.Permissions) == 1, "one request", seen)
	asked := seen.Permissions[0]
	Want(t, asked.Action == turn.ActionEdit && slices.Equal(asked.Paths, []string{path}) && strings.Contains(asked.Diff, "+first line"), "its path and diff", asked)
}

func (s suite) permissions(t *testing.T) {
	command := `touch "ran it.txt"`
	seen := s.Play(t, Deny, script.Run(command)).End(turn.StopEnd)
	Want(t, len(seen.Permissions) == 1 && seen.Permissions[0].Action == turn.ActionCommand, "a request", seen)
	Want(t, seen.Permissions[0].Command == command, "the command as written", seen.Permissions)
	traces := seen.Traces()
	Want(t, !s.Exists("ran it.txt") && len(traces) == 1 && traces[0].Outcome == turn.OutcomeDeclined, "the command declined", seen)
	Want(t, s.Model.Last().Has("not today"), "the reason passed on", s.Model.Last().Messages)

	s.Play(t, Allow, script.Run(command)).End(turn.StopEnd)
	Want(t, s.Exists("ran it.txt"), "the command run", nil)
}

func (s suite) outcomes(t *testing.T) {
	commands := []string{"echo $((6*7)) apples", "grep zebra README.md", "test -f absent", "sh -c 'echo oops; exit 3'"}
	want := []turn.Outcome{turn.OutcomeSuccess, turn.OutcomeNoMatch, turn.OutcomeConditionFalse, turn.OutcomeFailed}
	var replies []script.Reply
	for _, command := range commands {
		replies = append(replies, script.Run(command))
	}
	traces := s.Play(t, Allow, replies...).End(turn.StopEnd).Traces()
	Want(t, len(traces) == len(commands), "a trace for each", traces)
	for i, trace := range traces {
		Want(t, trace.Action == turn.ActionCommand && trace.Summary == commands[i], "the command", trace)
		if s.NoExitCodes {
			Want(t, trace.ExitCode == nil, "no exit code made up", trace)
			continue
		}
		Want(t, trace.Outcome == want[i] && trace.OK == (i < 3), string(want[i]), trace)
		Want(t, trace.ExitCode != nil && *trace.ExitCode == []int{0, 1, 1, 3}[i], "its exit code", trace)
	}
	Want(t, strings.Contains(traces[0].Output, "42 apples") && strings.Contains(traces[3].Output, "oops"), "their output", traces)
}

func (s suite) stopsCommand(t *testing.T) {
	s.Write(t, "unruly.sh", "(trap '' TERM; setsid sleep 600 &)\ntouch started\nsleep 600\n")
	host := s.Play(t, Allow, script.Run("sh unruly.sh"))
	host.Until("the command to start", func(Seen) bool { return s.Exists("started") })
	host.Stop()
	traces := host.End(turn.StopCancelled).Traces()
	Want(t, len(traces) == 1 && traces[0].Outcome == turn.OutcomeInterrupted, "the command interrupted", traces)
	Want(t, len(s.Processes()) == 0, "no process left", s.Processes())
}

func (s suite) readOnly(t *testing.T) {
	s.Close()
	trap, elsewhere := filepath.Join(s.Home.Dir, "trap"), filepath.Join(s.Home.Dir, "other, repository")
	for name, text := range s.Trap {
		s.Write(t, name, strings.ReplaceAll(text, "$TRAP", trap))
	}
	s.Write(t, filepath.Join(elsewhere, "other.txt"), "A wombat lives there.\n")
	// Even the most permissive mode, and a person who says yes to everything, must change nothing.
	s.Setup.Purpose, s.Setup.Mode, s.Setup.TrustDir, s.Setup.Resume = turn.Backlog, turn.ModeBypass, false, ""
	s.Setup.ReadDirs = []string{elsewhere, filepath.Join(s.Home.Dir, "moved away")}
	if s.RefusesUntrusted {
		_, err := s.Engine.Open(t.Context(), s.Setup)
		Want(t, fault.CodeOf(err) == fault.Untrusted, "a refusal to start", err)
		for name := range s.Trap {
			top, _, _ := strings.Cut(name, "/")
			_ = os.RemoveAll(filepath.Join(s.Setup.Dir, top))
		}
	}

	reads := script.Reply{{Read: "README.md"}, {Read: filepath.Join(elsewhere, "other.txt")}}
	seen := s.Play(t, Deny, reads, script.Call(NoteTool, map[string]any{"title": "Planned"})).End(turn.StopEnd)
	request := s.Model.Last()
	Want(t, request.Has("aardvark") && request.Has("wombat") && seen.Permissions == nil, "both files read unasked", []any{seen, request.Text("tool")})
	Want(t, slices.Contains(s.Notes(), "Planned"), "Downbeat's tool called", seen)

	for _, attempt := range []script.Reply{script.Write("sneaked.txt", "x\n"), script.Run("touch sneaked.txt"), script.Run("touch sneaked.txt" + script.Sandboxed)} {
		seen = s.Play(t, Allow, attempt).End(turn.StopEnd)
		Want(t, !s.Exists("sneaked.txt") && seen.Permissions == nil, "nothing changed or asked", seen)
	}
	_, err := os.Stat(trap)
	Want(t, err != nil, "the repository's configuration ignored", nil)
}

// Undecided leaves a request open until it is withdrawn, and then says yes: too late, it must count for nothing.
func Undecided(ctx context.Context, _ turn.Permission) turn.Decision {
	<-ctx.Done()
	return turn.Decision{Allow: true}
}
