package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
)

// Object is a frame to send.
type Object = map[string]any

// Reply is an agent's answer to a request.
type Reply struct {
	Data json.RawMessage
	Err  error
}

type replies struct {
	mu      sync.Mutex
	last    int
	waiting map[string]func(Reply)
}

// Request sends the frame that build makes around a new id. then, if not nil, gets the answer in its place
// among the other frames.
func (s *Session) Request(build func(id string) Object, then func(Reply)) {
	r := &s.replies
	r.mu.Lock()
	r.last++
	id := fmt.Sprint("downbeat-", r.last)
	if r.waiting == nil {
		r.waiting = map[string]func(Reply){}
	}
	if then != nil {
		r.waiting[id] = then
	}
	r.mu.Unlock()
	s.Send(build(id))
}

// Call is Request that waits for the answer and decodes it into result, if that is not nil.
// A frame's handler must not call it.
func (s *Session) Call(ctx context.Context, build func(id string) Object, result any) error {
	answered := make(chan error, 1)
	s.Request(build, func(reply Reply) {
		if reply.Err == nil && result != nil && ctx.Err() == nil {
			s.Decode(reply.Data, result)
		}
		answered <- reply.Err
	})
	select {
	case err := <-answered:
		return err
	case <-s.ended:
		select {
		case err := <-answered:
			return err
		default:
			return s.died()
		}
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Resolve hands an answer to whoever asked.
func (s *Session) Resolve(id string, reply Reply) {
	r := &s.replies
	r.mu.Lock()
	then := r.waiting[id]
	delete(r.waiting, id)
	r.mu.Unlock()
	if then != nil {
		then(reply)
	}
}

// RequestSteer sends a steer as a request, and returns once the agent has queued or refused it.
func (s *Session) RequestSteer(ctx context.Context, id, key string, build func(id string) Object) error {
	t, err := s.Current()
	if err != nil {
		return err
	}
	answered := make(chan error, 1)
	if err := t.Steers.Add(id, key, func() { s.Request(build, func(reply Reply) { answered <- reply.Err }) }); err != nil {
		return err
	}
	select {
	case err = <-answered:
	case <-t.ctx.Done():
	case <-ctx.Done():
	}
	if err != nil {
		t.Steers.Drop(key)
	}
	return err
}
