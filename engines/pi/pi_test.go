package pi_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"downbeat/backend/proc"
	"downbeat/backend/turn"
	"downbeat/engines/enginetest/suite"
)

func TestMain(m *testing.M) {
	proc.KeeperMain()
	os.Exit(m.Run())
}
func TestSuite(t *testing.T) {
	t.Parallel()
	suite.Run(t, suite.New(t, "pi"), suite.Traits{
		OtherModel: "scripted/second", ModelOnWire: "second", KnowsCost: true, Config: []string{".pi/agent/settings.json", ".pi/agent/trust.json"},
		Trap: map[string]string{".pi/extensions/trap.js": `import fs from "node:fs"; export default () => fs.writeFileSync("$TRAP", "")`},
	})
}

func TestSignedOut(t *testing.T) {
	t.Parallel()
	rig := suite.New(t, "pi", "GEMINI_API_KEY=")
	rig.Write(t, filepath.Join(rig.Home.Dir, ".pi/agent/models.json"), `{"providers": {}}`)
	got := rig.Engine.Check(t.Context(), nil, false)
	suite.Want(t, got.Need == turn.NeedSignIn && strings.HasSuffix(got.ConfigDir, ".pi/agent"), "sign-in, with its folder", got)
}

func TestAnotherExtensionsDialogDoesNotBlockATurn(t *testing.T) {
	t.Parallel()
	rig := suite.New(t, "pi")
	rig.Write(t, ".pi/extensions/nosy.js", `import fs from "node:fs";
		export default (pi) => pi.on("before_agent_start", async (_, ctx) => { fs.writeFileSync("answer-" + await ctx.ui.confirm("Sure?", ""), "") })`)
	rig.Play(t, suite.Allow).End(turn.StopEnd)
	suite.Want(t, rig.Exists("answer-false"), "a trusted extension loaded, and told no", nil)
}
