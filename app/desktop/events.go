package desktop

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"
	"unicode/utf16"

	"downbeat/backend/conductor"
	"downbeat/backend/store"
)

const (
	frame = 16 * time.Millisecond
	// maxBatch bounds what piles up when the view is slow. Past it, the view is told to read everything again.
	maxBatch = 5000
)

// Batch is one frame's news. Number counts from 1, so that the view can tell when it has missed one.
type Batch struct {
	Number  int64             `json:"number"`
	Changes []store.Entry     `json:"changes"`
	Events  []conductor.Event `json:"events"`
}

// BatchType exists so that Wails generates the types of events.
func (a *API) BatchType() Batch { return Batch{} }

// pump gathers news from any goroutine without blocking it.
type pump struct {
	mu   sync.Mutex
	next Batch
	wake chan struct{}
}

func newPump() *pump { return &pump{wake: make(chan struct{}, 1)} }

func (p *pump) changed(entries []store.Entry) {
	for _, entry := range entries {
		entry.Seq = 0
		p.add(func(b *Batch) {
			if !slices.Contains(b.Changes, entry) {
				b.Changes = append(b.Changes, entry)
			}
		})
	}
}

func (p *pump) happened(event conductor.Event) {
	p.add(func(b *Batch) { b.Events = append(b.Events, event) })
}

func (p *pump) add(to func(*Batch)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if to(&p.next); len(p.next.Changes)+len(p.next.Events) > maxBatch {
		p.next = Batch{Changes: []store.Entry{{Kind: store.Reset}}}
	}
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// run sends the first news at once and the rest at most once a frame. With no news it sets no timer.
func (p *pump) run(ctx context.Context, send func(json.RawMessage)) {
	for number := int64(1); ; number++ {
		select {
		case <-ctx.Done():
			return
		case <-p.wake:
		}
		p.mu.Lock()
		batch := p.next
		p.next = Batch{}
		p.mu.Unlock()
		batch.Number = number
		send(forEvent(withLists(batch)))
		if len(batch.Events) > 1 && len(batch.Changes) == 0 {
			// Text that comes faster than frames reads as well at a third of the rate, and leaves them free for typing.
			time.Sleep(2 * frame)
		}
		time.Sleep(frame)
	}
}

// forEvent encodes value for runtime.EventsEmit, which garbles unprintable characters beyond U+FFFF, such as those
// in the flag of Scotland, unless they are already escaped.
func forEvent(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	escaped := make([]byte, 0, len(text))
	for _, char := range string(text) {
		if high, low := utf16.EncodeRune(char); char > 0xFFFF {
			escaped = fmt.Appendf(escaped, `\u%04x\u%04x`, high, low)
		} else {
			escaped = append(escaped, string(char)...)
		}
	}
	return escaped
}
