package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"downbeat/backend/conductor"
	"downbeat/backend/turn"
)

// follower shows a thread as it runs, and puts its questions to the person at the terminal.
type follower struct {
	*session
	flags *runFlags
	// seq is the last message shown, and streamed is the part of the next that has been.
	seq      int64
	streamed string

	mu sync.Mutex
	// asking is the question that the next line typed answers.
	asking   *conductor.Pending
	listener sync.Once
}

// follow streams a thread from where it stood before sent, until it rests, and reports its last run.
func (s *session) follow(ctx context.Context, before conductor.Thread, sent conductor.Sent, flags *runFlags) error {
	if sent.Queued {
		say("A run is already going on this thread; your message is queued for it.")
	}
	f := &follower{session: s, flags: flags, seq: before.LastSeq}
	var last conductor.Snapshot
	err := s.Conductor.Follow(ctx, before.ID, func() (done bool, err error) {
		for {
			last, err = s.Conductor.Snapshot(ctx, conductor.Window{ThreadID: before.ID, After: f.seq, FromStart: true})
			if f.show(last); err != nil || f.seq >= last.Thread.LastSeq {
				break
			}
		}
		if last.Pending != nil && atTerminal() {
			f.prompt(ctx, *last.Pending)
			return false, err
		}
		return !last.Thread.Running || last.Thread.State == conductor.StatePermission, err
	})
	if ctx.Err() != nil && !sent.Queued {
		if ctx, err = context.WithoutCancel(ctx), nil; last.Thread.ID == "" || last.Thread.Running {
			_, err = s.Conductor.Stop(ctx, before.ID)
			last.Pending = nil
		}
	}
	if err != nil {
		return err
	}
	return s.report(ctx, cmp.Or(last.Thread.LastRunID, sent.RunID), last.Pending)
}

func (f *follower) show(snapshot conductor.Snapshot) {
	for _, message := range snapshot.Messages {
		f.seq = message.Seq
		switch block := message.Block; {
		case f.json || message.Role == turn.RoleUser:
		case block.Kind == turn.KindText:
			f.stream(block.Text)
			fmt.Println()
			f.streamed = ""
		case slices.ContainsFunc(snapshot.Runs, func(run conductor.Run) bool {
			return run.ID == message.RunID && run.Error == block.Text && run.Error != ""
		}):
			// The command ends with this error.
			if block.Details != "" {
				say("%s", block.Details)
			}
		case block.Kind != turn.KindQuestion:
			say("%s", describeBlock(block))
		}
	}
	if snapshot.Live != nil && !f.json && f.seq >= snapshot.Thread.LastSeq {
		f.stream(snapshot.Live.Text)
	}
}

func (f *follower) stream(text string) {
	rest, continues := strings.CutPrefix(text, f.streamed)
	if !continues {
		fmt.Println()
	}
	fmt.Print(printable(rest))
	f.streamed = text
}

func (f *follower) prompt(ctx context.Context, pending conductor.Pending) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.asking != nil && f.asking.ID == pending.ID {
		return
	}
	f.asking = &pending
	fmt.Fprint(os.Stderr, printable(describePending(pending))+"\n> ")
	f.listener.Do(func() { go f.readAnswers(ctx) })
}

// readAnswers runs beside the follower, which must notice a question that is answered from the window instead.
func (f *follower) readAnswers(ctx context.Context) {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		f.mu.Lock()
		pending := *f.asking
		f.mu.Unlock()
		reply := pending.Typed(lines.Text())
		reply.Approver = f.flags.approver()
		if _, err := f.Conductor.Answer(ctx, reply); err != nil {
			fmt.Fprint(os.Stderr, printable(err.Error())+"\n> ")
		}
	}
	// With its input closed, the terminal can answer nothing more.
	f.mu.Lock()
	threadID := f.asking.ThreadID
	f.mu.Unlock()
	_, _ = f.Conductor.Stop(ctx, threadID)
}

// report prints a run, and returns the error that gives its exit code.
func (s *session) report(ctx context.Context, runID string, pending *conductor.Pending) error {
	run, err := s.Conductor.Run(ctx, runID)
	if err != nil {
		return err
	}
	var result any = run
	if s.result != nil {
		if result, err = s.result(ctx); err != nil {
			return err
		}
	}
	if err := s.print(result, ""); err != nil {
		return err
	}
	if !s.json {
		say("%s", strings.TrimPrefix(run.Figures+" · thread "+run.ThreadID+" · run "+run.ID, " · "))
	}
	again := fmt.Sprintf("To go on: downbeat ask --thread %s Continue", run.ThreadID)
	switch {
	case pending != nil:
		return errWaiting{fmt.Errorf("waiting for you: %s\nAnswer with: downbeat answer %s VALUE", describePending(*pending), run.ThreadID)}
	case run.ParkedUntil != nil:
		return errWaiting{fmt.Errorf("%s\nThe thread is parked until %s, when the window or `downbeat serve` continues it", run.Error, localTime(*run.ParkedUntil))}
	case run.Status == conductor.StatusError:
		return errors.New(run.Error + "\nNothing was lost. " + again)
	case run.Status == conductor.StatusCancelled:
		return errors.New("the run was stopped. " + again)
	}
	return nil
}
