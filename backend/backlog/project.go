package backlog

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/fulltext"
	"downbeat/backend/store"
)

const (
	maxName   = 100
	maxPrefix = 10
)

// Project is a backlog with its own ticket keys.
type Project struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	Prefix    string    `json:"prefix"`
	Folder    string    `json:"folder"`
	CreatedAt time.Time `json:"createdAt" ts_type:"string"`
	Boards    []Board   `json:"boards" gorm:"-"`
}

// Key returns the key of the project's ticket with this number.
func (p Project) Key(number int64) string { return p.Prefix + "-" + strconv.FormatInt(number, 10) }

// NewProject describes a project to create. Name and Prefix are made up from the folder when empty.
type NewProject struct {
	Name   string `json:"name"`
	Prefix string `json:"prefix"`
	// Folder is absolute, with links resolved.
	Folder string `json:"folder"`
	// Repo is the repository of its first board, or empty.
	Repo string `json:"repo"`
}

// CreateProject makes a project with one board.
func (b *Backlog) CreateProject(ctx context.Context, spec NewProject) (project Project, err error) {
	if spec.Name == "" {
		spec.Name = filepath.Base(spec.Folder)
	}
	if project.Name, err = cleanLine("a project's name", spec.Name, maxName); err != nil {
		return project, err
	}
	err = b.store.Write(ctx, func(tx *store.Tx) error {
		var existing []Project
		if err := tx.Find(&existing).Error; err != nil {
			return err
		}
		for _, other := range existing {
			if other.Folder == spec.Folder {
				return fault.New(fault.Conflict, "%s is already the project %s (%s)", spec.Folder, other.Name, other.Prefix)
			}
		}
		if project.Prefix, err = choosePrefix(spec.Prefix, project.Name, existing); err != nil {
			return err
		}
		project.Folder = spec.Folder
		if err := tx.Create(&project).Error; err != nil {
			return err
		}
		project.Boards = []Board{{ProjectID: project.ID, Name: project.Name, Repo: spec.Repo, Live: true}}
		tx.Touch(FeedProject, project.ID, "")
		return tx.Create(&project.Boards[0]).Error
	})
	return project, err
}

// SuggestPrefix returns the prefix that a new project of this name would get.
func (b *Backlog) SuggestPrefix(ctx context.Context, name string) (string, error) {
	projects, err := b.Projects(ctx)
	if err != nil {
		return "", err
	}
	return choosePrefix("", name, projects)
}

func choosePrefix(wanted, name string, existing []Project) (string, error) {
	owners := map[string]string{}
	for _, project := range existing {
		owners[project.Prefix] = project.Name
	}
	if wanted = strings.ToUpper(strings.TrimSpace(wanted)); wanted != "" {
		if wanted != prefixLetters(wanted) || len(wanted) > maxPrefix {
			return "", fault.New(fault.Invalid, "the prefix %q must be 1 to %d letters (A to Z) or digits, starting with a letter, such as SHOP", wanted, maxPrefix)
		}
		if owner, taken := owners[wanted]; taken {
			return "", fault.New(fault.Conflict, "the prefix %s belongs to the project %s. Choose another", wanted, owner)
		}
		return wanted, nil
	}
	stem := prefixLetters(fulltext.Indexed(name))
	if stem = stem[:min(len(stem), 4)]; stem == "" {
		stem = "TASK"
	}
	prefix := stem
	for n := 2; owners[prefix] != ""; n++ {
		prefix = stem + strconv.Itoa(n)
	}
	return prefix, nil
}

func prefixLetters(text string) string {
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, text), "0123456789")
}

// RenameProject changes a project's name. Its prefix stays, because keys are in commits and links.
func (b *Backlog) RenameProject(ctx context.Context, id int64, name string) error {
	name, err := cleanLine("a project's name", name, maxName)
	if err != nil {
		return err
	}
	return b.store.Write(ctx, func(tx *store.Tx) error {
		tx.Touch(FeedProject, id, "")
		return tx.Exec("UPDATE projects SET name = ? WHERE id = ?", name, id).Error
	})
}

// Projects returns every project with its boards.
func (b *Backlog) Projects(ctx context.Context) ([]Project, error) {
	db, projects := b.store.Read(ctx), []Project{}
	if err := db.Order("id").Find(&projects).Error; err != nil {
		return nil, err
	}
	for i := range projects {
		var err error
		if projects[i].Boards, err = boardsOf(db, projects[i].ID); err != nil {
			return nil, err
		}
	}
	return projects, nil
}

// Project returns one project with its boards.
func (b *Backlog) Project(ctx context.Context, id int64) (Project, error) {
	db := b.store.Read(ctx)
	project, err := findProject(db, id)
	if err == nil {
		project.Boards, err = boardsOf(db, id)
	}
	return project, err
}

// findProject leaves Boards empty.
func findProject(db *gorm.DB, id int64) (project Project, err error) {
	if err = db.Raw("SELECT * FROM projects WHERE id = ?", id).Scan(&project).Error; err == nil && project.ID == 0 {
		err = fault.New(fault.NotFound, "there is no project %d", id)
	}
	return project, err
}

// ProjectByPrefix finds a project by its key prefix, in any letter case.
func (b *Backlog) ProjectByPrefix(ctx context.Context, prefix string) (Project, error) {
	projects, err := b.Projects(ctx)
	if err != nil {
		return Project{}, err
	}
	var known []string
	for _, project := range projects {
		if strings.EqualFold(project.Prefix, prefix) {
			return project, nil
		}
		known = append(known, project.Prefix)
	}
	if len(known) == 0 {
		return Project{}, fault.New(fault.NotFound, "there are no projects yet. Run `downbeat init` in a repository")
	}
	return Project{}, fault.New(fault.NotFound, "no project has the prefix %s. There are: %s", prefix, strings.Join(known, ", "))
}

// ProjectAt finds the project whose folder or repository most closely holds dir, and the board of that repository if any.
func (b *Backlog) ProjectAt(ctx context.Context, dir string) (found Project, boardID int64, err error) {
	projects, err := b.Projects(ctx)
	if err != nil {
		return found, 0, err
	}
	closest := -1
	consider := func(project Project, folder string, board int64) {
		if inside, err := filepath.Rel(folder, dir); folder != "" && err == nil && filepath.IsLocal(inside) && len(folder) > closest {
			found, boardID, closest = project, board, len(folder)
		}
	}
	for _, project := range projects {
		for _, board := range project.Boards {
			consider(project, board.Repo, board.ID)
		}
		consider(project, project.Folder, 0)
	}
	if closest < 0 {
		err = fault.New(fault.NotFound, "%s is in no project. Run `downbeat init` here, or name one with --project PREFIX", dir)
	}
	return found, boardID, err
}
