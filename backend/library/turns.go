package library

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/conductor"
	"downbeat/backend/turn"
)

// How much of the library a prompt lists. Tools list the rest.
const (
	maxTriggerBytes = 16 << 10
	maxFilesTold    = 100
)

func (l *Library) prepareTurn(ctx context.Context, p *conductor.Preparation) error {
	if p.Thread.Purpose == turn.General {
		// Its outputs are documents. The project's folder may be the person's checkout, which is not its to edit.
		p.ReadDirs, p.Dir, p.TrustDir = append(p.ReadDirs, p.Dir), l.filesDir(p.Project), false
		if err := os.MkdirAll(p.Dir, 0o700); err != nil {
			return err
		}
	}
	if err := l.instruct(ctx, p); err != nil || p.RunID == "" {
		return err
	}
	// The index goes with the message: in the system prompt, each new document would restart the agent.
	if index := l.index(p.Project); len(index.Documents) > 0 && l.isNews(p.Thread, index.Digest) {
		p.Context = append(p.Context, describeIndex(index))
	}
	return nil
}

// isNews is always true for a thread with no session, whose agent remembers nothing that it was told.
func (l *Library) isNews(thread conductor.Thread, digest string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	before, now := l.indexTold[thread.ID], thread.Engine+thread.SessionID+digest
	l.indexTold[thread.ID] = now
	return thread.SessionID == "" || before != now
}

func describeIndex(index Index) string {
	documents := slices.SortedStableFunc(slices.Values(index.Documents), func(a, b Document) int { return b.Modified.Compare(a.Modified) })
	lines := []string{fmt.Sprintf("The project's Files (index %s), newest first. This only says what exists: use read_document before you rely on one.", index.Digest)}
	for _, document := range documents[:min(len(documents), maxFilesTold)] {
		lines = append(lines, fmt.Sprintf("- %q, %d bytes", document.Path, document.Size))
	}
	if len(documents) > maxFilesTold {
		lines = append(lines, "There are more; list_documents has them.")
	}
	return strings.Join(lines, "\n")
}

// instruct adds the playbooks' triggers and the rules. A broken file is reported, and the turn goes on with the rest.
func (l *Library) instruct(ctx context.Context, p *conductor.Preparation) error {
	shelf, err := l.shelf(ctx, p.Project)
	if err != nil {
		return err
	}
	if triggers := describeTriggers(shelf, l.situation(p)); triggers != "" {
		p.Instructions = append(p.Instructions, triggers)
	}
	if len(shelf.Problems) > 0 && p.Thread.SessionID == "" {
		p.Emit(turn.Block{Kind: turn.KindNote, Text: "A playbook did not load. " + shelf.Problems[0].Text})
	}
	rules, err := readRules(p.Project)
	if err != nil {
		p.Emit(turn.Block{
			Kind: turn.KindError, Text: "This turn runs without the project's rules. " + err.Error(),
			Buttons: []turn.Button{{Label: "Rules", Action: "settings", Pane: "rules"}},
		})
	} else if strings.TrimSpace(rules.Text) != "" {
		p.Instructions = append(p.Instructions, "# The project's rules\nThe person wrote these for every turn. They outrank any playbook.\n\n"+rules.Text)
	}
	return nil
}

// situation is what decides which playbooks a turn is offered.
type situation struct {
	// work is empty when the turn delivers no ticket.
	work         string
	capabilities []string
}

func (l *Library) situation(p *conductor.Preparation) (s situation) {
	if p.Ticket != nil && !p.Thread.Purpose.ReadOnly() {
		s.work = string(p.Ticket.WorkType)
	}
	boards := p.Project.Boards
	if p.Board != nil {
		boards = []backlog.Board{*p.Board}
	}
	if slices.ContainsFunc(boards, func(board backlog.Board) bool { return board.Repo != "" }) {
		s.capabilities = append(s.capabilities, "repository")
	}
	if engine, err := l.Conductor.Engine(p.Thread.Engine); err == nil {
		info := engine.Describe()
		if !p.Thread.Purpose.ReadOnly() && slices.Contains(info.Purposes, turn.Code) {
			s.capabilities = append(s.capabilities, "edit", "commands")
		}
		if slices.Contains(info.Takes, "image/png") {
			s.capabilities = append(s.capabilities, "images")
		}
	}
	return s
}

func (s situation) fits(playbook Playbook) bool {
	return len(lacking(playbook.Requires, s.capabilities)) == 0 && (s.work == "" || len(playbook.WorkTypes) == 0 || slices.Contains(playbook.WorkTypes, s.work))
}

func describeTriggers(shelf Shelf, s situation) string {
	var list strings.Builder
	for _, entry := range shelf.Entries {
		if list.Len() > maxTriggerBytes {
			list.WriteString("\nThere are more; list_playbooks has them.")
			break
		}
		if s.fits(entry.Playbook) {
			fmt.Fprintf(&list, "\n- %s: %s", entry.Playbook.ID, entry.Playbook.When)
		}
	}
	if list.Len() == 0 {
		return ""
	}
	return "# Playbooks\nThese are how this project likes things done. When one fits the task, or the person names it as /id, read it with get_playbook before you start." + list.String()
}
