package conductor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/grants"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

const (
	maxQuestions = 20
	maxOptions   = 50
)

// Kinds of pending question.
const (
	PendingAsk        = "ask"
	PendingWorkflow   = "workflow"
	PendingPermission = "permission"
)

// Pending is a question that waits for the person. A thread shows one at a time, permission requests first.
type Pending struct {
	Seq      int64  `json:"-" gorm:"primaryKey"`
	ID       string `json:"id"`
	ThreadID string `json:"threadId"`
	RunID    string `json:"runId"`
	Kind     string `json:"kind" ts_type:"'ask'|'workflow'|'permission'"`
	// Workflow is the title of the workflow that asks, Step the path of its step, and Ref its own name for the question.
	Workflow    string        `json:"workflow,omitempty"`
	WorkflowRun string        `json:"workflowRun,omitempty"`
	Step        string        `json:"step,omitempty"`
	Ref         string        `json:"-"`
	Question    turn.Question `json:"question" gorm:"serializer:json"`
	// Permission is set for a permission request, whose Question.Options are the verdicts on offer.
	Permission *turn.Permission `json:"permission,omitempty" gorm:"serializer:json"`
	// Rules are what allowing it for the ticket or the project would grant.
	Rules []grants.Rule `json:"rules,omitempty" gorm:"serializer:json"`
	// Behind counts the questions queued behind this one.
	Behind int     `json:"behind" gorm:"-"`
	Answer *answer `json:"-" gorm:"serializer:json"`
}

// TableName names the table for GORM.
func (Pending) TableName() string { return "pending" }

type answer struct {
	Text  string `json:"text"`
	Allow bool   `json:"allow,omitempty"`
}

func readPending(db *gorm.DB, where string, args ...any) (list []Pending, err error) {
	err = db.Raw("SELECT * FROM pending WHERE "+where, args...).Scan(&list).Error
	return list, err
}

func visiblePending(db *gorm.DB, threadID string) (*Pending, error) {
	list, err := readPending(db, "thread_id = ? AND answer IS NULL ORDER BY kind <> 'permission', seq", threadID)
	if len(list) == 0 {
		return nil, err
	}
	list[0].Behind = len(list) - 1
	return &list[0], err
}

// Pending returns the question that a thread is showing, or nil.
func (c *Conductor) Pending(ctx context.Context, threadID string) (*Pending, error) {
	if _, err := c.Thread(ctx, threadID); err != nil {
		return nil, err
	}
	return visiblePending(c.store.Read(ctx), threadID)
}

// ask stores a question, which outlives the run and the process.
func (t *Thread) ask(tx *store.Tx, runID string, question turn.Question) error {
	if question.Text = strings.TrimSpace(question.Text); question.Text == "" || len(question.Text) > maxArgs || len(question.Options) > maxOptions {
		return fault.New(fault.Invalid, "a question needs a text of at most %d kB, and at most %d options", maxArgs>>10, maxOptions)
	}
	waiting, err := readPending(tx.DB, "thread_id = ? AND kind = 'ask'", t.ID)
	if err != nil {
		return err
	}
	if len(waiting) >= maxQuestions {
		return fault.New(fault.Busy, "%d questions are already waiting. End your turn so that the person can answer them", maxQuestions)
	}
	question.FreeText = question.FreeText || len(question.Options) == 0
	t.touch(tx, FeedPending)
	if err := tx.Create(&Pending{ID: ledger.NewID(), ThreadID: t.ID, RunID: runID, Kind: PendingAsk, Question: question}).Error; err != nil {
		return err
	}
	return t.appendMessage(tx, turn.RoleAgent, runID, turn.Block{Kind: turn.KindQuestion, Question: &question})
}

// Answer replies to a pending question.
type Answer struct {
	ThreadID string `json:"threadId"`
	// QuestionID is that of the question the person was looking at.
	QuestionID string `json:"questionId"`
	// Choices are options, by text or by number from 1. For a permission request it is one verdict.
	Choices []string `json:"choices,omitempty"`
	// Text is a free answer, or the reason for a denial.
	Text     string   `json:"text,omitempty"`
	Approver Approver `json:"-"`
}

