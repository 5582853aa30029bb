package proc

import "testing"

func TestWindowsCommandLines(t *testing.T) {
	for _, c := range []struct {
		path string
		args []string
		want string
	}{
		{`C:\bin\claude.exe`, []string{"a b"}, ""},
		{`C:\Windows\CMD.EXE`, []string{"/d", "/s", "/c", `npm ci && echo "ok"`}, `cmd.exe /d /s /c "npm ci && echo "ok""`},
		{`C:\a b\codex.CMD`, []string{`{"k":"a&b"}`, `C:\dir\`}, `cmd.exe /d /s /c ""C:\a b\codex.CMD" "{""k"":""a&b""}" "C:\dir\\""`},
		{`x.bat`, []string{"%A%"}, `cmd.exe /d /s /c ""x.bat" "%%cd:~,%A%%cd:~,%""`},
	} {
		if got, needed := cmdLine(c.path, c.args); got != c.want || needed != (c.want != "") {
			t.Errorf("%s: got %s, want %s", c.path, got, c.want)
		}
	}
}
