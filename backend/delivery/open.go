package delivery

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/git"
	"downbeat/backend/ledger"
	"downbeat/backend/store"
)

// OpenRequest names a folder to make a project of. Name and Prefix are made up from it when empty.
type OpenRequest struct {
	Folder string `json:"folder"`
	Name   string `json:"name,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	// WithoutRepository agrees to a project for planning and general work, when the folder is not a repository.
	WithoutRepository bool `json:"withoutRepository,omitempty"`
}

// Opened is the project of a folder.
type Opened struct {
	Project backlog.Project `json:"project"`
	BoardID int64           `json:"boardId"`
	// Created is false when the folder already belonged to the project.
	Created bool `json:"created"`
}

// Open returns the project of the repository that holds a folder, creating it if need be. It writes nothing there.
// A folder that is not a repository gives fault.Confirm unless the request allows it.
func (d *Delivery) Open(ctx context.Context, request OpenRequest) (Opened, error) {
	folder, err := realFolder(request.Folder)
	if err != nil {
		return Opened{}, err
	}
	info, err := d.Git.Inspect(ctx, folder)
	isRepo := err == nil
	if isRepo {
		folder = info.Main
	} else if !errors.Is(err, git.ErrNotRepository) {
		return Opened{}, err
	}
	projects, err := d.Backlog.Projects(ctx)
	if err != nil {
		return Opened{}, err
	}
	if project, board, found := d.findOpened(ctx, projects, folder, isRepo); found {
		if isRepo && board.Repo != folder {
			project, err = d.attach(ctx, project, board, info)
		}
		return Opened{Project: project, BoardID: board.ID}, err
	}
	if !isRepo && !request.WithoutRepository {
		return Opened{}, fault.New(fault.Confirm, "%s is not a git repository, so agents could not deliver code there. "+
			"Choose a repository, or run `git init` in this folder and make a first commit", folder)
	}
	project, err := d.Backlog.CreateProject(ctx, backlog.NewProject{Name: request.Name, Prefix: request.Prefix, Folder: folder, Repo: info.Main})
	if err != nil {
		return Opened{}, err
	}
	opened := Opened{Project: project, BoardID: project.Boards[0].ID, Created: true}
	return opened, d.Store.Write(ctx, func(tx *store.Tx) error { return tx.SetSetting(landmarkKey(opened.BoardID), info.Head) })
}

func realFolder(folder string) (string, error) {
	path, err := filepath.Abs(folder)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if stat, statErr := os.Stat(path); err != nil || statErr != nil || !stat.IsDir() {
		return "", fault.New(fault.NotFound, "there is no folder %s. Choose the folder of a repository", folder)
	}
	return path, nil
}

// landmarkKey is the setting that holds a commit of a board's repository, by which it is recognised after a move.
func landmarkKey(boardID int64) string { return fmt.Sprintf("landmark:%d", boardID) }

func (d *Delivery) findOpened(ctx context.Context, projects []backlog.Project, folder string, isRepo bool) (backlog.Project, backlog.Board, bool) {
	for _, matches := range []func(backlog.Project, backlog.Board) bool{
		func(_ backlog.Project, board backlog.Board) bool { return board.Repo == folder },
		func(project backlog.Project, board backlog.Board) bool {
			return project.Folder == folder && board.Repo == ""
		},
		func(_ backlog.Project, board backlog.Board) bool { return isRepo && d.movedTo(ctx, board, folder) },
	} {
		for _, project := range projects {
			for _, board := range project.Boards {
				if matches(project, board) {
					return project, board, true
				}
			}
		}
	}
	return backlog.Project{}, backlog.Board{}, false
}

func (d *Delivery) movedTo(ctx context.Context, board backlog.Board, folder string) bool {
	if board.Repo == "" || exists(board.Repo) {
		return false
	}
	landmark, _ := store.Setting[string](d.Store.Read(ctx), landmarkKey(board.ID))
	commit, _ := d.Git.At(folder).Resolve(ctx, landmark)
	return commit != ""
}

// attach gives a board a repository that has moved, or that was made after its project.
func (d *Delivery) attach(ctx context.Context, project backlog.Project, board backlog.Board, info git.Info) (backlog.Project, error) {
	if err := d.Git.At(info.Main).RepairWorktrees(ctx); err != nil {
		return project, err
	}
	err := d.Backlog.Edit(ctx, ledger.App(project.ID), func(e *backlog.Editor) error {
		return errors.Join(
			e.SetBoardRepo(board.ID, info.Main),
			e.SetSetting(landmarkKey(board.ID), info.Head),
			e.Exec("UPDATE projects SET folder = ? WHERE id = ? AND folder = ?", info.Main, project.ID, board.Repo).Error,
			e.Exec("UPDATE attempts SET dir = ? WHERE board_id = ? AND place = ?", info.Main, board.ID, InCheckout).Error)
	})
	if err != nil {
		return project, err
	}
	return d.Backlog.Project(ctx, project.ID)
}

// Repository returns the main checkout of the repository that holds a folder, for a board to stand for.
func (d *Delivery) Repository(ctx context.Context, folder string) (string, error) {
	info, err := d.Git.Inspect(ctx, folder)
	if errors.Is(err, git.ErrNotRepository) {
		return "", fault.New(fault.Invalid, "%s is not a git repository. Choose one, or run `git init` there", folder)
	}
	return info.Main, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// ProjectAt is backlog.ProjectAt that also knows a repository's worktrees, Downbeat's and the person's own.
func (d *Delivery) ProjectAt(ctx context.Context, dir string) (backlog.Project, int64, error) {
	project, boardID, err := d.Backlog.ProjectAt(ctx, dir)
	if boardID == 0 {
		if info, gitErr := d.Git.Inspect(ctx, dir); gitErr == nil && info.Main != info.Root {
			return d.Backlog.ProjectAt(ctx, info.Main)
		}
	}
	return project, boardID, err
}
