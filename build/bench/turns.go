package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"downbeat/app"
	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/proc"
	"downbeat/engines/enginetest"
)

// typing is how long the person takes over a message, and so how long an agent has to warm up or settle.
const typing = 1500 * time.Millisecond

// turns times a message to its first text, in the backend and in the window, beside the same Claude Code driven with nothing between.
func (b *bench) turns() {
	ctx, model := context.Background(), enginetest.NewModel()
	defer model.Close()
	home := must(enginetest.NewHome(b.folder(), model.URL, "claude-code"))
	a := must(app.Open(ctx, app.Options{Home: b.folder(), Env: home.Env}))
	defer a.Close()
	project := must(a.Backlog.CreateProject(ctx, backlog.NewProject{Name: "Shop", Prefix: "SHOP", Folder: b.folder()}))
	texts := make(chan struct{}, 1)
	a.Conductor.Listen(func(event conductor.Event) {
		if event.Kind == conductor.EventDelta && event.Text != "" && len(texts) == 0 {
			texts <- struct{}{}
		}
	})

	newThread := func() string {
		id := must(a.Conductor.CreateThread(ctx, conductor.NewThread{ProjectID: project.ID, Engine: "claude-code"})).ID
		check(a.Conductor.Warm(ctx, id))
		return id
	}
	send := func(id string) float64 {
		time.Sleep(typing)
		took := elapsed(func() {
			must(a.Conductor.Send(ctx, conductor.Message{ThreadID: id, Text: "Hello"}))
			<-texts
		})
		must(a.Conductor.Wait(ctx, id))
		return took
	}
	thread, bare := newThread(), b.bareAgent(home)
	defer bare.End()

	heading("Message to first text, in ms", "turn", "Downbeat", "bare agent", "ratio (target ≤ 1.5×)")
	first := sideBySide(7, func() float64 {
		id := newThread()
		defer func() { check(a.Conductor.Release(ctx, id)) }()
		return send(id)
	}, func() float64 {
		fresh := b.bareAgent(home)
		defer fresh.End()
		return fresh.send()
	})
	inWindow, w := b.enterInWindow(model)
	defer w.close()
	later := sideBySide(9, func() float64 { return send(thread) }, bare.send, inWindow)
	row("first, started while typing", figure(first[0]), figure(first[1]), atMost(first[0]/first[1], 1.5))
	row("later", figure(later[0]), figure(later[1]), atMost(later[0]/later[1], 1.5))
	row("later, from Enter to text in the window", figure(later[2]), figure(later[1]), atMost(later[2]/later[1], 1.5))
}

type bareAgent struct {
	*proc.Process
	lines *bufio.Reader
}

func (b *bench) bareAgent(home enginetest.Home) bareAgent {
	args := strings.Fields("--print --input-format=stream-json --output-format=stream-json --verbose --include-partial-messages")
	process := must(b.supervisor.Start(proc.Command{Path: "claude", Args: args, Dir: b.folder(), Env: home.Env}))
	return bareAgent{process, bufio.NewReader(process.Stdout)}
}

func (a bareAgent) send() float64 {
	until := func(mark string) {
		for !bytes.Contains(must(a.lines.ReadBytes('\n')), []byte(mark)) {
		}
	}
	time.Sleep(typing)
	defer until(`"type":"result"`)
	return elapsed(func() {
		must(fmt.Fprintln(a.Stdin, `{"type":"user","message":{"role":"user","content":"Hello"}}`))
		until(`"text_delta"`)
	})
}
