package conductor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/fulltext"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

const (
	maxTitle = 200
	maxBrief = 64 << 10
)

// Surface says where a thread is shown.
type Surface string

// The panel lists assistant and doctor threads. Code threads appear on their ticket, and probes nowhere.
const (
	SurfaceAssistant Surface = "assistant"
	SurfaceCode      Surface = "code"
	SurfaceDoctor    Surface = "doctor"
	SurfaceProbe     Surface = "probe"
	// SurfaceStep is the session of one agent step of a workflow.
	SurfaceStep Surface = "step"
)

// Playbook is a playbook as it was when a delivery began.
type Playbook struct {
	ID     string `json:"id"`
	Source string `json:"source"`
	Digest string `json:"digest"`
	Body   string `json:"body"`
}

// Thread is one conversation.
type Thread struct {
	Number    int64        `json:"-" gorm:"primaryKey"`
	ID        string       `json:"id"`
	ProjectID int64        `json:"projectId"`
	BoardID   int64        `json:"boardId"`
	TicketID  int64        `json:"-"`
	TicketKey string       `json:"ticketKey"`
	Surface   Surface      `json:"surface" ts_type:"'assistant'|'code'|'doctor'|'probe'|'step'"`
	Purpose   turn.Purpose `json:"purpose" ts_type:"string"`
	Title     string       `json:"title"`
	Engine    string       `json:"engine"`
	Mode      turn.Mode    `json:"mode" ts_type:"string"`
	// Options are laid over the engine's settings.
	Options turn.Options `json:"options" gorm:"serializer:json" ts_type:"Record<string,string>"`
	// Origins are labels such as "Autopilot".
	Origins []string `json:"origins" gorm:"serializer:json"`
	// Brief is the person's standing instructions.
	Brief       string     `json:"brief"`
	Playbook    *Playbook  `json:"playbook,omitempty" gorm:"serializer:json"`
	LastSeq     int64      `json:"lastSeq"`
	LastRunID   string     `json:"lastRunId"`
	ParkedUntil *time.Time `json:"parkedUntil,omitempty" ts_type:"string"`
	ParkGuessed bool       `json:"parkGuessed"`
	CreatedAt   time.Time  `json:"createdAt" ts_type:"string"`
	UpdatedAt   time.Time  `json:"updatedAt" ts_type:"string"`

	Archived bool  `json:"archived" gorm:"->"`
	State    State `json:"state" gorm:"->" ts_type:"'idle'|'running'|'stalled'|'permission'|'question'|'parked'|'stopped'|'interrupted'|'failed'"`
	// Activity is what a running agent is doing, as of the last second.
	Activity string `json:"activity" gorm:"->"`
	Running  bool   `json:"running" gorm:"->"`

	ParentID string `json:"-"`
	// ParentRunID is the run on whose account a step works.
	ParentRunID   string `json:"-" gorm:"->"`
	Shelf         string `json:"-"`
	SessionID     string `json:"-"`
	SessionEngine string `json:"-"`
	LimitedRuns   int    `json:"-"`
}

// State sums a thread up for a card or a list.
type State string

// The states that code outside the view acts on.
const (
	StatePermission State = "permission"
	StateQuestion   State = "question"
	StateParked     State = "parked"
)

// A finished ticket's thread is archived by derivation, so reopening or undoing the ticket brings it back.
const threadView = `SELECT * FROM (SELECT t.*,
	coalesce(r.status = 'running', false) AS running,
	coalesce((SELECT last_run_id FROM threads WHERE id = t.parent_id), '') AS parent_run_id,
	t.shelf = 'archived' OR (t.shelf = '' AND t.ticket_id <> 0 AND r.status IS NOT 'running'
		AND coalesce(NOT k.live OR k.status IN ('done', 'cancelled'), true)) AS archived,
	iif(r.status = 'running', coalesce(r.progress ->> 'activity', ''), '') AS activity,
	CASE
		WHEN EXISTS (SELECT 1 FROM pending WHERE thread_id = t.id AND answer IS NULL AND kind = 'permission') THEN 'permission'
		WHEN EXISTS (SELECT 1 FROM pending WHERE thread_id = t.id AND answer IS NULL) THEN 'question'
		WHEN r.status = 'running' THEN iif(r.progress ->> 'stalled', 'stalled', 'running')
		WHEN t.parked_until IS NOT NULL THEN 'parked'
		WHEN r.interrupted THEN 'interrupted'
		WHEN r.status = 'cancelled' THEN 'stopped'
		WHEN r.status = 'error' THEN 'failed'
		ELSE 'idle' END AS state
	FROM threads t LEFT JOIN runs r ON r.id = t.last_run_id LEFT JOIN tickets k ON k.id = t.ticket_id) `

