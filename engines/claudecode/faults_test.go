package claudecode_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"downbeat/backend/turn"
	"downbeat/engines"
	script "downbeat/engines/enginetest"
	"downbeat/engines/enginetest/suite"
)

// impostor installs a script as Claude Code, for faults that the real one will not show on demand.
func impostor(t *testing.T, body string) *suite.Rig {
	t.Helper()
	t.Parallel()
	return suite.NewWith(t, "claude-code", func(rig *suite.Rig, _ *engines.Deps) {
		rig.Write(t, filepath.Join(rig.Home.Bin, "claude"), "#!/bin/sh\n"+body)
	})
}

const (
	version = "[ \"$1\" = --version ] && echo 9.0.0 && exit\n"
	// takesMessage answers the handshake and starts on the first message.
	takesMessage = version + `read line
echo '{"type":"control_response","response":{"subtype":"success","request_id":"downbeat-1","response":{}}}'
read -r line; id=${line##*'"uuid":"'}
echo '{"type":"command_lifecycle","state":"started","command_uuid":"'${id%%'"'*}'"}'
delta='{"type":"stream_event","event":{"type":"content_block_delta","delta":{"type":"text_delta","text":"x"}}}'
`
)

func TestGarbageUnknownFramesAndAFloodAreSurvived(t *testing.T) {
	rig := impostor(t, takesMessage+`
echo 'npm warn: this is not JSON'; echo '[1]'; echo null; echo '{"type":"from_the_future","message":7}'
echo '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"unknown"}]}}'
head -c 5000000 /dev/zero >&2
yes "$delta" | head -n 20000
echo '{"type":"result","is_error":false}'; read line`)
	seen := rig.Play(t, suite.Deny).End(turn.StopEnd)
	suite.Want(t, len(seen.Text()) == 20000, "every delta", len(seen.Text()))
}

func TestAnAgentThatFloodsAndIgnoresAStopIsEnded(t *testing.T) {
	rig := impostor(t, takesMessage+`while :; do echo "$delta"; sleep 0.01; done`)
	host := rig.Play(t, suite.Deny)
	host.Until("output", func(seen suite.Seen) bool { return seen.Deltas > 0 })
	host.Stop()
	host.End(turn.StopCancelled)
	suite.Want(t, len(rig.Processes()) == 0, "no process left", rig.Processes())
}

func TestAnAgentThatDiesIsQuoted(t *testing.T) {
	rig := impostor(t, takesMessage+`echo 'Error: out of cheese' >&2; exit 3`)
	failure := rig.Play(t, suite.Deny).End(turn.StopError).Failure()
	suite.Want(t, strings.Contains(failure.Message, "exit code 3: Error: out of cheese"), "its last words", failure)
}

func TestAVersionWithoutOurFlagsIsCalledTooOld(t *testing.T) {
	rig := impostor(t, version+`echo "error: unknown option '--await-initialize'" >&2; exit 1`)
	_, err := rig.Engine.Open(t.Context(), rig.Setup)
	failure, _ := errors.AsType[*turn.Failure](err)
	suite.Want(t, failure != nil && failure.Need == turn.NeedRepair && strings.Contains(failure.Message, "too old"), "a repair", err)
}

func TestASlowProgramHoldsUpNobody(t *testing.T) {
	rig := impostor(t, `touch "$HOME/probed"; sleep 600`)
	probed := func() bool { _, err := os.Stat(filepath.Join(rig.Home.Dir, "probed")); return err == nil }
	suite.Want(t, rig.Engine.Describe().Title == "Claude Code" && !probed(), "no process until a check", nil)

	ctx, leave := context.WithCancel(t.Context())
	answered := make(chan turn.Availability)
	go func() { answered <- rig.Engine.Check(ctx, nil, false) }()
	suite.Eventually(t, "the probe", probed)
	leave()
	got := <-answered
	suite.Want(t, !got.OK && strings.Contains(got.Reason, "not answered yet"), "the caller let go", got)
}

func TestFromMissingToReadyOnABarePath(t *testing.T) {
	t.Parallel()
	rig := suite.NewWith(t, "claude-code", func(_ *suite.Rig, deps *engines.Deps) {
		deps.Env = append(deps.Env, "PATH=/usr/bin:/bin", "SHELL=zsh")
	})
	got := rig.Engine.Check(t.Context(), nil, false)
	suite.Want(t, got.Need == turn.NeedInstall && got.CLI.State == "missing", "it missing", got)

	program, _ := script.Program("claude-code")
	rig.Write(t, filepath.Join(rig.Home.Dir, "tools/claude"), "#!/usr/bin/env launcher\n")
	rig.Write(t, filepath.Join(rig.Home.Dir, "tools/launcher"), "#!/bin/sh\nshift; exec '"+program+"' \"$@\"\n")
	rig.Write(t, filepath.Join(rig.Home.Dir, ".zshrc"), "path=(~/tools $path)\n")
	got = rig.Engine.Check(t.Context(), nil, true)
	suite.Want(t, got.OK && got.CLI.Source == "login-shell", "it found through the shell", got)
	rig.Play(t, suite.Deny).End(turn.StopEnd)
}
