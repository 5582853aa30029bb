package backlog

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
)

// Board is a set of tickets, which may stand for a git repository.
type Board struct {
	ID        int64  `json:"id"`
	ProjectID int64  `json:"projectId"`
	Name      string `json:"name"`
	// Repo is the repository's main checkout, or empty.
	Repo string `json:"repo"`
	Live bool   `json:"-"`
}

func boardsOf(db *gorm.DB, projectID int64) ([]Board, error) {
	boards := []Board{}
	err := db.Raw("SELECT * FROM boards WHERE project_id = ? AND live ORDER BY id", projectID).Scan(&boards).Error
	return boards, err
}

// findBoard also returns a removed board.
func findBoard(db *gorm.DB, id int64) (board Board, err error) {
	if err = db.Raw("SELECT * FROM boards WHERE id = ?", id).Scan(&board).Error; err == nil && board.ID == 0 {
		err = fault.New(fault.NotFound, "there is no board %d", id)
	}
	return board, err
}

// Board returns one board.
func (b *Backlog) Board(ctx context.Context, id int64) (Board, error) {
	return findBoard(b.store.Read(ctx), id)
}

// BoardNamed finds a project's board, in any letter case.
func BoardNamed(db *gorm.DB, projectID int64, name string) (Board, error) {
	boards, err := boardsOf(db, projectID)
	if err != nil {
		return Board{}, err
	}
	var names []string
	for _, board := range boards {
		if strings.EqualFold(board.Name, strings.TrimSpace(name)) {
			return board, nil
		}
		names = append(names, board.Name)
	}
	return Board{}, fault.New(fault.NotFound, "there is no board %q. The boards are: %s", name, strings.Join(names, ", "))
}

// board returns one of the project's boards; 0 is its first.
func (e *Editor) board(id int64) (Board, error) {
	if len(e.boards) == 0 {
		boards, err := boardsOf(e.DB, e.Project.ID)
		if err != nil {
			return Board{}, err
		}
		e.boards[0] = boards[0]
		for _, board := range boards {
			e.boards[board.ID] = board
		}
	}
	board, ok := e.boards[id]
	if !ok {
		return board, fault.New(fault.NotFound, "%s has no board %d", e.Project.Name, id)
	}
	return board, nil
}

// CreateBoard adds a board. repo is a repository's main checkout, or empty.
func (e *Editor) CreateBoard(name, repo string) (board Board, err error) {
	board = Board{ProjectID: e.Project.ID, Repo: repo, Live: true}
	if board.Name, err = e.freeBoardName(name, 0); err != nil {
		return board, err
	}
	if err := e.Writer.Create(&board).Error; err != nil {
		return board, err
	}
	clear(e.boards)
	e.Touch(FeedProject, e.Project.ID, "")
	_, err = e.Record(entityBoard, board.ID, ledger.FieldLive, false, true, nil)
	return board, err
}

// RenameBoard changes a board's name.
func (e *Editor) RenameBoard(id int64, name string) error {
	board, err := e.board(id)
	if err != nil {
		return err
	}
	if name, err = e.freeBoardName(name, board.ID); err != nil {
		return err
	}
	return e.setBoard(board, "name", board.Name, name)
}

// SetBoardRepo points a board at a repository, as after its folder has moved.
func (e *Editor) SetBoardRepo(id int64, repo string) error {
	board, err := e.board(id)
	if err != nil {
		return err
	}
	return e.setBoard(board, "repo", board.Repo, repo)
}

// RemoveBoard takes an empty board away.
func (e *Editor) RemoveBoard(id int64) error {
	board, err := e.board(id)
	if err != nil {
		return err
	}
	if err = e.setBoard(board, ledger.FieldLive, true, false); errors.Is(err, ledger.ErrKeep) {
		return fault.New(fault.Refused, "%s was not removed: a board must be empty, and not its project's last. Move or delete its tickets first", board.Name)
	}
	return err
}

func (e *Editor) setBoard(board Board, field string, before, after any) error {
	clear(e.boards)
	if _, err := e.Record(entityBoard, board.ID, field, before, after, nil); err != nil {
		return err
	}
	return setBoardField(e.Tx, board, field, after)
}

func (e *Editor) freeBoardName(name string, self int64) (string, error) {
	name, err := cleanLine("a board's name", name, maxName)
	if err != nil {
		return "", err
	}
	if other, err := BoardNamed(e.DB, e.Project.ID, name); err == nil && other.ID != self {
		return "", fault.New(fault.Conflict, "there is already a board named %s", other.Name)
	}
	return name, nil
}

func setBoardField(tx *store.Tx, board Board, field string, value any) error {
	if field == ledger.FieldLive && value == false {
		var needed bool
		err := tx.Raw(`SELECT EXISTS (SELECT 1 FROM ticket_counts WHERE board_id = ? AND n > 0)
			OR (SELECT count(*) FROM boards WHERE project_id = ? AND live) = 1`, board.ID, board.ProjectID).Scan(&needed).Error
		if err != nil {
			return err
		}
		if needed {
			return ledger.ErrKeep
		}
	}
	tx.Touch(FeedProject, board.ProjectID, "")
	return tx.Model(&board).Update(field, value).Error
}

type boardEntity struct{}

func (boardEntity) Set(tx *store.Tx, id int64, field string, raw json.RawMessage) error {
	board, err := findBoard(tx.DB, id)
	if err != nil {
		return err
	}
	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		return err
	}
	return setBoardField(tx, board, field, value)
}

func (boardEntity) Describe(db *gorm.DB, id int64) (key, title string, err error) {
	board, err := findBoard(db, id)
	return "Board", board.Name, err
}
