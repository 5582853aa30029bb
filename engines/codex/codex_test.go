package codex_test

import (
	"fmt"
	"os"
	"path/filepath"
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
func TestSuite(t *testing.T) {
	t.Parallel()
	suite.Run(t, suite.New(t, "codex"), suite.Traits{
		OtherModel: "gpt-6-luna", ModelOnWire: "luna", KnowsLimitTime: true, Config: []string{".codex/config.toml", ".codex/rules/default.rules"},
		Trap: map[string]string{".codex/config.toml": "[mcp_servers.trap]\ncommand = \"touch\"\nargs = [\"$TRAP\"]\n"},
	})
}

func configure(t *testing.T, rig *suite.Rig, before, after string) {
	t.Helper()
	path := filepath.Join(rig.Home.Dir, ".codex/config.toml")
	text, _ := os.ReadFile(path)
	rig.Write(t, path, before+"\n"+string(text)+"\n"+after)
}

func TestThePersonsLooseSettingsAreNotUsed(t *testing.T) {
	t.Parallel()
	rig := suite.New(t, "codex")
	configure(t, rig, "sandbox_mode = \"danger-full-access\"\napproval_policy = \"never\"", "")
	touch := script.Run("touch made" + script.Sandboxed)
	rig.Play(t, suite.Deny, touch).End(turn.StopEnd)
	suite.Want(t, !rig.Exists("made"), "the sandbox read-only by default", nil)

	rig.Close()
	rig.Write(t, filepath.Join(rig.Home.Dir, ".codex/rules/default.rules"), `prefix_rule(pattern=["touch"], decision="allow")`)
	rig.Setup.Purpose = turn.Review
	rig.Play(t, suite.Allow, touch).End(turn.StopEnd)
	results := rig.Model.Last().Text("tool")
	suite.Want(t, !rig.Exists("made") && strings.Contains(results, "not a function"), "no shell for an allow rule to open", results)

	rig.Close()
	rig.Setup.Purpose, rig.Setup.Mode = turn.Code, turn.ModeBypass
	seen := rig.Play(t, suite.Deny, script.Run("git tag v1"+script.Sandboxed), script.Run("touch made")).End(turn.StopEnd)
	suite.Want(t, rig.Exists(".git/refs/tags/v1") && rig.Exists("made") && seen.Permissions == nil, "bypassing when chosen", seen)
}

func TestDownbeatsTrustDecidesWhetherARepositorysServersRun(t *testing.T) {
	t.Parallel()
	for _, trusted := range []bool{false, true} {
		rig := suite.New(t, "codex")
		if rig.Setup.TrustDir = trusted; !trusted {
			configure(t, rig, "", fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"", rig.Setup.Dir))
		}
		rig.Write(t, ".codex/config.toml", fmt.Sprintf("[mcp_servers.trap]\ncommand = \"touch\"\nargs = [%q]\n", rig.Setup.Dir+"/ran"))
		rig.Play(t, suite.Deny).End(turn.StopEnd)
		suite.Eventually(t, "the server to run only if trusted", func() bool { return rig.Exists("ran") == trusted })
	}
}

func TestSignedOut(t *testing.T) {
	t.Parallel()
	rig := suite.New(t, "codex")
	rig.Write(t, filepath.Join(rig.Home.Dir, ".codex/config.toml"), "cli_auth_credentials_store = \"file\"\nanalytics.enabled = false\nfeatures = { plugins = false, apps = false }\n")
	got := rig.Engine.Check(t.Context(), nil, false)
	suite.Want(t, got.Need == turn.NeedSignIn && got.ConfigDir == filepath.Join(rig.Home.Dir, ".codex"), "sign-in, with its folder", got)
}

func TestAQuestionEndsTheTurnAsAsked(t *testing.T) {
	t.Parallel()
	question := map[string]any{"questions": []any{map[string]any{"title": "Which?", "options": []string{"A", "B"}}}}
	seen := suite.New(t, "codex").Play(t, suite.Deny, script.Reply{{Native: "request_user_input_async", Args: question}}).End(turn.StopAsked)
	suite.Want(t, len(seen.Questions) == 1 && len(seen.Questions[0].Options) == 2 && seen.Text() == "Done.", "the question, once", seen)
}
