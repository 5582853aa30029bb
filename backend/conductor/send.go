package conductor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"downbeat/backend/fault"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

// Limits on one message from the person.
const (
	MaxText        = 1 << 20
	MaxAttachments = 20
	maxFocus       = 50
	titleLength    = 60
)

// ContinueText picks a thread up after a stop, a crash or a limit.
const ContinueText = "Continue where you left off."

// Message is something the person says.
type Message struct {
	ThreadID string       `json:"threadId"`
	Text     string       `json:"text"`
	Focus    []turn.Focus `json:"focus,omitempty"`
	// Attachments come from media.Store.Put.
	Attachments []turn.Media `json:"attachments,omitempty"`
	// Approver decides permission requests in place of the person, for the run that this starts.
	Approver Approver `json:"-"`
}

// Approver returns false to leave a request to the person.
type Approver func(request turn.Permission) (decision turn.Decision, decided bool)

// Sent is the outcome of sending.
type Sent struct {
	// RunID is the run that began or, when Queued, the one already going.
	RunID  string `json:"runId"`
	Queued bool   `json:"queued"`
}

// Send starts a run and returns at once. During a run the message is queued: it goes into that run if the engine
// can take it, and otherwise into the next.
func (c *Conductor) Send(ctx context.Context, message Message) (sent Sent, err error) {
	block := turn.Block{Kind: turn.KindText, Text: message.Text, Focus: message.Focus, Attachments: message.Attachments}
	if err := c.checkMessage(ctx, message.ThreadID, block); err != nil {
		return sent, err
	}
	return c.advance(ctx, message.ThreadID, message.Approver, func(tx *store.Tx, thread *Thread) error {
		if taken, err := c.routeToWorkflow(tx, thread, block); taken || err != nil {
			return err
		}
		return thread.enqueue(tx, block)
	})
}

func (c *Conductor) checkMessage(ctx context.Context, threadID string, block turn.Block) error {
	switch {
	case strings.TrimSpace(block.Text) == "" && len(block.Attachments) == 0:
		return fault.New(fault.Invalid, "the message is empty")
	case len(block.Text) > MaxText:
		return fault.New(fault.Invalid, "a message can hold %d MB, and this one has %d bytes. Put the text in a file and name that", MaxText>>20, len(block.Text))
	case len(block.Attachments) > MaxAttachments || len(block.Focus) > maxFocus:
		return fault.New(fault.Invalid, "a message can have %d attachments and %d references", MaxAttachments, maxFocus)
	}
	for _, attachment := range block.Attachments {
		if err := c.CheckAttachment(ctx, threadID, attachment); err != nil {
			return err
		}
	}
	return nil
}

// CheckAttachment refuses a stored file that the thread's engine cannot read.
func (c *Conductor) CheckAttachment(ctx context.Context, threadID string, attachment turn.Media) error {
	thread, err := findThread(c.store.Read(ctx), threadID)
	if err != nil {
		return err
	}
	engine, err := c.Engine(thread.Engine)
	if err != nil {
		return err
	}
	_, mediaType, err := c.deps.Media.Get(attachment.ID)
	if err != nil {
		return err
	}
	switch info := engine.Describe(); {
	case len(info.Takes) == 0:
		return fault.New(fault.Invalid, "%s takes no attachments. Remove %s, or choose another agent", info.Title, attachment.Name)
	case !slices.Contains(info.Takes, mediaType) || mediaType != attachment.Type:
		return fault.New(fault.Invalid, "%s cannot read %s (%s). It takes: %s", info.Title, attachment.Name, mediaType, strings.Join(info.Takes, ", "))
	}
	return nil
}

// Continue picks up a thread that was stopped, interrupted or parked, with its queued messages if it has any.
// A non-empty engine takes the thread over first.
func (c *Conductor) Continue(ctx context.Context, threadID, engine string) (Sent, error) {
	if engine != "" {
		if _, err := c.UpdateThread(ctx, threadID, ThreadPatch{Engine: &engine}); err != nil {
			return Sent{}, err
		}
	}
	return c.advance(ctx, threadID, nil, queueContinue)
}

func queueContinue(tx *store.Tx, thread *Thread) error {
	queue, err := readQueue(tx.DB, thread.ID)
	if err != nil || len(queue) > 0 || thread.Running {
		return err
	}
	unfinished, err := thread.unfinishedWorkflow(tx)
	if unfinished != "" {
		return thread.cue(tx, unfinished)
	}
	return cmp.Or(err, thread.enqueue(tx, turn.Block{Kind: turn.KindText, Text: ContinueText}))
}

// RetryWith sends the person's last message again, on another engine that is ready. except may be empty.
func (c *Conductor) RetryWith(ctx context.Context, threadID, except string) (Sent, error) {
	thread, err := c.Thread(ctx, threadID)
	if err != nil {
		return Sent{}, err
	}
	var seq int64
	err = c.store.Read(ctx).Raw("SELECT seq FROM messages WHERE thread_id = ? AND role = 'user' ORDER BY seq DESC LIMIT 1", threadID).Scan(&seq).Error
	if err != nil {
		return Sent{}, err
	}
	last, err := readMessages(c.store.Read(ctx), threadID, seq-1, seq+1, 1, false)
	if len(last) == 0 {
		return Sent{}, cmp.Or(err, fault.New(fault.NotFound, "this thread has no message to send again"))
	}
	engine := c.ReadyEngine(ctx, thread.Purpose, except)
	if engine == "" {
		return Sent{}, fault.New(fault.NotReady, "no other agent is ready. Set one up in Settings, under Agents")
	}
	if _, err := c.UpdateThread(ctx, threadID, ThreadPatch{Engine: &engine}); err != nil {
		return Sent{}, err
	}
	block := last[0].Block
	return c.Send(ctx, Message{ThreadID: threadID, Text: block.Text, Focus: block.Focus, Attachments: block.Attachments})
}

