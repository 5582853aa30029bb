package mcp

import (
	"crypto/rand"
	"crypto/sha256"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"downbeat/backend/fault"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
)

const outsideSessionIdle = 24 * time.Hour

// HTTP serves the registry on loopback to the holders of tokens. It opens no port until the first token is given out.
type HTTP struct {
	registry *tools.Registry
	version  string

	mu     sync.Mutex
	server *http.Server
	port   string
	// Keyed by the token's hash, so that the time a look-up takes says nothing about any token.
	holders map[[sha256.Size]byte]http.Handler
}

// NewHTTP returns a server that is not yet listening.
func NewHTTP(registry *tools.Registry, version string) *HTTP {
	return &HTTP{registry: registry, version: version, holders: map[[sha256.Size]byte]http.Handler{}}
}

// Admit gives one of Downbeat's own agent sessions a token.
func (h *HTTP) Admit(caller func() (tools.Call, error)) (turn.Endpoint, func(), error) {
	return h.admit(0, true, func(string, string) (tools.Call, error) { return caller() })
}

// AdmitOutside gives out a token for other clients, each of whose MCP sessions caller can tell apart. Port 0 is any.
func (h *HTTP) AdmitOutside(port int, caller Caller) (turn.Endpoint, error) {
	endpoint, _, err := h.admit(port, false, caller)
	return endpoint, err
}

func (h *HTTP) admit(port int, inThread bool, caller Caller) (_ turn.Endpoint, revoke func(), err error) {
	server := newServer(h.registry, h.version, inThread, caller)
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server },
		&sdk.StreamableHTTPOptions{Stateless: inThread, JSONResponse: true, SessionTimeout: outsideSessionIdle, MaxRequestBodyBytes: 2 * tools.MaxArgs})
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.listen(port); err != nil {
		return turn.Endpoint{}, nil, err
	}
	token := rand.Text()
	key := sha256.Sum256([]byte(token))
	h.holders[key] = handler
	return turn.Endpoint{Name: Name, URL: "http://127.0.0.1:" + h.port + "/mcp", Token: token}, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.holders, key)
	}, nil
}

func (h *HTTP) listen(port int) error {
	if h.server != nil {
		return nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)) //nolint:noctx // binding does not wait
	if err != nil {
		return fault.New(fault.Busy, "cannot serve Downbeat's tools: %w", err)
	}
	_, h.port, _ = net.SplitHostPort(listener.Addr().String())
	server := &http.Server{Handler: http.HandlerFunc(h.route), ReadHeaderTimeout: 10 * time.Second}
	h.server = server
	go func() { _ = server.Serve(listener) }()
	return nil
}

func (h *HTTP) route(w http.ResponseWriter, r *http.Request) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	h.mu.Lock()
	handler, port := h.holders[sha256.Sum256([]byte(token))], h.port
	h.mu.Unlock()
	// A web page can reach loopback too, under its own host name or with its own origin.
	ours := func(host string) bool { return host == "127.0.0.1:"+port || host == "localhost:"+port }
	origin := r.Header.Get("Origin")
	switch {
	case !ours(r.Host) || origin != "" && !ours(strings.TrimPrefix(origin, "http://")):
		http.Error(w, "Downbeat answers only programs on this machine, at 127.0.0.1:"+port, http.StatusForbidden)
	case r.URL.Path != "/mcp":
		http.NotFound(w, r)
	case handler == nil || !strings.EqualFold(scheme, "Bearer"):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "send the token as Authorization: Bearer TOKEN", http.StatusUnauthorized)
	default:
		handler.ServeHTTP(w, r)
	}
}

// Close stops listening and drops every connection.
func (h *HTTP) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.server != nil {
		_ = h.server.Close()
	}
}
