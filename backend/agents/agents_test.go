package agents

import (
	"slices"
	"testing"

	"downbeat/backend/fault"
	"downbeat/backend/store/storetest"
)

func TestAddingAndRemoving(t *testing.T) {
	s, ctx := New(storetest.New(t)), t.Context()
	added, err := s.Add(ctx, " My  Agent ", ` "/opt/my tools/agent" --acp 'a b' `)
	if err != nil || added.ID != "added-my-agent" || added.Program != "/opt/my tools/agent" || !slices.Equal(added.Args, []string{"--acp", "a b"}) {
		t.Fatalf("got %+v, %v", added, err)
	}
	for _, bad := range [][2]string{
		{"my agent", "a"}, {"!", "a"}, {"b", ""}, {"b", "a | b"}, {"b", "a 'b"}, {"b", "a $(b)"}, {"b", "a $KEY"}, {"b", "KEY=1 a"}, {"b", "./a"},
	} {
		if _, err := s.Add(ctx, bad[0], bad[1]); fault.CodeOf(err) != fault.Invalid {
			t.Errorf("%q: got %v", bad, err)
		}
	}
	err = s.Remove(ctx, added.ID)
	if left, _ := s.List(ctx); err != nil || len(left) != 0 {
		t.Errorf("got %v, %v", left, err)
	}
}

func TestPathsAsEachSystemWritesThem(t *testing.T) {
	if got, _ := split(`"C:\Program Files\a.exe" D:\x`, "windows"); !slices.Equal(got, []string{`C:\Program Files\a.exe`, `D:\x`}) {
		t.Errorf("got %q", got)
	}
	if got, _ := split(`~/my\ agent *`, "linux"); !slices.Equal(got, []string{"~/my agent", "*"}) {
		t.Errorf("got %q", got)
	}
}
