package library_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"downbeat/backend/fault"
)

func TestAgentsWriteReadAndReplaceDocumentsAndNoVersionIsLost(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	digest := func() string { return must(r.Library.Files(t.Context(), r.project.ID)).Digest }
	write := func(text string, replaces any) error {
		return errorOf(r.call("write_document", map[string]any{"path": "specs/café.md", "text": text, "digest": replaces}))
	}
	empty := digest()
	check(write("first", nil))
	first, read := digest(), must(r.call("read_document", map[string]any{"path": "specs/café.md"}))
	r.wantFault(write("blind", nil), fault.Conflict, "read it")
	check(write("second one", read["digest"]))
	r.wantFault(write("late", read["digest"]), fault.Stale, "Read it again")
	if read["text"] != "first" || r.own.Read("files/SHOP/specs/café.md") != "second one" || empty == first || first == digest() {
		t.Errorf("read %v", read)
	}

	must(r.Library.RemoveDocument(t.Context(), r.project.ID, "specs/café.md"))
	var kept []string
	for _, path := range must(filepath.Glob(r.own.Path("earlier/SHOP/*/specs/café.md"))) {
		kept = append(kept, string(must(os.ReadFile(path))))
	}
	if fmt.Sprint(kept) != "[first second one]" || digest() != empty {
		t.Errorf("kept %q", kept)
	}
}

func TestDocumentsAreConfinedToTheirFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.own.Write("files/SHOP/a.md", "a", "files/SHOP/.hidden/b.md", "b", "files/SHOP/page.svg", "<svg/>", "files/OTHER/secret.md", "secret")
	check(os.Symlink(r.own.Path("files/OTHER"), r.own.Path("files/SHOP/linked")))
	check(os.Symlink("../OTHER/secret.md", r.own.Path("files/SHOP/linked.md")))
	for _, path := range []string{"../OTHER/secret.md", r.own.Path("files/OTHER/secret.md"), `..\x`, "linked/secret.md", "linked.md", ".claude/settings.json", "", "a\nb"} {
		read, err := r.call("read_document", map[string]any{"path": path})
		wrote := errorOf(r.call("write_document", map[string]any{"path": path, "text": "x"}))
		if removed := errorOf(r.Library.RemoveDocument(t.Context(), r.project.ID, path)); err == nil || wrote == nil || removed == nil && path != "linked.md" {
			t.Errorf("%q: read %v, %v; wrote %v; removed %v", path, read, err, wrote, removed)
		}
	}
	if listed := fmt.Sprint(must(r.call("list_documents", nil))); strings.Count(listed, "path:") != 2 || r.own.Read("files/OTHER/secret.md") != "secret" {
		t.Errorf("listed %s", listed)
	}
	_, _, err := r.Library.ReadImage(t.Context(), r.project.ID, "page.svg")
	r.wantFault(err, fault.Invalid, "not a picture")
	r.wantFault(errorOf(r.call("read_document", map[string]any{"path": "nope.md"})), fault.NotFound, "List them")
}

func TestLongDocumentsAndListsComeInParts(t *testing.T) {
	t.Parallel()
	r, long := newRig(t), "x"+strings.Repeat("咖啡", 20_000)
	r.own.Write("files/SHOP/long.md", long)
	for i := range 250 {
		r.own.Write(fmt.Sprintf("files/SHOP/notes/%d.md", i), "")
	}
	text, parts := "", 0
	for offset := any(0); offset != nil; parts++ {
		part := must(r.call("read_document", map[string]any{"path": "long.md", "offset": offset}))
		text, offset = text+part["text"].(string), part["nextOffset"]
	}
	first := must(r.call("list_documents", map[string]any{"match": "NOTES"}))
	rest := must(r.call("list_documents", map[string]any{"match": "NOTES", "cursor": first["nextCursor"]}))
	if text != long || parts != 3 || len(first["documents"].([]any)) != 200 || len(rest["documents"].([]any)) != 50 || rest["nextCursor"] != nil {
		t.Errorf("%d bytes in %d parts; next %v, then %v", len(text), parts, first["nextCursor"], rest["nextCursor"])
	}
}
