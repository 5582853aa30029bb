package forge

import "testing"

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