// advance makes a change to a thread and, in the same transaction, begins a run if it now has input and none is going.
func (c *Conductor) advance(ctx context.Context, threadID string, approver Approver, change func(*store.Tx, *Thread) error) (sent Sent, err error) {
	err = c.withSeat(ctx, threadID, func(s *seat) error {
		var run *activeRun
		err := c.change(ctx, threadID, func(tx *store.Tx, thread *Thread) (err error) {
			if s == nil && !thread.Running {
				return errNeedSeat
			}
			if err := change(tx, thread); err != nil {
				return err
			}
			if !thread.Running {
				run, err = s.beginIfDue(tx, thread, approver)
			}
			sent = Sent{RunID: thread.LastRunID, Queued: run == nil}
			return err
		})
		if err == nil && run != nil {
			s.runs <- run
		}
		return err
	})
	return sent, err
}

// beginIfDue begins a run when a workflow is cued, when there are queued messages, or when every question has its answer.
func (s *seat) beginIfDue(tx *store.Tx, thread *Thread, approver Approver) (*activeRun, error) {
	var cued string
	err := tx.Raw("DELETE FROM queue WHERE seq = (SELECT min(seq) FROM queue WHERE thread_id = ? AND workflow_run <> '') RETURNING workflow_run", thread.ID).Scan(&cued).Error
	if err != nil {
		return nil, err
	}
	if cued != "" {
		return s.begin(tx, thread, approver, cued)
	}
	queue, err := readQueue(tx.DB, thread.ID)
	if err != nil {
		return nil, err
	}
	questions, err := readPending(tx.DB, "thread_id = ? AND kind = 'ask' ORDER BY seq", thread.ID)
	if err != nil {
		return nil, err
	}
	unanswered := slices.ContainsFunc(questions, func(question Pending) bool { return question.Answer == nil })
	if len(queue) == 0 && (len(questions) == 0 || unanswered) {
		return nil, nil
	}
	run, err := s.begin(tx, thread, approver, "")
	if err != nil {
		return nil, err
	}
	for _, question := range questions {
		run.takeQuestion(question)
	}
	for _, queued := range queue {
		run.said = append(run.said, queued.Block)
		if err := thread.appendMessage(tx, turn.RoleUser, run.run.ID, queued.Block); err != nil {
			return nil, err
		}
	}
	if thread.Title == "" && len(queue) > 0 {
		thread.Title = cmp.Or(oneLine(queue[0].Block.Text, titleLength), "Attachment")
		run.call.Actor.Label = thread.Title
		if err := thread.save(tx, "title"); err != nil {
			return nil, err
		}
	}
	thread.touch(tx, FeedQueue)
	thread.touch(tx, FeedPending)
	return run, errors.Join(
		tx.Exec("DELETE FROM queue WHERE thread_id = ? AND workflow_run = ''", thread.ID).Error,
		tx.Exec("DELETE FROM pending WHERE thread_id = ? AND kind = 'ask'", thread.ID).Error)
}

func (r *activeRun) takeQuestion(question Pending) {
	if question.Answer == nil {
		r.notes = append(r.notes, fmt.Sprintf("You asked: %q. The person sent the message below rather than pick an answer.", question.Question.Text))
		return
	}
	r.notes = append(r.notes, fmt.Sprintf("You asked: %q. The person answered: %q.", question.Question.Text, question.Answer.Text))
	r.said = append(r.said, turn.Block{Text: question.Answer.Text})
}

func (s *seat) begin(tx *store.Tx, thread *Thread, approver Approver, workflowRun string) (*activeRun, error) {
	run := Run{
		ID: ledger.NewID(), ThreadID: thread.ID, Status: StatusRunning, Engine: thread.Engine, StartedAt: tx.Now,
		Playbooks: []string{}, Playbook: thread.Playbook, AfterSeq: thread.LastSeq, WorkflowRun: workflowRun,
	}
	active := &activeRun{seat: s, run: run, approver: approver, previousRunID: thread.LastRunID, heard: tx.Now}
	thread.LastRunID, thread.ParkedUntil, thread.Running = run.ID, nil, true
	if thread.Shelf == "archived" {
		thread.Shelf = "restored"
	}
	active.thread, active.call = *thread, s.c.callOf(*thread, run.ID)
	thread.touch(tx, FeedRun)
	return active, errors.Join(tx.Create(&run).Error, thread.save(tx, "last_run_id", "parked_until", "shelf"))
}

// Stop ends a thread's run and the agent's processes, wherever they are, and returns the run once it has ended.
// It also drops the thread's waiting question and its park.
func (c *Conductor) Stop(ctx context.Context, threadID string) (Run, error) {
	err := c.change(ctx, threadID, func(tx *store.Tx, thread *Thread) error {
		thread.ParkedUntil = nil
		thread.touch(tx, FeedRun)
		thread.touch(tx, FeedPending)
		return errors.Join(
			tx.Exec("UPDATE runs SET stop_requested = true WHERE thread_id = ? AND status = 'running'", threadID).Error,
			tx.Exec("DELETE FROM pending WHERE thread_id = ? AND kind <> 'permission'", threadID).Error,
			tx.Exec("DELETE FROM queue WHERE thread_id = ? AND workflow_run <> ''", threadID).Error,
			thread.save(tx, "parked_until"))
	})
	if err != nil {
		return Run{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, handOver,
		fault.New(fault.Busy, "the run was told to stop, but the Downbeat process that drives it does not respond. Ending that process ends its agents too"))
	defer cancel()
	return c.Wait(ctx, threadID)
}
