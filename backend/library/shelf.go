package library

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
	"downbeat/backend/store"
	"downbeat/backend/textfile"
)

// The sources that are folders on disk.
const (
	SourceUser    = "user"
	SourceProject = "project"
)

// maxPlaybooks bounds one source.
const maxPlaybooks = 500

//go:embed playbooks
var shippedFiles embed.FS

func shipped() Plugin {
	playbooks, _ := fs.Sub(shippedFiles, "playbooks")
	return Plugin{Name: "Downbeat", Playbooks: playbooks}
}

// source is one place that playbooks come from. A plugin's has no dir.
type source struct {
	name  string
	files fs.FS
	// root, when set, is what links in dir must stay inside.
	dir, root string
}

// sources come in rising order of precedence.
func (l *Library) sources(ctx context.Context, project backlog.Project) (all []source) {
	for _, plugin := range l.Plugins {
		if plugin.Installed == nil || plugin.Installed(ctx) {
			all = append(all, source{name: "plugin:" + plugin.Name, files: plugin.Playbooks})
		}
	}
	own, shared := l.ownDir("playbooks"), filepath.Join(projectDir(project), "playbooks")
	return append(all, source{name: SourceUser, files: os.DirFS(own), dir: own}, source{name: SourceProject, files: os.DirFS(shared), dir: shared, root: project.Folder})
}

// read gives a missing file no digest. name is slash-separated.
func (s source) read(name string) (Text, error) {
	if !fs.ValidPath(name) || !filepath.IsLocal(name) {
		return Text{}, fault.New(fault.Invalid, "%.100q is not a file of a playbook", name)
	}
	if s.dir != "" {
		return readText(s.root, filepath.Join(s.dir, name))
	}
	content, err := fs.ReadFile(s.files, name)
	if errors.Is(err, fs.ErrNotExist) {
		return Text{}, nil
	}
	return Text{Text: string(content), Digest: digest(string(content))}, err
}

// mainFile finds a folder's SKILL.md in any letter case.
func (s source) mainFile(folder string) string {
	entries, _ := fs.ReadDir(s.files, folder)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), playbookFile) {
			return folder + "/" + entry.Name()
		}
	}
	return folder + "/" + playbookFile
}

// Problem is a playbook that did not load. Text names its file and line.
type Problem struct {
	Origin
	Text string `json:"text"`
}

func (s source) load() (playbooks []Playbook, problems []Problem) {
	report := func(folder string, err error) {
		problems = append(problems, Problem{Origin{s.name, folder}, err.Error()})
	}
	entries, err := fs.ReadDir(s.files, ".")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		report("", fmt.Errorf("%s: %w", s.dir, err))
	}
	if len(entries) > maxPlaybooks {
		entries = entries[:maxPlaybooks]
		report("", fmt.Errorf("%s holds over %d playbooks, and the rest are not loaded", s.dir, maxPlaybooks))
	}
	for _, entry := range entries {
		folder := entry.Name()
		if stat, err := fs.Stat(s.files, folder); strings.HasPrefix(folder, ".") || err != nil || !stat.IsDir() {
			if strings.EqualFold(path.Ext(folder), ".md") && !strings.EqualFold(folder, "README.md") {
				report("", fmt.Errorf("%s, line 1: a playbook needs a folder of its own. Move it to <id>/%s", filepath.Join(s.dir, folder), playbookFile))
			}
			continue
		}
		file, err := s.read(s.mainFile(folder))
		if err == nil && file.Digest == "" {
			continue
		}
		var playbook Playbook
		if err == nil {
			playbook, err = parsePlaybook(filepath.Join(s.dir, folder, playbookFile), folder, file.Text)
		}
		if twin := slices.IndexFunc(playbooks, func(other Playbook) bool { return other.ID == playbook.ID }); err == nil && twin >= 0 {
			err = fmt.Errorf("%s, line 1: the id %s is also that of the playbook in the folder %s", file.Path, playbook.ID, playbooks[twin].Folder)
		}
		if playbook.Origin = (Origin{s.name, folder}); err != nil {
			report(folder, err)
		} else {
			playbooks = append(playbooks, playbook)
		}
	}
	return playbooks, problems
}

// Shelf is every playbook that a project has, by id.
type Shelf struct {
	Entries  []Entry   `json:"entries"`
	Problems []Problem `json:"problems"`
}

