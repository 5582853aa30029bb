package backlog

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
)

// Comment is a remark on a ticket, in Markdown.
type Comment struct {
	ID        int64         `json:"id"`
	TicketID  int64         `json:"-"`
	Live      bool          `json:"-"`
	Author    ledger.Author `json:"author" gorm:"embedded;embeddedPrefix:author_"`
	CreatedAt time.Time     `json:"createdAt" ts_type:"string"`
	Body      string        `json:"body"`
}

// Comment adds the actor's comment.
func (e *Editor) Comment(key, body string) (Comment, error) {
	return e.AddComment(key, Comment{Author: e.Actor.Author, CreatedAt: e.Now, Body: body})
}

// AddComment adds a comment with the author and time given, as an import does.
func (e *Editor) AddComment(key string, comment Comment) (Comment, error) {
	r, err := e.find(key)
	if err != nil {
		return comment, err
	}
	if err := e.permit(r, r); err != nil {
		return comment, err
	}
	if strings.TrimSpace(comment.Body) == "" {
		return comment, fault.New(fault.Invalid, "a comment cannot be empty")
	}
	if comment.Body, err = cleanBody("a comment", comment.Body); err != nil {
		return comment, err
	}
	comment.ID, comment.TicketID, comment.Live, comment.CreatedAt = 0, r.ID, true, comment.CreatedAt.UTC()
	if err := e.Writer.Create(&comment).Error; err != nil {
		return comment, err
	}
	e.Touch(FeedTicket, r.ProjectID, r.Key)
	_, err = e.Record(entityTicket, r.ID, fieldComment+strconv.FormatInt(comment.ID, 10), false, true, nil)
	return comment, err
}

// RemoveComment hides a comment; undo brings it back.
func (e *Editor) RemoveComment(key string, id int64) error {
	r, err := e.find(key)
	if err != nil {
		return err
	}
	if err := setCommentLive(e.Tx, r, id, false); err != nil {
		return err
	}
	_, err = e.Record(entityTicket, r.ID, fieldComment+strconv.FormatInt(id, 10), true, false, nil)
	return err
}

func setCommentLive(tx *store.Tx, r *row, id int64, live bool) error {
	tx.Touch(FeedTicket, r.ProjectID, r.Key)
	result := tx.Exec("UPDATE comments SET live = ? WHERE id = ? AND ticket_id = ? AND live <> ?", live, id, r.ID, live)
	if result.Error == nil && result.RowsAffected == 0 {
		return fault.New(fault.NotFound, "%s has no comment %d", r.Key, id)
	}
	return result.Error
}

// Comments returns a page of a ticket's comments, oldest first, ending before the id given (0 for the latest).
func (b *Backlog) Comments(ctx context.Context, ticketID, before int64) ([]Comment, error) {
	return commentsOf(b.store.Read(ctx), ticketID, before, DetailPage)
}

func commentsOf(db *gorm.DB, ticketID, before int64, limit int) ([]Comment, error) {
	comments := []Comment{}
	err := db.Raw("SELECT * FROM comments WHERE ticket_id = ? AND live AND (? = 0 OR id < ?) ORDER BY id DESC LIMIT ?",
		ticketID, before, before, limit).Scan(&comments).Error
	slices.Reverse(comments)
	return comments, err
}
