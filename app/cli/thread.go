package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"downbeat/backend/conductor"
	"downbeat/backend/turn"
)

func (s *session) threadCommand() *cobra.Command {
	return group("thread", "List, read and change threads", s.threadList(), s.threadShow(), s.threadEdit(), s.threadBrief())
}

func (s *session) threadList() *cobra.Command {
	query := conductor.ThreadQuery{All: true}
	command := &cobra.Command{Use: "list", Short: "List or search the project's threads", Args: cobra.NoArgs}
	command.Flags().StringVar(&query.Search, "search", "", "only threads with these words")
	command.Flags().BoolVar(&query.Archived, "archived", false, "list the archive")
	command.Flags().IntVar(&query.Limit, "limit", 100, "at most `N` threads")
	return s.does(command, func(ctx context.Context, _ []string) error {
		call, err := s.caller(ctx)
		if err != nil {
			return err
		}
		query.ProjectID = call.Actor.ProjectID
		threads, err := s.Conductor.Threads(ctx, query)
		if err != nil {
			return err
		}
		return s.print(threads, table(threads, "No threads match. Start one with `downbeat ask TEXT`.", func(t conductor.Thread) []string {
			return []string{t.ID, string(t.State), t.Engine, t.Title}
		}))
	})
}

// wholeThread is what `thread show --json` prints.
type wholeThread struct {
	conductor.Thread
	Messages []turn.Message     `json:"messages"`
	Runs     []conductor.Run    `json:"runs"`
	Pending  *conductor.Pending `json:"pending"`
	Queue    []conductor.Queued `json:"queue"`
	Cards    []turn.Card        `json:"cards"`
	Live     *conductor.Live    `json:"live"`
}

func (s *session) threadShow() *cobra.Command {
	command := &cobra.Command{Use: "show ID", Short: "Print a thread, named by its id or its ticket's key", Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeThreads()}
	last := command.Flags().Int64("last", 0, "only the last `N` messages")
	return s.does(command, func(ctx context.Context, args []string) error {
		thread, err := s.thread(ctx, args[0])
		if err != nil {
			return err
		}
		window := conductor.Window{ThreadID: thread.ID, FromStart: true, Limit: conductor.MaxMessages}
		if *last > 0 {
			window.After = max(0, thread.LastSeq-*last)
		}
		whole, err := s.readThread(ctx, window)
		if err != nil {
			return err
		}
		return s.print(whole, whole.describe())
	})
}

func (s *session) readThread(ctx context.Context, window conductor.Window) (wholeThread, error) {
	whole := wholeThread{Messages: []turn.Message{}, Runs: []conductor.Run{}}
	seen := map[string]bool{}
	for {
		page, err := s.Conductor.Snapshot(ctx, window)
		if err != nil {
			return whole, err
		}
		whole.Thread, whole.Pending, whole.Queue, whole.Cards, whole.Live = page.Thread, page.Pending, page.Queue, page.Cards, page.Live
		whole.Messages = append(whole.Messages, page.Messages...)
		window.After += int64(len(page.Messages))
		finished := len(page.Messages) == 0 || window.After >= page.Thread.LastSeq
		for _, run := range page.Runs {
			// Every page carries the latest run, which belongs at the end.
			if !seen[run.ID] && (finished || run.ID != page.Thread.LastRunID) {
				if run, err = s.Conductor.Run(ctx, run.ID); err != nil {
					return whole, err
				}
				seen[run.ID], whole.Runs = true, append(whole.Runs, run)
			}
		}
		if finished {
			return whole, nil
		}
	}
}

func (t wholeThread) describe() string {
	parts := []string{fmt.Sprintf("%s\n%s · %s · %s", t.Title, t.ID, t.Engine, t.State)}
	for _, message := range t.Messages {
		text := describeBlock(message.Block)
		if message.Role == turn.RoleUser {
			text = "> " + strings.ReplaceAll(text, "\n", "\n> ")
		}
		parts = append(parts, text)
	}
	if t.Live != nil {
		parts = append(parts, t.Live.Text+"…")
	} else if len(t.Runs) > 0 {
		parts = append(parts, t.Runs[len(t.Runs)-1].Figures)
	}
	for _, queued := range t.Queue {
		parts = append(parts, "Queued: "+queued.Block.Text)
	}
	if t.Pending != nil {
		parts = append(parts, "Waiting for you: "+describePending(*t.Pending))
	}
	return strings.Join(parts, "\n\n")
}

func (s *session) threadEdit() *cobra.Command {
	var patch conductor.ThreadPatch
	command := &cobra.Command{Use: "edit ID", Short: "Rename, brief, archive or restore a thread", Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeThreads()}
	optional(command, &patch.Title, "title", "its new `TITLE`")
	optional(command, &patch.Brief, "brief", "its standing instructions")
	toggle(command, &patch.Archived, "archive", "stop it and put it away", "restore", "take it out of the archive")
	return s.personDoes(command, func(ctx context.Context, args []string) error {
		thread, err := s.thread(ctx, args[0])
		if err == nil {
			thread, err = s.Conductor.UpdateThread(ctx, thread.ID, patch)
		}
		if err != nil {
			return err
		}
		return s.print(thread, thread.ID+"  "+thread.Title)
	})
}

func (s *session) threadBrief() *cobra.Command {
	command := &cobra.Command{
		Use: "brief ID", Short: "Print a thread's instructions and recap, for an agent that you run yourself", Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeThreads(),
	}
	return s.does(command, func(ctx context.Context, args []string) error {
		thread, err := s.thread(ctx, args[0])
		if err != nil {
			return err
		}
		brief, err := s.Conductor.Brief(ctx, thread.ID)
		if err != nil {
			return err
		}
		return s.print(map[string]string{"brief": brief}, brief)
	})
}