func findThreads(db *gorm.DB, clause string, args ...any) ([]Thread, error) {
	threads := []Thread{}
	err := db.Raw(threadView+clause, args...).Scan(&threads).Error
	return threads, err
}

func findThread(db *gorm.DB, id string) (Thread, error) {
	threads, err := findThreads(db, "WHERE id = ?", id)
	if len(threads) == 0 {
		return Thread{}, cmp.Or(err, fault.New(fault.NotFound, "there is no thread %.40q. `downbeat thread list` shows the threads", id))
	}
	return threads[0], err
}

// Thread returns one thread.
func (c *Conductor) Thread(ctx context.Context, id string) (Thread, error) {
	thread, err := findThread(c.store.Read(ctx), id)
	if err != nil || !thread.Running || !c.recoverIfAbandoned(ctx, id) {
		return thread, err
	}
	return findThread(c.store.Read(ctx), id)
}

// change runs fn on a thread in one transaction.
func (c *Conductor) change(ctx context.Context, id string, fn func(tx *store.Tx, thread *Thread) error) error {
	return c.store.Write(ctx, func(tx *store.Tx) error {
		thread, err := findThread(tx.DB, id)
		if err != nil {
			return err
		}
		return fn(tx, &thread)
	})
}

func (t *Thread) touch(tx *store.Tx, kind string) { tx.Touch(kind, t.ProjectID, t.ID) }

func (t *Thread) save(tx *store.Tx, columns ...string) error {
	t.touch(tx, FeedThread)
	if slices.Contains(columns, "title") {
		if err := fulltext.Put(tx.DB, "thread_texts", -t.Number, t.Title); err != nil {
			return err
		}
	}
	return tx.Select(columns).UpdateColumns(t).Error
}

// NewThread describes a thread to create. Only ProjectID is required.
type NewThread struct {
	ProjectID int64 `json:"projectId"`
	// BoardID is the ticket's when there is one.
	BoardID   int64  `json:"boardId,omitempty"`
	TicketKey string `json:"ticketKey,omitempty"`
	// Title is otherwise taken from the first message.
	Title string `json:"title,omitempty"`
	// Engine is otherwise the first that is ready, starting with the one used last.
	Engine  string       `json:"engine,omitempty"`
	Mode    turn.Mode    `json:"mode,omitempty" ts_type:"string"`
	Options turn.Options `json:"options,omitempty" ts_type:"Record<string,string>"`

	// OrMenu falls back on the engine that has no model, when no other is installed.
	OrMenu bool `json:"-"`

	// By default a thread is an assistant's, for backlog turns.
	Surface  Surface      `json:"-"`
	Purpose  turn.Purpose `json:"-"`
	Origins  []string     `json:"-"`
	Playbook *Playbook    `json:"-"`
	// id and parentID are for a step.
	id, parentID string
}

// CreateThread makes a thread. It is not listed until it has a message, so it can be made early in order to Warm it.
func (c *Conductor) CreateThread(ctx context.Context, spec NewThread) (Thread, error) {
	thread := Thread{
		ID: cmp.Or(spec.id, ledger.NewID()), ParentID: spec.parentID, ProjectID: spec.ProjectID, BoardID: spec.BoardID, Title: oneLine(spec.Title, maxTitle),
		Surface: cmp.Or(spec.Surface, SurfaceAssistant), Purpose: cmp.Or(spec.Purpose, turn.Backlog),
		Engine: spec.Engine, Mode: cmp.Or(spec.Mode, turn.ModeAsk), Options: spec.Options,
		Origins: append([]string{}, spec.Origins...), Playbook: spec.Playbook, State: "idle",
	}
	if err := c.placeThread(ctx, &thread, spec.TicketKey); err != nil {
		return thread, err
	}
	if thread.Engine == "" {
		thread.Engine = c.chooseEngine(ctx, thread.Purpose, spec.OrMenu)
	}
	if err := c.checkSettings(&thread); err != nil {
		return thread, err
	}
	err := c.store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Create(&thread).Error; err != nil {
			return err
		}
		return thread.save(tx, "title")
	})
	return thread, err
}

