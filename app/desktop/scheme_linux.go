package desktop

import (
	"context"

	"github.com/godbus/dbus/v5"
)

const (
	portalSettings = "org.freedesktop.portal.Settings"
	appearance     = "org.freedesktop.appearance"
	prefersDark    = uint32(1)
)

// followColourScheme reports the desktop's dark style now and at each change, until ctx ends. WebKitGTK sees only
// the GTK theme, which GNOME's switch leaves alone. Without a portal it reports nothing.
func followColourScheme(ctx context.Context, report func(dark bool)) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return
	}
	defer bus.Close()
	if bus.Auth(nil) != nil || bus.Hello() != nil {
		return
	}
	changes := make(chan *dbus.Signal, 8)
	bus.Signal(changes)
	if bus.AddMatchSignal(dbus.WithMatchInterface(portalSettings), dbus.WithMatchArg(0, appearance)) != nil {
		return
	}
	portal := bus.Object("org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop")
	for open := true; open; _, open = <-changes {
		var scheme uint32
		if portal.CallWithContext(ctx, portalSettings+".Read", 0, appearance, "color-scheme").Store(&scheme) != nil {
			return
		}
		report(scheme == prefersDark)
	}
}
