package backlog

import (
	"time"

	"downbeat/backend/ledger"
)

// Status is a ticket's column.
type Status string

// The statuses, in board order.
const (
	StatusBacklog    Status = "backlog"
	StatusTodo       Status = "todo"
	StatusInProgress Status = "in_progress"
	StatusInReview   Status = "in_review"
	StatusDone       Status = "done"
	StatusCancelled  Status = "cancelled"
)

// Statuses lists them in board order.
func Statuses() []Status {
	return []Status{StatusBacklog, StatusTodo, StatusInProgress, StatusInReview, StatusDone, StatusCancelled}
}

// Closed reports whether a ticket no longer holds up those that wait for it.
func (s Status) Closed() bool { return s == StatusDone || s == StatusCancelled }

// Priority says how soon a ticket matters.
type Priority string

// The priorities, lowest first.
const (
	PriorityNone   Priority = "none"
	PriorityLow    Priority = "low"
	PriorityMedium Priority = "medium"
	PriorityHigh   Priority = "high"
	PriorityUrgent Priority = "urgent"
)

// Priorities lists them, lowest first.
func Priorities() []Priority {
	return []Priority{PriorityNone, PriorityLow, PriorityMedium, PriorityHigh, PriorityUrgent}
}

// Kind tells an epic from a ticket.
type Kind string

// The kinds of ticket.
const (
	KindTicket Kind = "ticket"
	KindEpic   Kind = "epic"
)

// Kinds lists them.
func Kinds() []Kind { return []Kind{KindTicket, KindEpic} }

// WorkType says whether a ticket is delivered as code.
type WorkType string

// The types of work.
const (
	WorkCoding  WorkType = "coding"
	WorkGeneral WorkType = "general"
)

// WorkTypes lists them.
func WorkTypes() []WorkType { return []WorkType{WorkCoding, WorkGeneral} }

// Criterion is one thing that must be true for a ticket to be done.
type Criterion struct {
	Text string `json:"text"`
	Done bool   `json:"done"`
}

// Claim says who has taken a ticket.
type Claim struct {
	Author ledger.Author `json:"author"`
	RunID  string        `json:"runId"`
}

// Summary is a ticket as lists show it.
type Summary struct {
	ID        int64    `json:"id"`
	Key       string   `json:"key"`
	ProjectID int64    `json:"projectId"`
	BoardID   int64    `json:"boardId"`
	Title     string   `json:"title"`
	Status    Status   `json:"status" ts_type:"'backlog'|'todo'|'in_progress'|'in_review'|'done'|'cancelled'"`
	Priority  Priority `json:"priority" ts_type:"'none'|'low'|'medium'|'high'|'urgent'"`
	Kind      Kind     `json:"kind" ts_type:"'ticket'|'epic'"`
	WorkType  WorkType `json:"workType" ts_type:"'coding'|'general'"`
	Labels    []string `json:"labels"`
	// Parent, BlockedBy and WaitingOn hold keys. WaitingOn is the part of BlockedBy that is still open.
	Parent    string   `json:"parent"`
	BlockedBy []string `json:"blockedBy"`
	WaitingOn []string `json:"waitingOn"`
	// Children counts the tickets under this one that are not cancelled; ChildrenDone, those that are done.
	Children     int    `json:"children"`
	ChildrenDone int    `json:"childrenDone"`
	Locked       bool   `json:"locked"`
	Trashed      bool   `json:"trashed"`
	Claim        *Claim `json:"claim,omitempty"`
	Version      int64  `json:"version"`
	Branch       string `json:"branch"`
	Worktree     string `json:"worktree"`
	// Position orders a column.
	Position float64 `json:"-"`
}

// Ticket is one piece of work.
type Ticket struct {
	Summary
	Body      string      `json:"body"`
	Criteria  []Criterion `json:"criteria"`
	CreatedAt time.Time   `json:"createdAt" ts_type:"string"`
	UpdatedAt time.Time   `json:"updatedAt" ts_type:"string"`
	// Source is the ticket's identity in the tracker it was imported from.
	Source string `json:"source,omitempty"`
}
