package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"downbeat/backend/proc"
)

// settling is how long a window is left alone, so that looking at it does not slow what is measured.
const settling = 2 * time.Second

// window is a running release build, reached through WebKit's inspector on loopback.
type window struct {
	*proc.Process
	launched time.Time
	address  string
	// mark is in the environment of each of its processes.
	mark   string
	socket *websocket.Conn
	target string
	lastID int
}

func (b *bench) screen() string {
	if b.display == "" {
		server := must(b.supervisor.Start(proc.Command{
			Path: "Xvfb", Args: strings.Fields("-displayfd 1 -screen 0 1920x1200x24 -nolisten tcp -noreset"), Env: []string{"PATH=" + os.Getenv("PATH")},
		}))
		b.display = ":" + strings.TrimSpace(must(bufio.NewReader(server.Stdout).ReadString('\n')))
	}
	return b.display
}

func (b *bench) launch(p place, program string, args ...string) *window {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	w := &window{address: free.Addr().String()}
	check(free.Close())
	w.mark = "WEBKIT_INSPECTOR_HTTP_SERVER=" + w.address
	env := slices.Concat(p.env, []string{w.mark, "DISPLAY=" + b.screen(), "DBUS_SESSION_BUS_ADDRESS=disabled:", "NO_AT_BRIDGE=1", "GSETTINGS_BACKEND=memory"})
	w.launched = time.Now()
	w.Process = must(b.supervisor.Start(proc.Command{Path: program, Args: args, Dir: p.dir, Env: env}))
	go func() { _, _ = io.Copy(io.Discard, w.Stdout) }()
	time.Sleep(settling)
	return w
}

func (w *window) close() {
	if w.socket != nil {
		_ = w.socket.Close()
	}
	w.End()
}

type inspectorMessage struct {
	Method string
	Params struct {
		TargetInfo struct{ TargetID, Type string }
		Message    string
	}
}

func (w *window) attach() {
	for deadline := time.Now().Add(time.Minute); w.target == ""; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic("the window did not open: " + w.StderrTail())
		}
		socket, _, err := websocket.DefaultDialer.Dial("ws://"+w.address+"/socket/1/1/WebPage", nil)
		if err != nil {
			continue
		}
		check(socket.SetReadDeadline(time.Now().Add(settling)))
		for message := (inspectorMessage{}); w.target == "" && socket.ReadJSON(&message) == nil; {
			if message.Params.TargetInfo.Type == "page" {
				w.target = message.Params.TargetInfo.TargetID
			}
		}
		if w.socket = socket; w.target == "" {
			_ = socket.Close()
		}
	}
}

// evaluate returns an expression's value as text.
func (w *window) evaluate(expression string) string {
	w.lastID++
	inner := must(json.Marshal(object{"id": w.lastID, "method": "Runtime.evaluate", "params": object{"expression": expression}}))
	check(w.socket.WriteJSON(object{"id": w.lastID, "method": "Target.sendMessageToTarget", "params": object{"targetId": w.target, "message": string(inner)}}))
	check(w.socket.SetReadDeadline(time.Now().Add(time.Minute)))
	for {
		var message inspectorMessage
		var reply struct {
			ID     int
			Result struct{ Result struct{ Value any } }
		}
		if check(w.socket.ReadJSON(&message)); json.Unmarshal([]byte(message.Params.Message), &reply) == nil && reply.ID == w.lastID {
			text, _ := reply.Result.Result.Value.(string)
			return text
		}
	}
}

// probe runs one of the functions in frontend/bench/probes.js, and returns its number.
func (w *window) probe(name string, args ...any) float64 {
	if w.target == "" {
		w.attach()
	}
	probes := string(must(os.ReadFile(filepath.Join("frontend", "bench", "probes.js"))))
	start := fmt.Sprintf(`%s; probes.%s(...%s).then(String, String).then((text) => { window.probed = text }); "started"`,
		probes, name, must(json.Marshal(append([]any{}, args...))))
	// The inspector can attach before the page has loaded.
	for w.evaluate(`document.querySelector("#root > *") ? "ready" : ""`) == "" {
		time.Sleep(100 * time.Millisecond)
	}
	w.evaluate(`window.probed = ""; ` + start)
	for range 600 {
		time.Sleep(250 * time.Millisecond)
		if text := w.evaluate("window.probed"); text != "" {
			return must(strconv.ParseFloat(text, 64))
		}
	}
	panic(name + " did not finish")
}

// memory is the proportional set size of the window's processes, in MB.
func (w *window) memory() (total float64) {
	for _, dir := range must(filepath.Glob("/proc/[0-9]*")) {
		env, _ := os.ReadFile(dir + "/environ")
		program, _ := os.Readlink(dir + "/exe")
		// The benchmark's own keeper is no part of the app.
		if !strings.Contains(string(env), w.mark+"\x00") || program == must(os.Executable()) {
			continue
		}
		rollup, _ := os.ReadFile(dir + "/smaps_rollup")
		var kB float64
		_, rest, _ := strings.Cut(string(rollup), "\nPss:")
		_, _ = fmt.Sscan(rest, &kB)
		total += kB / 1000
	}
	return total
}
