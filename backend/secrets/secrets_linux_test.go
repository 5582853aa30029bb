package secrets_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"downbeat/backend/fault"
	"downbeat/backend/secrets"
	"downbeat/backend/secrets/secretstest"
)

// The library keeps one connection for the life of the process, so a single bus goes through each state in turn.
func TestTheRealKeychainMissingThenWorkingThenLocked(t *testing.T) {
	bus := secretstest.Bus(t)
	name, address, _ := strings.Cut(bus, "=")
	t.Setenv(name, address)
	ctx, keychain := t.Context(), secrets.System{}
	shared, err := dbus.SessionBus()
	if err != nil {
		t.Fatal(err)
	}
	defer shared.Close()

	if err := keychain.Set(ctx, "a", "secret"); fault.CodeOf(err) != fault.NotReady || !strings.Contains(err.Error(), "missing or locked") {
		t.Fatalf("with no keychain: %v", err)
	}

	secretstest.Keyring(t, bus)
	if err := keychain.Set(ctx, "a", "sécret"); err != nil {
		t.Fatal(err)
	}
	if got, err := keychain.Get(ctx, "a"); got != "sécret" {
		t.Fatalf("got %q, %v", got, err)
	}
	for range 2 {
		if err := keychain.Delete(ctx, "a"); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := keychain.Get(ctx, "a"); fault.CodeOf(err) != fault.NotFound {
		t.Fatalf("after deleting: %v", err)
	}

	_ = keychain.Set(ctx, "a", "secret")
	lock := exec.Command("dbus-send", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets",
		"org.freedesktop.Secret.Service.Lock", "array:objpath:/org/freedesktop/secrets/collection/login")
	if out, err := lock.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	keychain.Patience = 300 * time.Millisecond
	if got, err := keychain.Get(ctx, "a"); got != "" || fault.CodeOf(err) != fault.NotReady || !strings.Contains(err.Error(), "locked") {
		t.Fatalf("when locked: %q, %v", got, err)
	}
}
