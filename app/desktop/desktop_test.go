package desktop

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"downbeat/backend/fault"
)

func TestOnlyWebAndMailLinksOpen(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.com/wiki/Go_(game)?q=~a b": "https://example.com/wiki/Go_%28game%29?q=%7Ea%20b",
		"HTTP://example.com/é":                      "http://example.com/%C3%A9",
		"mailto:a@example.com":                      "mailto:a@example.com",
		"file:///etc/hosts":                         "",
		"vscode://file/a":                           "",
		"https:///a":                                "",
		"/relative":                                 "",
	} {
		got, err := safeLink(address)
		if got != want || (want == "") != (fault.CodeOf(err) == fault.Refused) {
			t.Errorf("safeLink(%q) = %q, %v; want %q", address, got, err, want)
		}
	}
}

func TestResultsHoldEmptyListsAndLeaveTheOriginalAlone(t *testing.T) {
	type item struct {
		Tags []string
		Raw  json.RawMessage
	}
	shared := []*item{{}}
	text, err := json.Marshal(withLists(struct {
		Items []*item
		None  map[string]int
	}{Items: shared}))
	if want := `{"Items":[{"Tags":[],"Raw":null}],"None":{}}`; err != nil || string(text) != want {
		t.Errorf("got %s, %v; want %s", text, err, want)
	}
	if shared[0].Tags != nil {
		t.Error("the service's own value was changed")
	}
}

func TestAPanicReachesTheViewAsAnError(t *testing.T) {
	api := &API{opened: make(chan struct{})}
	close(api.opened)
	_, err := get(api, func(context.Context) (int, error) { panic("broken") })
	if text := formatError(err).(string); !strings.HasPrefix(text, "internal: ") || !strings.Contains(text, "broken") {
		t.Errorf("the view was sent %q", text)
	}
}

func TestPreferencesOutliveTheWindow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.json")
	api := &API{memory: recall(path)}
	api.Remember(map[string]string{"theme": "dark", "draft": "hello"})
	api.Remember(map[string]string{"draft": ""})
	api.memory.flush()
	if got := recall(path).read().Preferences; len(got) != 1 || got["theme"] != "dark" {
		t.Errorf("remembered %v", got)
	}
}

func TestASecondLaunchRaisesTheFirstWindow(t *testing.T) {
	dir := t.TempDir()
	first, err := claim(dir)
	if err != nil || first == nil {
		t.Fatalf("the first launch got %v, %v", first, err)
	}
	raised := make(chan struct{}, 8)
	go first.onSecondLaunch(func() { raised <- struct{}{} })
	if second, err := claim(dir); err != nil || second != nil {
		t.Fatalf("the second launch got %v, %v", second, err)
	}
	<-raised
	first.release()
	third, err := claim(dir)
	if err != nil || third == nil {
		t.Fatalf("a launch after quitting got %v, %v", third, err)
	}
	third.release()
}
