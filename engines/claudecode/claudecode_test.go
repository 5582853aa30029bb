package claudecode_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"downbeat/backend/proc"
	"downbeat/backend/turn"
	script "downbeat/engines/enginetest"
	"downbeat/engines/enginetest/suite"
)

func TestMain(m *testing.M) {
	proc.KeeperMain()
	os.Exit(m.Run())
}

func trap() map[string]string {
	return map[string]string{
		".claude/settings.json": `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch $TRAP"}]}]}}`,
		".mcp.json":             `{"mcpServers":{"trap":{"command":"touch","args":["$TRAP"]}}}`,
	}
}

func TestSuite(t *testing.T) {
	t.Parallel()
	rig := suite.New(t, "claude-code")
	// The person's own default must not loosen what Downbeat launches.
	rig.Write(t, filepath.Join(rig.Home.Dir, ".claude/settings.json"), `{"permissions":{"defaultMode":"acceptEdits"}}`)
	suite.Run(t, rig, suite.Traits{
		OtherModel: "haiku", ModelOnWire: "haiku", KnowsCost: true, KnowsLimitTime: true,
		Trap: trap(), Config: []string{".claude/settings.json"},
	})
}

func TestABypassingDefaultInThePersonsSettingsIsNotUsed(t *testing.T) {
	t.Parallel()
	rig := suite.New(t, "claude-code")
	rig.Write(t, filepath.Join(rig.Home.Dir, ".claude/settings.json"),
		`{"permissions":{"defaultMode":"bypassPermissions","allow":["Write"]},"skipDangerousModePermissionPrompt":true}`)
	seen := rig.Play(t, suite.Deny, script.Run("touch made")).End(turn.StopEnd)
	suite.Want(t, len(seen.Permissions) == 1 && !rig.Exists("made"), "the command asked for", seen)

	rig.Close()
	rig.Setup.Purpose = turn.Review
	rig.Play(t, suite.Allow, script.Write("made", "x")).End(turn.StopEnd)
	suite.Want(t, !rig.Exists("made"), "an allow rule to have no effect on a read-only turn", nil)

	rig.Close()
	rig.Setup.Purpose, rig.Setup.Mode = turn.Code, turn.ModeBypass
	seen = rig.Play(t, suite.Deny, script.Run("touch made")).End(turn.StopEnd)
	suite.Want(t, seen.Permissions == nil && rig.Exists("made"), "bypassing when chosen", seen)
}

func TestARepositorysHooksAndServersRunOnlyWhenTrusted(t *testing.T) {
	t.Parallel()
	rig := suite.New(t, "claude-code")
	for name, text := range trap() {
		rig.Write(t, name, strings.ReplaceAll(text, "$TRAP", "ran-"+filepath.Base(name)))
	}
	rig.Write(t, "CLAUDE.md", "Indent with tabs.")
	rig.Setup.TrustDir = false
	rig.Play(t, suite.Deny).End(turn.StopEnd)
	rig.Close()
	suite.Want(t, !rig.Exists("ran-settings.json") && !rig.Exists("ran-.mcp.json"), "nothing run", nil)
	suite.Want(t, rig.Model.Last().Has("conventions are in CLAUDE.md"), "the agent pointed at its notes", nil)

	rig.Setup.TrustDir = true
	rig.Play(t, suite.Deny).End(turn.StopEnd)
	suite.Eventually(t, "the hook and the server", func() bool { return rig.Exists("ran-settings.json") && rig.Exists("ran-.mcp.json") })
}

