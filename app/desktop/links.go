package desktop

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"downbeat/backend/fault"
)

// OpenLink opens a web or mail address in the system's browser.
func (a *API) OpenLink(address string) error {
	return a.do(func(ctx context.Context) error {
		link, err := safeLink(address)
		if err == nil {
			runtime.BrowserOpenURL(ctx, link)
		}
		return err
	})
}

// safeLink refuses other schemes, which could start any program, and escapes the characters for which Wails would
// silently drop the link.
func safeLink(address string) (string, error) {
	link, err := url.Parse(address)
	if err != nil || link.Scheme != "mailto" && (link.Host == "" || link.Scheme != "http" && link.Scheme != "https") {
		return "", fault.New(fault.Refused, "only web and mail links are opened, and %q is neither", address)
	}
	scheme, rest, _ := strings.Cut(link.String(), ":")
	var escaped strings.Builder
	for _, char := range []byte(rest) {
		if char <= ' ' || char > '~' || strings.IndexByte(";|`$\\<>*{}[]()~!\"'^", char) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", char)
		} else {
			escaped.WriteByte(char)
		}
	}
	return scheme + ":" + escaped.String(), nil
}
