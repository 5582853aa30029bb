package desktop

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"

	"downbeat/backend/secrets/secretstest"
)

func TestTheDesktopsDarkStyleIsFollowed(t *testing.T) {
	name, address, _ := strings.Cut(secretstest.Bus(t), "=")
	t.Setenv(name, address)
	portal, err := dbus.Connect(address)
	if err != nil {
		t.Fatal(err)
	}
	defer portal.Close()
	var scheme atomic.Uint32
	scheme.Store(prefersDark)
	// The portal's Read wraps its answer in two variants.
	read := func(string, string) (dbus.Variant, *dbus.Error) {
		return dbus.MakeVariant(dbus.MakeVariant(scheme.Load())), nil
	}
	const path = "/org/freedesktop/portal/desktop"
	if err := portal.ExportMethodTable(map[string]any{"Read": read}, path, portalSettings); err != nil {
		t.Fatal(err)
	}
	if _, err := portal.RequestName("org.freedesktop.portal.Desktop", 0); err != nil {
		t.Fatal(err)
	}

	reports := make(chan bool, 8)
	go func() {
		defer close(reports)
		followColourScheme(t.Context(), func(dark bool) { reports <- dark })
	}()
	if !<-reports {
		t.Fatal("the dark style was not reported")
	}
	scheme.Store(0)
	if err := portal.Emit(path, portalSettings+".SettingChanged", appearance, "color-scheme", dbus.MakeVariant(uint32(0))); err != nil {
		t.Fatal(err)
	}
	if dark, open := <-reports; dark || !open {
		t.Fatal("the change to light was not reported")
	}
}
