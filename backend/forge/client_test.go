package forge

import (
	"os"
	"strings"
	"testing"

	"downbeat/backend/proc"
)

func TestMain(m *testing.M) {
	proc.KeeperMain()
	os.Exit(m.Run())
}

func TestAMissingProgramSaysSo(t *testing.T) {
	c := client{supervisor: proc.NewSupervisor(""), program: GitHub, env: []string{"PATH=" + t.TempDir()}}
	if _, err := (github{c}).latest(t.Context(), "b"); err == nil || !strings.Contains(err.Error(), "gh is not installed") {
		t.Errorf("got %v", err)
	}
}

func TestRemotesAsPeopleWriteThem(t *testing.T) {
	for remote, want := range map[string]string{
		"https://me:secret@github.com/a/b.git": "github.com a/b", "git@gitlab.com:a/b/c.git": "gitlab.com a/b/c",
		"ssh://git@ssh.github.com:443/a/b/": "github.com a/b", "/srv/git/b.git": "", "file:///srv/a/b": "", "": "",
	} {
		if host, project, ok := parseRemote(remote); ok != (want != "") || (ok && host+" "+project != want) {
			t.Errorf("%q: got %s %s", remote, host, project)
		}
	}
}
