// Package secretstest gives tests a keychain: one in memory, or a real one on a private bus.
package secretstest

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"downbeat/backend/fault"
)

// Memory is a keychain whose zero value is ready.
type Memory struct{ secrets sync.Map }

// Get implements secrets.Keychain.
func (m *Memory) Get(_ context.Context, name string) (string, error) {
	if secret, ok := m.secrets.Load(name); ok {
		return secret.(string), nil
	}
	return "", fault.New(fault.NotFound, "no such secret")
}

// Set implements secrets.Keychain.
func (m *Memory) Set(_ context.Context, name, secret string) error {
	m.secrets.Store(name, secret)
	return nil
}

// Delete implements secrets.Keychain.
func (m *Memory) Delete(_ context.Context, name string) error {
	m.secrets.Delete(name)
	return nil
}

// Count returns how many secrets it holds.
func (m *Memory) Count() (count int) {
	m.secrets.Range(func(_, _ any) bool { count++; return true })
	return count
}

// Bus starts a private D-Bus with no services, and returns the variable that names it.
func Bus(t testing.TB) string {
	t.Helper()
	config := filepath.Join(t.TempDir(), "bus.conf")
	if err := os.WriteFile(config, []byte(`<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
		<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`), 0o600); err != nil {
		t.Fatal(err)
	}
	daemon := exec.Command("dbus-daemon", "--nofork", "--print-address", "--config-file="+config)
	printed, _ := daemon.StdoutPipe()
	run(t, daemon, nil)
	address, _ := bufio.NewReader(printed).ReadString('\n')
	return "DBUS_SESSION_BUS_ADDRESS=" + strings.TrimSpace(address)
}

// Keyring starts an unlocked gnome-keyring on a bus from Bus.
func Keyring(t testing.TB, bus string) {
	t.Helper()
	home := t.TempDir()
	env := []string{bus, "HOME=" + home, "XDG_RUNTIME_DIR=" + home}
	daemon := exec.Command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	daemon.Stdin = strings.NewReader("made-up password")
	run(t, daemon, env)
	wait := exec.Command("sh", "-c", `for try in $(seq 1000); do
		dbus-send --print-reply --dest=org.freedesktop.secrets /org/freedesktop/secrets/collection/login \
			org.freedesktop.DBus.Properties.Get string:org.freedesktop.Secret.Collection string:Locked 2>&1 | grep -q false && exit
		sleep 0.02; done; exit 1`)
	wait.Env = append(env, "PATH="+os.Getenv("PATH"))
	if err := wait.Run(); err != nil {
		t.Fatalf("the keyring did not start: %v", err)
	}
}

func run(t testing.TB, daemon *exec.Cmd, env []string) {
	t.Helper()
	daemon.Env = append([]string{}, env...)
	if err := daemon.Start(); err != nil {
		t.Fatalf("run `build/setup.sh test`: %v", err)
	}
	t.Cleanup(func() { _ = daemon.Process.Kill(); _ = daemon.Wait() })
}