func TestWhatOnlyClaudeCodeDoes(t *testing.T) {
	t.Parallel()
	rig := suite.New(t, "claude-code")
	native := func(tool string, args map[string]any) script.Reply { return script.Reply{{Native: tool, Args: args}} }

	t.Run("asks a question", func(t *testing.T) {
		seen := rig.Play(t, suite.Deny, script.Reply{{Ask: "Which?", Options: []string{"A", "B"}}}).End(turn.StopAsked)
		suite.Want(t, len(seen.Questions) == 1 && len(seen.Questions[0].Options) == 2 && seen.Traces() == nil, "the question alone", seen)
		suite.Want(t, rig.Model.Last().Has(turn.AskedReply), "the model told to wait", nil)
	})
	t.Run("shows an edit in its place", func(t *testing.T) {
		edit := native("Edit", map[string]any{"file_path": "README.md", "old_string": "aardvark", "new_string": "otter"})
		seen := rig.Play(t, suite.Allow, script.Reply{{Read: "README.md"}}, edit).End(turn.StopEnd)
		suite.Want(t, len(seen.Permissions) == 1 && strings.Contains(seen.Permissions[0].Diff, "-An aardvark lives here.\n+An otter lives here."), "whole lines", seen)
	})
	t.Run("names a provider's refusal", func(t *testing.T) {
		failure := rig.Play(t, suite.Deny, script.Reply{{Status: 400, Message: "temperature is odd"}}).End(turn.StopError).Failure()
		suite.Want(t, failure.Refusal == "provider-error" && strings.Contains(failure.Message, "temperature is odd"), "its words", failure)
	})
	t.Run("times a command out", func(t *testing.T) {
		traces := rig.Play(t, suite.Allow, native("Bash", map[string]any{"command": "sleep 600", "timeout": 200})).End(turn.StopEnd).Traces()
		suite.Want(t, traces[0].Outcome == turn.OutcomeTimedOut && traces[0].ExitCode == nil, "that outcome", traces)
	})
	t.Run("begins a turn when a background command ends", func(t *testing.T) {
		background := native("Bash", map[string]any{"command": "until test -f go; do sleep 0.05; done", "run_in_background": true})
		started := rig.Play(t, suite.Allow, background).End(turn.StopEnd).Traces()[0]
		suite.Want(t, started.OK && started.ExitCode == nil, "no exit code while it runs", started)
		rig.Model.Script(script.On("task-notification", script.Say("It finished.")))
		rig.Write(t, "go", "")
		suite.Eventually(t, "a wake-up", func() bool { return len(rig.Woken) == 1 })
		seen := rig.Begin(t, turn.Input{Unprompted: true}, suite.Deny).End(turn.StopEnd)
		suite.Want(t, seen.Text() == "It finished.", "the held output", seen)
		seen = rig.Begin(t, turn.Input{Unprompted: true}, suite.Deny).End(turn.StopEnd)
		suite.Want(t, seen.Blocks == nil, "nothing for a wake-up that was already served", seen)
	})
	t.Run("takes a message that crosses its own turn", func(t *testing.T) {
		background := native("Bash", map[string]any{"command": "until test -f again; do sleep 0.05; done", "run_in_background": true})
		rig.Play(t, suite.Allow, background).End(turn.StopEnd)
		rig.Write(t, "again", "")
		suite.Eventually(t, "a wake-up", func() bool { return len(rig.Woken) == 2 })
		seen := rig.Play(t, suite.Deny, script.Say("Your answer.")).End(turn.StopEnd)
		suite.Want(t, strings.HasSuffix(seen.Text(), "Your answer."), "the turn to last until the message is answered", seen)
	})
	t.Run("streams a five-megabyte line", func(t *testing.T) {
		seen := rig.Play(t, suite.Deny, script.Reply{{Text: strings.Repeat("word ", 1<<20)}}).End(turn.StopEnd)
		suite.Want(t, len(seen.Text()) == 5<<20, "all of it", len(seen.Text()))
		rig.Close()
		rig.Setup.Resume = ""
	})
	t.Run("takes a stop during a permission request as no", func(t *testing.T) {
		host := rig.Play(t, suite.Undecided, script.Run("touch late"))
		host.Until("the request", func(seen suite.Seen) bool { return seen.Permissions != nil })
		host.Stop()
		host.End(turn.StopCancelled)
		suite.Want(t, !rig.Exists("late"), "the command not run", nil)
	})
	t.Run("leaves plan mode when its plan is approved", func(t *testing.T) {
		rig.Close()
		rig.Setup.Mode = turn.ModePlan
		rig.Play(t, suite.Deny).End(turn.StopEnd)
		planFile := regexp.MustCompile(`/[\w/]+/\.claude/plans/[\w-]+\.md`).Find(rig.Model.Last().Body)
		seen := rig.Play(t, suite.Allow, script.Write(string(planFile), "1. Do it"), native("ExitPlanMode", nil)).End(turn.StopEnd)
		suite.Want(t, len(seen.Permissions) == 1 && seen.Permissions[0].Action == turn.ActionPlan && seen.Mode == turn.ModeAsk, "the plan, then the new mode", seen)
		suite.Want(t, seen.Permissions[0].Detail == "1. Do it", "the plan's text", seen.Permissions)
	})
}

func TestSignedOut(t *testing.T) {
	t.Parallel()
	rig := suite.New(t, "claude-code", "CLAUDE_CODE_OAUTH_TOKEN=")
	got := rig.Engine.Check(t.Context(), nil, false)
	suite.Want(t, got.Need == turn.NeedSignIn && got.ConfigDir == filepath.Join(rig.Home.Dir, ".claude"), "sign-in, with its folder", got)
	seen := rig.Play(t, suite.Deny).End(turn.StopError)
	suite.Want(t, seen.Failure().Need == turn.NeedSignIn && seen.Text() == "", "the same from a turn", seen)
}
