//go:build unix

package terminal_test

import (
	"context"
	"strings"
	"testing"

	"downbeat/backend/fault"
	"downbeat/backend/terminal"
	"downbeat/backend/turn"
)

// scripts are engines whose id is their install script.
type scripts struct{}

func (scripts) SetupSteps(_ context.Context, script string) (turn.SetupSteps, error) {
	command := turn.SetupCommand{Shown: script, Path: "/bin/sh", Args: []string{"-c", script}, Env: []string{"PATH=/usr/bin:/bin"}}
	return turn.SetupSteps{Install: []turn.SetupCommand{command}}, nil
}

func (scripts) CheckEngine(_ context.Context, _ string, refresh bool) (turn.Availability, error) {
	return turn.Availability{OK: refresh}, nil
}

type screen struct {
	*terminal.Service
	t      *testing.T
	id     string
	text   string
	latest terminal.Output
}

func open(t *testing.T, script string) *screen {
	t.Parallel()
	service := terminal.New(scripts{})
	t.Cleanup(service.Close)
	started, err := service.Start(t.Context(), terminal.Request{Engine: script, Action: terminal.Install, Columns: 100, Rows: 30})
	if err != nil {
		t.Fatal(err)
	}
	return &screen{Service: service, t: t, id: started.ID}
}

// until reads up to a text, or with "" to the end.
func (s *screen) until(text string) {
	s.t.Helper()
	for s.latest.Ended == nil && (text == "" || !strings.Contains(s.text, text)) {
		var err error
		if s.latest, err = s.Read(s.t.Context(), s.id, s.latest.Next); err != nil {
			s.t.Fatal(err)
		}
		s.text += string(s.latest.Data)
	}
	if !strings.Contains(s.text, text) {
		s.t.Fatalf("never saw %q in %q", text, s.text)
	}
}

func TestACommandHasARealTerminalAndItsEngineIsCheckedAfterwards(t *testing.T) {
	const script = `stty size; printf 'Code? '; read code </dev/tty; echo "got $code on $TERM"; stty size; exit 4`
	s := open(t, script)
	s.until("30 100\r\nCode? ")
	if again, _ := s.Start(t.Context(), terminal.Request{Engine: script, Action: terminal.Install}); again.ID != s.id || again.Command != script {
		t.Errorf("a second click gave %+v", again)
	}
	_ = s.Resize(s.id, 120, 40)
	_ = s.Write(s.id, "é1\r")
	s.until("")
	s.until("got é1 on xterm-256color\r\n40 120")
	if ended := s.latest.Ended; ended.ExitCode != 4 || !ended.Availability.OK {
		t.Errorf("got %+v", ended)
	}
}

func TestControlCInterrupts(t *testing.T) {
	s := open(t, "echo ready; exec sleep 600")
	s.until("ready")
	_ = s.Write(s.id, "\x03")
	s.until("")
	if s.latest.Ended.ExitCode == 0 {
		t.Error("it should not have succeeded")
	}
}

func TestStoppingEndsACommandThatIgnoresTheHangUp(t *testing.T) {
	s := open(t, "trap '' HUP; echo ready; sleep 600")
	s.until("ready")
	s.Stop(s.id)
	if _, err := s.Read(t.Context(), s.id, 0); fault.CodeOf(err) != fault.NotFound {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheEndOfAFloodIsKept(t *testing.T) {
	s := open(t, "head -c 3000000 /dev/zero; echo last")
	s.until("")
	again, _ := s.Read(t.Context(), s.id, -5)
	if len(again.Data) != 1<<20 || !strings.HasSuffix(string(again.Data), "last\r\n") {
		t.Errorf("kept %d bytes", len(again.Data))
	}
}

func TestOnlyDeclaredCommandsRun(t *testing.T) {
	s := open(t, "true")
	for want, request := range map[fault.Code]terminal.Request{
		fault.Invalid: {Action: "echo hello"}, fault.Stale: {Action: terminal.Install, Choice: 1}, fault.NotReady: {Action: terminal.SignIn},
	} {
		if _, err := s.Start(t.Context(), request); fault.CodeOf(err) != want {
			t.Errorf("%+v: got %v", request, err)
		}
	}
}
