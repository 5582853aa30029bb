package suite

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"downbeat/backend/turn"
)

// Traits say where an agent differs in ways that its Info does not declare. Each names the fallback that is checked.
type Traits struct {
	// OtherModel is a model other than the default, as an option; ModelOnWire is how the provider sees it.
	OtherModel, ModelOnWire string
	// NoExitCodes agents report only whether a command ran.
	NoExitCodes bool
	// LastRequestOnly agents count one request of a turn, which must be marked partial.
	LastRequestOnly bool
	// KnowsCost agents report a price; the others must leave it unknown.
	KnowsCost bool
	// SilentRetries agents may recover from a brief failure without saying so.
	SilentRetries bool
	// FailsOnCut agents do not retry a reply that was cut short, which must then fail the turn.
	FailsOnCut bool
	// RefusesUntrusted agents cannot ignore a repository's configuration, so they must not start in it.
	RefusesUntrusted bool
	// KnowsLimitTime agents say when a usage limit lifts; the others must leave it unknown.
	KnowsLimitTime bool
	// Trap is configuration to check in that, if loaded, creates the file $TRAP.
	Trap map[string]string
	// Config names the person's configuration files, from their home, which must be left as they were.
	Config []string
	// Extra cases run in the first session, after its first turn.
	Extra map[string]func(*testing.T)
}

type suite struct {
	*Rig
	Traits
	info turn.Info
}

func (s suite) config() (texts []string) {
	for _, name := range s.Config {
		text, _ := os.ReadFile(filepath.Join(s.Home.Dir, name))
		texts = append(texts, string(text))
	}
	return texts
}

// Run takes one thread through every case, keeping its session where it can, since some agents take seconds to start.
func Run(t *testing.T, rig *Rig, traits Traits) {
	s := suite{rig, traits, rig.Engine.Describe()}
	codes, process := slices.Contains(s.info.Purposes, turn.Code), !s.info.ReadsHistory
	if !codes {
		rig.Setup.Purpose = turn.General
	}
	config := s.config()
	for _, c := range []struct {
		name    string
		applies bool
		run     func(*testing.T)
	}{
		{"is ready and lists models without calling one", true, s.ready},
		{"streams text and gets the prompt byte for byte", true, s.streams},
		{"and", s.Extra != nil, func(t *testing.T) {
			for name, run := range s.Extra {
				t.Run(name, run)
			}
		}},
		{"calls a Downbeat tool unasked and counts tokens", true, s.callsTool},
		{"takes attachments", true, s.attachments},
		{"stops mid-reply and drops an unread steer", true, s.stopsText},
		{"edits a file", codes, s.edits},
		{"runs a command only when allowed", codes, s.permissions},
		{"tells outcomes apart", codes, s.outcomes},
		{"takes a steer or says that it cannot", true, s.steers},
		{"recovers from a failed request", true, s.retries},
		{"tells a usage limit from talk of one", true, s.limit},
		{"stops a command and all that it started", codes, s.stopsCommand},
		{"resumes with new instructions, model and mode", true, s.resumes},
		{"reports a crash", process, s.crashes},
		{"reports a lost session", process, s.lost},
		{"only reads in a backlog turn, in an untrusted repository", slices.Contains(s.info.Purposes, turn.Backlog), s.readOnly},
		{"reports a refused key", true, s.refusedKey},
		{"leaves the person's configuration as it was", s.Config != nil, func(t *testing.T) {
			s.Close()
			Want(t, slices.Equal(s.config(), config), "no change", s.config())
		}},
	} {
		if c.applies {
			t.Run(c.name, c.run)
		}
	}
}