// Entry is the playbook in use for an id, and those of other sources that it shadows.
type Entry struct {
	Playbook Playbook   `json:"playbook"`
	Shadowed []Playbook `json:"shadowed"`
	// Unknown lists what it requires that no turn can have, for which it is never offered.
	Unknown []string `json:"unknown"`
}

func picksKey(projectID int64) string { return fmt.Sprintf("playbook-picks:%d", projectID) }

// Playbooks returns a project's shelf.
func (l *Library) Playbooks(ctx context.Context, projectID int64) (Shelf, error) {
	project, err := l.Backlog.Project(ctx, projectID)
	if err != nil {
		return Shelf{}, err
	}
	return l.shelf(ctx, project)
}

func (l *Library) shelf(ctx context.Context, project backlog.Project) (Shelf, error) {
	shelf, byID := Shelf{Problems: []Problem{}}, map[string][]Playbook{}
	for _, source := range slices.Backward(l.sources(ctx, project)) {
		playbooks, problems := source.load()
		shelf.Problems = append(shelf.Problems, problems...)
		for _, playbook := range playbooks {
			byID[playbook.ID] = append(byID[playbook.ID], playbook)
		}
	}
	picks, err := store.Setting[map[string]string](l.Store.Read(ctx), picksKey(project.ID))
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		versions := byID[id]
		at := max(0, slices.IndexFunc(versions, func(playbook Playbook) bool { return playbook.Source == picks[id] }))
		entry := Entry{Playbook: versions[at]}
		entry.Shadowed, entry.Unknown = slices.Delete(versions, at, at+1), lacking(entry.Playbook.Requires, Capabilities())
		shelf.Entries = append(shelf.Entries, entry)
	}
	return shelf, err
}

func lacking(wanted, had []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return slices.Contains(had, name) })
}

// Pick has a project use one source's version of a playbook, for as long as that source has it.
// An empty source goes back to the usual order.
func (l *Library) Pick(ctx context.Context, projectID int64, id, source string) error {
	return l.Store.Write(ctx, func(tx *store.Tx) error {
		stored, err := store.Setting[map[string]string](tx.DB, picksKey(projectID))
		if err != nil {
			return err
		}
		picks := map[string]string{}
		if maps.Copy(picks, stored); source == "" {
			delete(picks, id)
		} else {
			picks[id] = source
		}
		tx.Touch(FeedLibrary, projectID, "")
		return tx.SetSetting(picksKey(projectID), picks)
	})
}

func (l *Library) source(ctx context.Context, projectID int64, name string) (source, error) {
	project, err := l.Backlog.Project(ctx, projectID)
	for _, source := range l.sources(ctx, project) {
		if source.name == name {
			return source, err
		}
	}
	return source{}, fault.New(fault.NotFound, "there are no playbooks from %.40q", name)
}

// PlaybookText returns a playbook's file as it is written, even a broken one.
func (l *Library) PlaybookText(ctx context.Context, projectID int64, origin Origin) (Text, error) {
	source, err := l.source(ctx, projectID, origin.Source)
	if err != nil {
		return Text{}, err
	}
	return source.read(source.mainFile(origin.Folder))
}

// SavePlaybook replaces the version with this digest, or gives fault.Stale. It refuses text that would not load.
// With no folder it makes a new playbook, in a folder named for its id.
func (l *Library) SavePlaybook(ctx context.Context, projectID int64, origin Origin, text, replaces string) error {
	source, err := l.source(ctx, projectID, origin.Source)
	if err != nil {
		return err
	}
	if source.dir == "" {
		return fault.New(fault.Refused, "a plugin's playbook cannot be changed. Save a copy for this project or for yourself")
	}
	playbook, err := parsePlaybook(playbookFile, origin.Folder, text)
	if err != nil {
		return err
	}
	isNew := origin.Folder == ""
	if isNew {
		origin.Folder = playbook.ID
	}
	current, err := source.read(source.mainFile(origin.Folder))
	if err != nil {
		return err
	}
	if isNew && current.Digest != "" {
		return fault.New(fault.Conflict, "%s is there already. Edit that, or give this one another id", current.Path)
	}
	if err := l.saveText(source.root, Text{Path: current.Path, Text: textfile.UnixLines(text), Digest: replaces}); err != nil {
		return err
	}
	if isNew {
		// An earlier pick would hide the copy that the person has just made.
		return l.Pick(ctx, projectID, playbook.ID, origin.Source)
	}
	return l.announce(ctx, FeedLibrary, projectID)
}
