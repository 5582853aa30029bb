package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
)

type object = map[string]any

// client speaks just enough MCP over standard input and output, the same to both programs.
type client struct {
	server  *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	lastID  int
	tickets int
	words   *writer
	random  *rand.Rand
}

func (b *bench) connect(p place, tickets int, program string, args ...string) *client {
	c := &client{server: exec.Command(program, args...), tickets: tickets, random: rand.New(rand.NewPCG(b.seed, 2))}
	c.server.Dir, c.server.Env = p.dir, p.env
	c.in, c.out = must(c.server.StdinPipe()), bufio.NewReader(must(c.server.StdoutPipe()))
	check(c.server.Start())
	c.request("initialize", object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "bench", "version": "1"}})
	check(json.NewEncoder(c.in).Encode(object{"jsonrpc": "2.0", "method": "notifications/initialized"}))
	return c
}

func (c *client) close() {
	_ = c.server.Process.Kill()
	_ = c.server.Wait()
}

// request returns the reply as it came, having timed nothing of its parsing.
func (c *client) request(method string, params object) (reply []byte, ms float64) {
	c.lastID++
	line := append(must(json.Marshal(object{"jsonrpc": "2.0", "id": c.lastID, "method": method, "params": params})), '\n')
	ms = elapsed(func() {
		must(c.in.Write(line))
		for !bytes.Contains(reply, fmt.Appendf(nil, `"id":%d`, c.lastID)) {
			reply = must(c.out.ReadBytes('\n'))
		}
	})
	return reply, ms
}

// call times a tool, whose answer must name a ticket.
func (c *client) call(tool string, args object) float64 {
	reply, ms := c.request("tools/call", object{"name": tool, "arguments": args})
	if bytes.Contains(reply, []byte(`"isError":true`)) || !bytes.Contains(reply, []byte("TASK-")) {
		panic(fmt.Sprintf("%s: %.500s", tool, reply))
	}
	return ms
}

func (c *client) anyKey() string { return fmt.Sprint("TASK-", 1+c.random.IntN(c.tickets)) }

type operation struct {
	name       string
	ours, peer func(c *client) float64
}

func operations() []operation {
	search := func(tool, word string, limit int) func(c *client) float64 {
		return func(c *client) float64 { return c.call(tool, object{"query": word, "limit": limit}) }
	}
	return []operation{
		{"list 50",
			func(c *client) float64 { return c.call("list_tickets", object{"status": "todo", "limit": 50}) },
			func(c *client) float64 { return c.call("task_list", object{"status": "To Do", "limit": 50}) }},
		{"search", search("search_tickets", rareWord, 20), search("task_search", rareWord, 20)},
		{"get",
			func(c *client) float64 { return c.call("get_ticket", object{"key": c.anyKey()}) },
			func(c *client) float64 { return c.call("task_view", object{"id": c.anyKey()}) }},
		{"create",
			func(c *client) float64 {
				return c.call("create_ticket", object{"title": c.words.text(5), "body": c.words.text(70)})
			},
			func(c *client) float64 {
				return c.call("task_create", object{"title": c.words.text(5), "description": c.words.text(70)})
			}},
		{"update",
			func(c *client) float64 {
				return c.call("update_ticket", object{"key": c.anyKey(), "title": c.words.text(5)})
			},
			func(c *client) float64 {
				return c.call("task_edit", object{"id": c.anyKey(), "title": c.words.text(5)})
			}},
		{"search, a word in every ticket", search("search_tickets", commonWord, 20), nil},
	}
}

func (b *bench) mcpCalls() {
	var ours, peers []*client
	for _, tickets := range []int{1000, 10_000, 100_000} {
		p, _ := b.ours(tickets, nowhere)
		ours = append(ours, b.connect(p, tickets, b.program("downbeat"), "mcp"))
		if tickets <= 10_000 {
			peers = append(peers, b.connect(b.peer(tickets), tickets, b.peerProgram(), "mcp", "start"))
		}
	}
	for _, c := range append(peers, ours...) {
		c.words = newWriter(b.seed, 1)
		defer c.close()
	}
	heading("MCP calls over stdio, ms", "call", "1,000 tickets", "Backlog.md", "faster (≥ 25×)", "10,000", "Backlog.md", "faster (≥ 300×)", "100,000", "growth (≤ 2×)")
	for _, op := range operations() {
		on := func(call func(*client) float64, c *client) func() float64 { return func() float64 { return call(c) } }
		us := sideBySide(101, on(op.ours, ours[0]), on(op.ours, ours[1]), on(op.ours, ours[2]))
		cells := []string{op.name, figure(us[0]), "", "", figure(us[1]), "", "", figure(us[2]), atMost(us[2]/us[1], 2)}
		if op.peer != nil {
			them := sideBySide(5, on(op.peer, peers[0]), on(op.peer, peers[1]))
			cells[2], cells[3], cells[5], cells[6] = figure(them[0]), atLeast(them[0]/us[0], 25), figure(them[1]), atLeast(them[1]/us[1], 300)
		}
		row(cells...)
	}
}

func (b *bench) commands() {
	const tickets = 1000
	ours, _ := b.ours(tickets, nowhere)
	peer := b.peer(tickets)
	runs := func(p place, program string, args ...string) func() float64 {
		return func() float64 { return elapsed(func() { p.run(program, args...) }) }
	}
	connects := func(p place, program string, args ...string) func() float64 {
		return func() float64 {
			var c *client
			defer func() { c.close() }()
			return elapsed(func() { c = b.connect(p, tickets, program, args...) })
		}
	}
	heading("Commands with 1,000 tickets, ms", "command", "Downbeat", "Backlog.md", "faster (≥ 10×)")
	show := sideBySide(15, runs(ours, b.program("downbeat"), "ticket", "show", "TASK-500"), runs(peer, b.peerProgram(), "task", "view", "500", "--plain"))
	row("show a ticket", figure(show[0]), figure(show[1]), atLeast(show[1]/show[0], 10))
	start := sideBySide(15, connects(ours, b.program("downbeat"), "mcp"), connects(peer, b.peerProgram(), "mcp", "start"))
	row("start MCP, to initialized", figure(start[0]), figure(start[1]), atLeast(start[1]/start[0], 10))
}