func (c *Conductor) placeThread(ctx context.Context, thread *Thread, ticketKey string) error {
	if thread.Surface == SurfaceProbe {
		return nil
	}
	if ticketKey != "" {
		ticket, err := c.deps.Backlog.Get(ctx, thread.ProjectID, ticketKey)
		thread.ProjectID, thread.BoardID, thread.TicketID, thread.TicketKey = ticket.ProjectID, ticket.BoardID, ticket.ID, ticket.Key
		return err
	}
	project, err := c.deps.Backlog.Project(ctx, thread.ProjectID)
	if err == nil && thread.BoardID != 0 && boardOf(project, thread.BoardID) == nil {
		return fault.New(fault.NotFound, "%s has no board %d", project.Name, thread.BoardID)
	}
	return err
}

// ThreadPatch changes the fields that are set.
type ThreadPatch struct {
	Title *string `json:"title,omitempty"`
	Brief *string `json:"brief,omitempty"`
	// Changing the engine drops the old one's options. The new one is told the conversation so far.
	Engine  *string       `json:"engine,omitempty"`
	Mode    *turn.Mode    `json:"mode,omitempty" ts_type:"string"`
	Options *turn.Options `json:"options,omitempty" ts_type:"Record<string,string>"`
	// Archiving stops the thread and ends its agent. A restored thread no longer archives itself with its ticket.
	Archived *bool `json:"archived,omitempty"`
}

// UpdateThread applies a patch. Settings take effect at the next turn.
func (c *Conductor) UpdateThread(ctx context.Context, id string, patch ThreadPatch) (Thread, error) {
	if patch.Archived != nil && *patch.Archived {
		if _, err := c.Stop(ctx, id); err != nil {
			return Thread{}, err
		}
	}
	err := c.change(ctx, id, func(tx *store.Tx, thread *Thread) error {
		before := *thread
		if err := patch.apply(thread); err != nil {
			return err
		}
		if thread.Running && (thread.Engine != before.Engine || thread.Mode != before.Mode) {
			return fault.New(fault.Busy, "a run keeps the agent and permission mode it began with. Stop it, or wait for it to end")
		}
		if patch.Engine != nil || patch.Mode != nil || patch.Options != nil {
			if err := c.checkSettings(thread); err != nil {
				return err
			}
		}
		if thread.Mode != before.Mode {
			thread.touch(tx, FeedMode)
		}
		return thread.save(tx, "title", "brief", "engine", "mode", "options", "shelf")
	})
	if err != nil {
		return Thread{}, err
	}
	return c.Thread(ctx, id)
}

func (patch ThreadPatch) apply(thread *Thread) error {
	if patch.Title != nil {
		if thread.Title = oneLine(*patch.Title, maxTitle); thread.Title == "" {
			return fault.New(fault.Invalid, "a thread's title cannot be empty")
		}
	}
	if patch.Brief != nil {
		if thread.Brief = strings.TrimSpace(*patch.Brief); len(thread.Brief) > maxBrief {
			return fault.New(fault.Invalid, "a thread's brief can hold %d kB", maxBrief>>10)
		}
	}
	if patch.Engine != nil && *patch.Engine != thread.Engine {
		thread.Engine, thread.Options = *patch.Engine, nil
	}
	if patch.Mode != nil {
		thread.Mode = cmp.Or(*patch.Mode, turn.ModeAsk)
	}
	if patch.Options != nil {
		thread.Options = *patch.Options
	}
	if patch.Archived != nil {
		if thread.Shelf = "restored"; *patch.Archived {
			thread.Shelf = "archived"
		}
	}
	return nil
}

func deleteThreads(tx *store.Tx, where string, args ...any) error {
	err := tx.Exec(`DELETE FROM thread_texts WHERE rowid IN (WITH gone AS (SELECT id, number FROM threads WHERE `+where+`)
		SELECT -number FROM gone UNION ALL SELECT m.id FROM gone JOIN messages m ON m.thread_id = gone.id)`, args...).Error
	if err != nil {
		return err
	}
	return tx.Exec("DELETE FROM threads WHERE "+where, args...).Error
}
