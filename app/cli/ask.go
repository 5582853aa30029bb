package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"downbeat/backend/conductor"
	"downbeat/backend/fault"
	"downbeat/backend/media"
	"downbeat/backend/turn"
)

func (s *session) askCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "ask TEXT",
		Short: "Take one turn with an agent, in a new or an existing thread",
		Long:  "Take one turn with an agent, in a new or an existing thread. TEXT may be - to read standard input.",
		Args:  cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	name := command.Flags().String("thread", "", "continue the thread with this `ID`, or this ticket's")
	files := command.Flags().StringArray("attach", nil, "attach a `FILE` (repeatable)")
	_ = command.RegisterFlagCompletionFunc("thread", s.completeThreads())
	flags := s.addRunFlags(command)
	return s.personDoes(command, func(ctx context.Context, args []string) (err error) {
		message := conductor.Message{Approver: flags.approver()}
		if message.Text, err = orStdin(args[0]); err != nil {
			return err
		}
		if message.Attachments, err = s.attach(*files); err != nil {
			return err
		}
		thread, err := s.threadToAsk(ctx, *name, flags)
		if err != nil {
			return err
		}
		message.ThreadID = thread.ID
		sent, err := s.Conductor.Send(ctx, message)
		if err != nil {
			return err
		}
		return s.follow(ctx, thread, sent, flags)
	})
}

func (s *session) attach(paths []string) (attached []turn.Media, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > media.MaxSize) {
			return nil, fault.New(fault.Invalid, "%s must be a file of at most %d MB", path, media.MaxSize>>20)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		item, err := s.Media.Put(path, data)
		if err != nil {
			return nil, err
		}
		attached = append(attached, item)
	}
	return attached, nil
}

func (s *session) threadToAsk(ctx context.Context, name string, flags *runFlags) (conductor.Thread, error) {
	if name != "" {
		thread, err := s.thread(ctx, name)
		if err != nil {
			return thread, err
		}
		return s.Conductor.UpdateThread(ctx, thread.ID, flags.patch())
	}
	call, err := s.caller(ctx)
	if err != nil {
		return conductor.Thread{}, err
	}
	return s.Conductor.CreateThread(ctx, conductor.NewThread{
		ProjectID: call.Actor.ProjectID, BoardID: call.BoardID, Engine: flags.engine, Mode: flags.mode, Options: flags.options(),
	})
}

func (s *session) answerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "answer THREAD VALUE",
		Short: "Answer a thread's waiting question",
		Long: "Answer a thread's waiting question with an option, its number, or your own words.\n" +
			"A permission request takes once, ticket, always or deny; a reason may follow deny.",
		Args: cobra.ExactArgs(2), ValidArgsFunction: s.completeThreads(),
	}
	question := command.Flags().String("question", "", "refuse unless the waiting question has this `ID`")
	flags := &runFlags{}
	flags.addAllow(command)
	return s.personDoes(command, func(ctx context.Context, args []string) error {
		thread, err := s.thread(ctx, args[0])
		if err != nil {
			return err
		}
		pending, err := s.Conductor.Pending(ctx, thread.ID)
		if pending == nil {
			return cmp.Or(err, fault.New(fault.Stale, "no question is waiting on that thread. To say something, use `downbeat ask --thread %s TEXT`", thread.ID))
		}
		reply := pending.Typed(args[1])
		reply.QuestionID, reply.Approver = cmp.Or(*question, pending.ID), flags.approver()
		sent, err := s.Conductor.Answer(ctx, reply)
		if err != nil {
			return err
		}
		if sent.Queued && thread.Running {
			// The run belongs to another process, which shows it.
			run, err := s.Conductor.Run(ctx, sent.RunID)
			if err != nil {
				return err
			}
			return s.print(run, "Answered. The run goes on.")
		}
		thread.LastSeq++
		return s.follow(ctx, thread, conductor.Sent{RunID: sent.RunID}, flags)
	})
}

func (s *session) stopCommand() *cobra.Command {
	command := &cobra.Command{Use: "stop THREAD", Short: "Stop a thread's run and its processes", Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeThreads()}
	return s.does(command, func(ctx context.Context, args []string) error {
		thread, err := s.thread(ctx, args[0])
		if err != nil {
			return err
		}
		run, err := s.Conductor.Stop(ctx, thread.ID)
		if err != nil {
			return err
		}
		if !thread.Running {
			return s.print(run, "Nothing was running.")
		}
		return s.print(run, "Stopped.")
	})
}
