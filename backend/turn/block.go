package turn

import (
	"encoding/json"
	"time"
)

// Role says who a message is from.
type Role string

// The authors of messages.
const (
	RoleUser   Role = "user"
	RoleAgent  Role = "agent"
	RoleSystem Role = "system"
)

// Message is one entry of a transcript. Seq counts from 1 in its thread, without gaps.
type Message struct {
	Seq   int64     `json:"seq"`
	Role  Role      `json:"role" ts_type:"'user'|'agent'|'system'"`
	RunID string    `json:"runId"`
	At    time.Time `json:"at" ts_type:"string"`
	Block Block     `json:"block"`
}

// Kind says which fields of a Block are set.
type Kind string

// The kinds of block.
const (
	KindText     Kind = "text"     // Text; from the person also Focus, Attachments and SteerID
	KindMedia    Kind = "media"    // Media, with Text as its caption
	KindTrace    Kind = "trace"    // Trace
	KindQuestion Kind = "question" // Question
	KindCard     Kind = "card"     // Card, as first shown; the thread holds its current version
	KindStatus   Kind = "status"   // Text
	KindNote     Kind = "note"     // Text
	KindChanges  Kind = "changes"  // Changes
	KindRetry    Kind = "retry"    // Retry
	KindError    Kind = "error"    // Text, Details and Buttons
)

// Block is the content of a message.
type Block struct {
	Kind        Kind      `json:"kind" ts_type:"'text'|'media'|'trace'|'question'|'card'|'status'|'note'|'changes'|'retry'|'error'"`
	Text        string    `json:"text,omitempty"`
	Details     string    `json:"details,omitempty"`
	Focus       []Focus   `json:"focus,omitempty"`
	Attachments []Media   `json:"attachments,omitempty"`
	SteerID     string    `json:"steerId,omitempty"`
	Media       *Media    `json:"media,omitempty"`
	Trace       *Trace    `json:"trace,omitempty"`
	Question    *Question `json:"question,omitempty"`
	Card        *Card     `json:"card,omitempty"`
	Changes     *Changes  `json:"changes,omitempty"`
	Retry       *Retry    `json:"retry,omitempty"`
	Buttons     []Button  `json:"buttons,omitempty"`
}

// Focus is something that was on screen when a message was written. Kinds are open-ended.
type Focus struct {
	Kind  string `json:"kind"`
	ID    string `json:"id,omitempty"`
	Key   string `json:"key,omitempty"`
	Title string `json:"title,omitempty"`
}

// Media is a file in the media store.
type Media struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"type"`
	Size int64  `json:"size"`
}

// Trace is one finished tool call. The conductor clips its long fields.
type Trace struct {
	// Name is the agent's name for the tool; for ActionApp it is Downbeat's, without any prefix.
	Name   string `json:"name"`
	Action Action `json:"action" ts_type:"'command'|'edit'|'read'|'search'|'fetch'|'plan'|'app'|'other'"`
	// Args is JSON text.
	Args string `json:"args,omitempty"`
	OK   bool   `json:"ok"`
	// Summary is one line: the command, the path, the query.
	Summary    string  `json:"summary"`
	DurationMS int64   `json:"durationMs"`
	Outcome    Outcome `json:"outcome" ts_type:"'success'|'no-match'|'condition-false'|'failed'|'declined'|'timed-out'|'interrupted'"`
	ExitCode   *int    `json:"exitCode,omitempty"`
	Output     string  `json:"output,omitempty"`
}

// Outcome tells a real failure from a command that merely answered no.
type Outcome string

// How a tool call ends.
const (
	OutcomeSuccess        Outcome = "success"
	OutcomeNoMatch        Outcome = "no-match"
	OutcomeConditionFalse Outcome = "condition-false"
	OutcomeFailed         Outcome = "failed"
	OutcomeDeclined       Outcome = "declined"
	OutcomeTimedOut       Outcome = "timed-out"
	OutcomeInterrupted    Outcome = "interrupted"
)

// Question asks the person something.
type Question struct {
	Text     string   `json:"text"`
	Options  []string `json:"options,omitempty"`
	Multiple bool     `json:"multiple,omitempty"`
	FreeText bool     `json:"freeText,omitempty"`
}

// Card is structured content that updates in place.
type Card struct {
	ID        string          `json:"id"`
	Schema    string          `json:"schema"`
	Title     string          `json:"title"`
	Data      json.RawMessage `json:"data" ts_type:"unknown"`
	Version   int64           `json:"version"`
	ChangedBy string          `json:"changedBy"`
}

// Changes sums up what a run did to the backlog. Items holds the first of them when there are many.
type Changes struct {
	Created int           `json:"created"`
	Updated int           `json:"updated"`
	Deleted int           `json:"deleted"`
	Items   []ChangedItem `json:"items"`
}

// ChangedItem is one ticket that a run touched.
type ChangedItem struct {
	Verb  string `json:"verb" ts_type:"'created'|'updated'|'deleted'"`
	Key   string `json:"key"`
	Title string `json:"title"`
}

// Retry is a series of retries, under way or finished. A Limit of 0 is unknown.
type Retry struct {
	Attempt    int       `json:"attempt"`
	Limit      int       `json:"limit"`
	Reason     string    `json:"reason"`
	Since      time.Time `json:"since" ts_type:"string"`
	DelayMS    int64     `json:"delayMs,omitempty"`
	DurationMS int64     `json:"durationMs,omitempty"`
	Recovered  bool      `json:"recovered,omitempty"`
}

// Button offers the person a next step.
type Button struct {
	Label  string `json:"label"`
	Action string `json:"action" ts_type:"'install'|'sign-in'|'settings'|'retry-with'|'say'|'install-plugin'|'report'|'investigate'"`
	// Engine is the one to install, sign in to or show in settings, or the one that retry-with leaves out.
	Engine string `json:"engine,omitempty"`
	// Pane names a page of the settings.
	Pane string `json:"pane,omitempty"`
	// Message is what say sends, or what follows install-plugin.
	Message    string   `json:"message,omitempty"`
	Plugin     string   `json:"plugin,omitempty"`
	Candidates []string `json:"candidates,omitempty"`
}
