package enginetest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// Model is a scripted model that speaks the Anthropic, OpenAI (chat and responses) and Gemini wire formats.
type Model struct {
	URL string

	server *httptest.Server
	stop   context.CancelFunc

	mu       sync.Mutex
	rules    []Rule
	uses     map[*Step]int
	holds    map[string]chan struct{}
	requests []Request
	serial   int
}

// NewModel starts a server on loopback.
func NewModel() *Model {
	m := &Model{uses: map[*Step]int{}, holds: map[string]chan struct{}{}}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", m.serve(func() wire { return &anthropicWire{} }))
	mux.Handle("POST /v1/chat/completions", m.serve(func() wire { return &chatWire{} }))
	mux.Handle("POST /v1/responses", m.serve(func() wire { return &responsesWire{} }))
	mux.Handle("POST /v1beta/models/{call}", m.serve(func() wire { return &geminiWire{} }))
	m.addControls(mux)

	running, stop := context.WithCancel(context.Background())
	m.server, m.stop = httptest.NewUnstartedServer(mux), stop
	m.server.Config.BaseContext = func(net.Listener) context.Context { return running }
	m.server.Start()
	m.URL = m.server.URL
	return m
}

// Close ends held streams too.
func (m *Model) Close() {
	m.stop()
	m.server.CloseClientConnections()
	m.server.Close()
}

// Script adds rules.
func (m *Model) Script(rules ...Rule) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rules = append(m.rules, rules...)
}

// Release lets every stream through the hold of that name, now and from now on.
func (m *Model) Release(name string) {
	hold := m.hold(name)
	m.mu.Lock()
	defer m.mu.Unlock()
	select {
	case <-hold:
	default:
		close(hold)
	}
}

// Requests returns the latest 200 requests, oldest first.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Last returns the latest request that offered tools, which leaves out an agent's requests for titles.
func (m *Model) Last() Request {
	for _, request := range slices.Backward(m.Requests()) {
		if len(request.Tools) > 0 {
			return request
		}
	}
	return Request{}
}

func (m *Model) addControls(mux *http.ServeMux) {
	mux.HandleFunc("POST /script", func(w http.ResponseWriter, r *http.Request) {
		var rules []Rule
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&rules); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		m.Script(rules...)
	})
	mux.HandleFunc("POST /release/{name}", func(_ http.ResponseWriter, r *http.Request) { m.Release(r.PathValue("name")) })
	mux.HandleFunc("GET /requests", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(append([]Request{}, m.Requests()...))
	})
}

func (m *Model) hold(name string) chan struct{} {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.holds[name] == nil {
		m.holds[name] = make(chan struct{})
	}
	return m.holds[name]
}

// receive records a request and returns the steps that answer it, with an id for the reply.
func (m *Model) receive(request Request) (steps []Step, id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests[max(0, len(m.requests)-199):], request)
	m.serial++
	reply := choose(m.rules, request)
	for i, step := range reply {
		if step.Times > 0 {
			if m.uses[&reply[i]]++; m.uses[&reply[i]] > step.Times {
				continue
			}
		}
		steps = append(steps, step)
		if step.Status != 0 || step.Limit != 0 || step.Cut {
			break
		}
	}
	return steps, fmt.Sprint(m.serial)
}

// wire is one provider's format. A value serves one request.
type wire interface {
	parse(r *http.Request, request *Request) error
	// refuse returns the body of an error, and may add headers.
	refuse(header http.Header, step Step) object
	begin(out stream, id string)
	text(out stream, delta string)
	call(out stream, id string, call toolCall)
	end(out stream)
}

func (m *Model) serve(newWire func() wire) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		format := newWire()
		body, _ := io.ReadAll(r.Body)
		bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		request := Request{Body: body, Key: cmp.Or(r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"), bearer)}
		if err := format.parse(r, &request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		steps, id := m.receive(request)
		if len(steps) > 0 && (steps[0].Status != 0 || steps[0].Limit != 0) {
			refuse(w, format, steps[0])
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		out := stream{w}
		format.begin(out, id)
		for i, step := range steps {
			m.play(r.Context(), step, func(delta string) { format.text(out, delta) })
			if call, ok := translate(step, request); ok {
				format.call(out, fmt.Sprintf("call_%s_%d", id, i), call)
			}
		}
		format.end(out)
	}
}

func refuse(w http.ResponseWriter, format wire, step Step) {
	step.Status = cmp.Or(step.Status, http.StatusTooManyRequests)
	step.Message = cmp.Or(step.Message, http.StatusText(step.Status), "Overloaded")
	if step.RetryAfter != "" {
		w.Header().Set("Retry-After", step.RetryAfter)
	}
	w.Header().Set("Content-Type", "application/json")
	body := format.refuse(w.Header(), step)
	w.WriteHeader(step.Status)
	_ = json.NewEncoder(w).Encode(body)
}

func (m *Model) play(ctx context.Context, step Step, text func(string)) {
	switch {
	case step.Cut:
		panic(http.ErrAbortHandler)
	case step.Hold != "":
		select {
		case <-m.hold(step.Hold):
		case <-ctx.Done():
			panic(http.ErrAbortHandler)
		}
	case step.Text != "":
		for i := 0; i < max(1, step.Repeat) && ctx.Err() == nil; i++ {
			text(step.Text)
			time.Sleep(time.Duration(step.EveryMS) * time.Millisecond)
		}
	}
}

type object = map[string]any

// stream writes server-sent events.
type stream struct{ w http.ResponseWriter }

// event sends data under its own type as the event's name.
func (s stream) event(name string, data object) {
	data["type"] = name
	_, _ = fmt.Fprintf(s.w, "event: %s\n", name)
	s.data(encode(data))
}

func (s stream) data(line string) {
	_, _ = fmt.Fprintf(s.w, "data: %s\n\n", line)
	_ = http.NewResponseController(s.w).Flush()
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// content is a message's content in the Anthropic and OpenAI formats: a string, or a list of parts.
type content []struct {
	Type    string
	Text    string
	Content content
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, `[{"type":"text","text":%s}]`, data)
	}
	type parts content
	return json.Unmarshal(data, (*parts)(c))
}

func (c content) flatten() (text string, images int) {
	var texts []string
	for _, part := range c {
		if strings.Contains(part.Type, "image") {
			images++
		} else if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n"), images
}
