package desktop

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"downbeat/backend/fault"
	"downbeat/backend/media"
	"downbeat/backend/turn"
)

// Upload is a file that was pasted, dropped or picked. Data crosses the bridge as base64.
type Upload struct {
	Name string `json:"name"`
	Data []byte `json:"data" ts_type:"string"`
}

// Attach stores a file for a message, or refuses it if the thread's engine cannot read it.
func (a *API) Attach(threadID string, upload Upload) (turn.Media, error) {
	return get(a, func(ctx context.Context) (turn.Media, error) {
		stored, err := a.app.Media.Put(upload.Name, upload.Data)
		if err != nil {
			return stored, err
		}
		return stored, a.app.Conductor.CheckAttachment(ctx, threadID, stored)
	})
}

// AttachDropped is Attach for a file that was dropped on the window.
func (a *API) AttachDropped(threadID, path string) (turn.Media, error) {
	name := filepath.Base(path)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > media.MaxSize {
		return turn.Media{}, fault.New(fault.Invalid, "%s cannot be attached. Drop a file of at most %d MB", name, media.MaxSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return turn.Media{}, err
	}
	return a.Attach(threadID, Upload{Name: name, Data: data})
}

// serveMedia answers /media/ID with a stored picture. Nothing else is served, since it would run as a page of the app.
func (a *API) serveMedia(w http.ResponseWriter, r *http.Request) {
	var data []byte
	var mediaType string
	err := a.do(func(context.Context) (err error) {
		data, mediaType, err = a.app.Media.Get(r.PathValue("id"))
		return err
	})
	if err != nil || !strings.HasPrefix(mediaType, "image/") || strings.Contains(mediaType, "svg") {
		http.NotFound(w, r)
		return
	}
	writePicture(w, data, mediaType)
}

func writePicture(w http.ResponseWriter, data []byte, mediaType string) {
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(data)
}
