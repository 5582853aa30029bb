package suite

import (
	"slices"
	"testing"

	"downbeat/backend/turn"
)

// Traits say where an agent differs in ways that its Info does not declare. Each names the fallback that is checked.
type Traits struct {
	// OtherModel is a model other than the default, as an option; ModelOnWire is how the provider sees it.
	OtherModel, ModelOnWire string
	// Sandboxed agents act inside the working directory without asking, and ask for anything beyond it.
	Sandboxed bool
	// NoExitCodes agents report only whether a command ran.
	NoExitCodes bool
	// LastRequestOnly agents count one request of a turn, which must be marked partial.
	LastRequestOnly bool
	// KnowsCost agents report a price; the others must leave it unknown.
	KnowsCost bool
	// SilentRetries agents recover without saying so.
	SilentRetries bool
	// KnowsLimitTime agents say when a usage limit lifts; the others must leave it unknown.
	KnowsLimitTime bool
	// Trap is configuration to check in that, if loaded, creates the file $TRAP.
	Trap map[string]string
}

type suite struct {
	*Rig
	Traits
	info turn.Info
}

// Run takes one thread through every case, keeping its session where it can, since some agents take seconds to start.
func Run(t *testing.T, rig *Rig, traits Traits) {
	s := suite{rig, traits, rig.Engine.Describe()}
	codes, process := slices.Contains(s.info.Purposes, turn.Code), !s.info.ReadsHistory
	if !codes {
		rig.Setup.Purpose = turn.General
	}
	for _, c := range []struct {
		name    string
		applies bool
		run     func(*testing.T)
	}{
		{"is ready and lists models without calling one", true, s.ready},
		{"streams text and gets the prompt byte for byte", true, s.streams},
		{"calls a Downbeat tool unasked and counts tokens", true, s.callsTool},
		{"takes attachments", true, s.attachments},
		{"edits a file", codes, s.edits},
		{"runs a command only when allowed", codes, s.permissions},
		{"tells outcomes apart", codes, s.outcomes},
		{"takes a steer or says that it cannot", true, s.steers},
		{"recovers from a failed request", true, s.retries},
		{"tells a usage limit from talk of one", true, s.limit},
		{"stops mid-reply and drops an unread steer", true, s.stopsText},
		{"stops a command and all that it started", codes, s.stopsCommand},
		{"resumes with new instructions, model and mode", true, s.resumes},
		{"reports a crash", process, s.crashes},
		{"reports a lost session", process, s.lost},
		{"only reads in a backlog turn, in an untrusted repository", slices.Contains(s.info.Purposes, turn.Backlog), s.readOnly},
		{"reports a refused key", true, s.refusedKey},
	} {
		if c.applies {
			t.Run(c.name, c.run)
		}
	}
}
