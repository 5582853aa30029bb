package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"downbeat/app"
	"downbeat/backend/conductor"
	"downbeat/backend/profiles"
	"downbeat/backend/store"
	"downbeat/backend/turn"
	"downbeat/engines/enginetest"
)

func (b *bench) launches() {
	var memory [4][]float64
	sampler := func(slot int, p place, program string, args ...string) func() float64 {
		return func() float64 {
			w := b.launch(p, program, args...)
			defer w.close()
			// Before the inspector attaches, which takes memory of its own.
			time.Sleep(settling)
			memory[slot] = append(memory[slot], w.memory())
			return w.probe("drawn", slot > 0) - float64(w.launched.UnixMicro())/1000
		}
	}
	tools := filepath.Join(b.root, "build", "tools")
	samplers := []func() float64{sampler(0, b.repository(filepath.Join(b.dir, "project"), nowhere), filepath.Join(tools, "floor"), filepath.Join(tools, "floor-page"))}
	for i, tickets := range []int{20, 10_000, 100_000} {
		p, _ := b.ours(tickets, nowhere)
		samplers = append(samplers, sampler(i+1, p, b.program("downbeat-desktop")))
	}
	times := sideBySide(5, samplers...)
	heading("Launch to a drawn board", "window", "ms", "to the floor (≤ 1.5×)", "memory, MB", "to the floor (≤ 1.35×)")
	row("empty Wails and React (the floor)", figure(times[0]), "", figure(median(memory[0])), "")
	for i, name := range []string{"20 tickets", "10,000 tickets", "100,000 tickets"} {
		used := median(memory[i+1])
		row(name, figure(times[i+1]), atMost(times[i+1]/times[0], 1.5), figure(used), atMost(used/median(memory[0]), 1.35))
	}
}

// seedThread writes a thread straight into the database, since no agent would say so much so soon.
func (b *bench) seedThread(a *app.App, title string, messages int) {
	ctx, words := context.Background(), newWriter(b.seed, 3)
	thread := must(a.Conductor.CreateThread(ctx, conductor.NewThread{ProjectID: 1, Title: title, Engine: "model"}))
	check(a.Store.Write(ctx, func(tx *store.Tx) error {
		for seq := 1; seq <= messages; seq++ {
			role, block := turn.RoleAgent, turn.Block{Kind: turn.KindText, Text: "**" + words.text(3) + "** " + words.text(40)}
			switch {
			case seq == messages:
				block.Text = "The end of " + title
			case seq%4 == 1:
				role, block.Text = turn.RoleUser, words.text(15)
			case seq%4 == 2:
				block = turn.Block{Kind: turn.KindTrace, Trace: &turn.Trace{Name: "Read", Action: turn.ActionRead, OK: true, Outcome: turn.OutcomeSuccess, Output: words.text(200)}}
			}
			check(tx.Exec("INSERT INTO messages (thread_id, seq, role, run_id, at, block) VALUES (?, ?, ?, '', ?, ?)", thread.ID, seq, role, tx.Now, string(must(json.Marshal(block)))).Error)
		}
		return tx.Exec("UPDATE threads SET last_seq = ? WHERE id = ?", messages, thread.ID).Error
	}))
}

func (b *bench) panel() {
	model := enginetest.NewModel()
	defer model.Close()
	p, home := b.ours(10_000, model.URL)
	a := must(app.Open(context.Background(), app.Options{Home: home, Env: p.env}))
	must(a.Profiles.Add(context.Background(), profiles.Draft{Name: "Scripted", Provider: "compatible", BaseURL: model.URL, Model: "m"}))
	b.seedThread(a, "Short", 20)
	b.seedThread(a, "Long", 10_000)
	check(a.Close())
	w := b.launch(p, b.program("downbeat-desktop"))
	defer w.close()

	heading("The panel, beside a board of 10,000 tickets, ms", "what", "small or idle", "large or busy", "ratio (≤ 2×)")
	opened := sideBySide(7, func() float64 { return w.probe("openThread", "Short") }, func() float64 { return w.probe("openThread", "Long") })
	row("open a thread of 20 or 10,000 messages", figure(opened[0]), figure(opened[1]), atMost(opened[1]/opened[0], 2))

	typing, dragging := w.probe("typing"), w.probe("dragging")
	var reply enginetest.Reply
	for range 400 {
		reply = append(reply, enginetest.Step{Text: "streamed ", Repeat: 40, EveryMS: 5}, enginetest.Step{Text: "\n\n"})
	}
	model.Script(enginetest.On("Stream", reply))
	w.probe("stream", 8)
	busyTyping, busyDragging := w.probe("typing"), w.probe("dragging")
	const load = ", idle or with 8 runs at 200 events a second"
	row("95th-percentile frame while typing"+load, figure(typing), figure(busyTyping), atMost(busyTyping/typing, 2))
	row("95th-percentile frame while dragging"+load, figure(dragging), figure(busyDragging), atMost(busyDragging/dragging, 2))
}

// enterInWindow returns a sampler of the time from the Enter key to the reply's first text in the page.
func (b *bench) enterInWindow(model *enginetest.Model) (sample func() float64, w *window) {
	p, _ := b.ours(20, model.URL, "claude-code")
	w, turns := b.launch(p, b.program("downbeat-desktop")), 0
	return func() float64 {
		turns++
		text := fmt.Sprintf("message %d.", turns)
		model.Script(enginetest.On(text, enginetest.Reply{{Text: "Reply to " + text}}))
		return w.probe("firstText", text, typing.Milliseconds())
	}, w
}
