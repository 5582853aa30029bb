package cli_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"downbeat/backend/git/gittest"
	"downbeat/backend/proc"
	"downbeat/backend/secrets/secretstest"
	"downbeat/engines/enginetest"
)

func TestAKeyGoesToTheKeychainAndItsAddressAndNowhereElse(t *testing.T) {
	t.Parallel()
	const key = "sk-planted-in-a-test"
	bus := secretstest.Bus(t)
	p := newPerson(t, gittest.New(t)).with(bus)
	p.run("init", "--prefix", "SHOP")
	var printed strings.Builder
	add := func() error {
		cmd := p.command("model", "add", "Mine", "--provider", "anthropic", "--model", "m", "--base-url", p.model.URL, "--json")
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(key+"\n"), &printed, &printed
		return cmd.Run()
	}
	if add() == nil {
		t.Fatal("a key was accepted with no keychain")
	}
	p.wantIn(printed.String(), "keychain is missing or locked", "environment variable")
	secretstest.Keyring(t, bus)
	if err := add(); err != nil {
		t.Fatal(err, &printed)
	}

	p.model.Script(
		enginetest.On("Add one", enginetest.Call("create_ticket", map[string]any{"title": "Dark mode"})),
		enginetest.On("Be refused", enginetest.Reply{{Status: 401, Message: "Incorrect key: " + key}}))
	printed.WriteString(p.run("ask", "Add one", "--engine", "model"))
	p.wantIn(p.run("ticket", "list"), "Dark mode")
	if got := p.model.Last().Key; got != key {
		t.Errorf("the model got the key %q", got)
	}
	out, complaint := p.exits(1, "ask", "Be refused", "--engine", "model", "--json")
	p.wantIn(out+complaint, "refused the key")
	printed.WriteString(out + complaint + p.run("model", "list", "--json") + p.run("engines", "--json"))

	if strings.Contains(printed.String(), key) {
		t.Errorf("the key was printed:\n%s", &printed)
	}
	for _, variable := range []string{"DOWNBEAT_HOME", "HOME", "TMPDIR"} {
		_ = filepath.WalkDir(proc.Getenv(p.env, variable), func(path string, _ fs.DirEntry, _ error) error {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(key)) {
				t.Errorf("the key is in %s", path)
			}
			return nil
		})
	}

	p.with("DOWNBEAT_SESSION=any").refused(1, "is for the person", "model", "remove", "Mine")
	p.wantIn(p.run("model", "remove", "Mine"), "no models")
	p.run("model", "add", "Env", "--provider", "compatible", "--model", "m", "--base-url", p.model.URL, "--key-env", "MY_KEY")
	p.refused(1, "MY_KEY, which is not set", "ask", "Hello", "--engine", "model")
	p.with("MY_KEY=from-the-environment").run("ask", "Hello", "--engine", "model")
	if got := p.model.Last().Key; got != "from-the-environment" {
		t.Errorf("the model got the key %q", got)
	}
}