// Answer stores the first answer to a question and refuses any later one. A permission request lets its run go on;
// the last open question of any other kind starts the next run.
func (c *Conductor) Answer(ctx context.Context, reply Answer) (Sent, error) {
	if len(reply.Text) > MaxText {
		return Sent{}, fault.New(fault.Invalid, "an answer can hold %d MB", MaxText>>20)
	}
	return c.advance(ctx, reply.ThreadID, reply.Approver, func(tx *store.Tx, thread *Thread) error {
		pending, err := visiblePending(tx.DB, thread.ID)
		if err != nil {
			return err
		}
		if pending == nil || pending.ID != reply.QuestionID {
			return fault.New(fault.Stale, "that question is no longer waiting: it was answered or withdrawn")
		}
		if pending.Kind == PendingPermission {
			given, err := thread.decide(tx, *pending, reply)
			return cmp.Or(err, thread.storeAnswer(tx, *pending, given))
		}
		values, err := answerValues(pending.Question, reply)
		if err != nil {
			return err
		}
		given := answer{Text: strings.Join(values, ", ")}
		if err := thread.appendMessage(tx, turn.RoleUser, pending.RunID, turn.Block{Kind: turn.KindText, Text: given.Text}); err != nil {
			return err
		}
		if pending.Kind == PendingWorkflow {
			return c.answerWorkflow(tx, thread, *pending, values, true)
		}
		// Going on after a limit is for the workflow that met it, if one did, and not for the engine.
		if unfinished, err := thread.unfinishedWorkflow(tx); err != nil || unfinished != "" && given.Text == ContinueText {
			thread.touch(tx, FeedPending)
			return errors.Join(err, tx.Exec("DELETE FROM pending WHERE id = ?", pending.ID).Error, thread.cue(tx, unfinished))
		}
		return thread.storeAnswer(tx, *pending, given)
	})
}

func (t *Thread) storeAnswer(tx *store.Tx, pending Pending, given answer) error {
	encoded, _ := json.Marshal(given)
	t.touch(tx, FeedPending)
	return tx.Exec("UPDATE pending SET answer = ? WHERE id = ?", string(encoded), pending.ID).Error
}

func answerValues(question turn.Question, reply Answer) ([]string, error) {
	var parts []string
	for _, choice := range reply.Choices {
		option, ok := optionFor(question.Options, choice)
		if !ok {
			return nil, notAnOption(question.Options, choice)
		}
		parts = append(parts, option)
	}
	if len(parts) > 1 && !question.Multiple {
		return nil, fault.New(fault.Invalid, "this question takes one answer")
	}
	if text := strings.TrimSpace(reply.Text); text != "" {
		if !question.FreeText {
			return nil, notAnOption(question.Options, text)
		}
		parts = append(parts, text)
	}
	if len(parts) == 0 {
		return nil, fault.New(fault.Invalid, "the answer is empty")
	}
	return parts, nil
}

func optionFor(options []string, choice string) (string, bool) {
	choice = strings.TrimSpace(choice)
	index := slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, choice) })
	if number, err := strconv.Atoi(choice); index < 0 && err == nil && number <= len(options) {
		index = number - 1
	}
	if index < 0 {
		return "", false
	}
	return options[index], true
}

func notAnOption(options []string, given string) error {
	return fault.New(fault.Invalid, "%.60q is not one of the answers on offer: %s", given, strings.Join(options, ", "))
}

// Typed reads a line typed at a terminal as an answer to this question.
func (p Pending) Typed(line string) Answer {
	reply := Answer{ThreadID: p.ThreadID, QuestionID: p.ID}
	if p.Kind == PendingPermission {
		verdict, reason, _ := strings.Cut(strings.TrimSpace(line), " ")
		verdict = strings.ToLower(strings.TrimSuffix(verdict, ":"))
		switch verdict {
		case "y", "yes", "allow":
			verdict = VerdictOnce
		case "n", "no":
			verdict = VerdictDeny
		}
		reply.Choices, reply.Text = []string{verdict}, reason
		return reply
	}
	reply.Choices = []string{line}
	if _, whole := optionFor(p.Question.Options, line); !whole && p.Question.Multiple {
		reply.Choices = strings.Split(line, ",")
	}
	if _, err := answerValues(p.Question, reply); err != nil {
		reply.Choices, reply.Text = nil, line
	}
	return reply
}
