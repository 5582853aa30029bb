package conductor

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"downbeat/backend/backlog"
	"downbeat/backend/turn"
)

const maxCardsTold = 32 << 10

//go:embed prompts/*.md
var prompts embed.FS

func prompt(name string) string {
	text, _ := prompts.ReadFile("prompts/" + name + ".md")
	return strings.TrimSpace(string(text))
}

// instructions go from the most stable part to the least, so that the longest possible start of them stays cached.
func (c *Conductor) instructions(p *Preparation) string {
	if p.Thread.Surface == SurfaceProbe {
		return ""
	}
	parts := []string{prompt("common"), prompt(string(p.Thread.Purpose)), describeProject(p)}
	if p.Thread.Surface == SurfaceStep {
		parts = []string{prompt("step"), describeProject(p)}
	}
	parts = append(parts, p.Instructions...)
	if playbook := p.Thread.Playbook; playbook != nil {
		parts = append(parts, "# The playbook for this delivery\n"+playbook.Body)
	}
	if p.Thread.Brief != "" {
		parts = append(parts, "# The person's standing instructions for this thread\n"+p.Thread.Brief)
	}
	return strings.Join(parts, "\n\n")
}

func describeProject(p *Preparation) string {
	lines := []string{fmt.Sprintf("The project is %q. Its ticket keys look like %s.", p.Project.Name, p.Project.Key(42))}
	if p.Board != nil {
		lines = append(lines, fmt.Sprintf("This thread is on the board %q.", p.Board.Name))
	} else {
		for _, board := range p.Project.Boards {
			lines = append(lines, describeBoard(board))
		}
	}
	lines = append(lines, "Your working directory is "+p.Dir+".")
	if p.Branch != "" {
		lines = append(lines, "The branch is "+p.Branch+".")
	}
	if p.Remote != "" {
		lines = append(lines, "The remote is "+p.Remote+".")
	}
	return strings.Join(lines, "\n")
}

func describeBoard(board backlog.Board) string {
	if board.Repo == "" {
		return fmt.Sprintf("The board %q has no repository.", board.Name)
	}
	if _, err := os.Stat(board.Repo); err != nil {
		return fmt.Sprintf("The repository of the board %q is not checked out on this machine.", board.Name)
	}
	return fmt.Sprintf("The repository of the board %q is checked out at %s.", board.Name, board.Repo)
}

func describeTicket(ticket *backlog.Ticket, inFull bool) string {
	policy := "It is done when the person merges its branch."
	if ticket.WorkType == backlog.WorkGeneral {
		policy = "It is done when the person accepts it."
	}
	text := fmt.Sprintf("The ticket is %s, %q (%s work). %s", ticket.Key, ticket.Title, ticket.WorkType, policy)
	if len(ticket.WaitingOn) > 0 {
		text += " It still waits on " + strings.Join(ticket.WaitingOn, ", ") + ", so do not assume that their work is in place."
	}
	if inFull && ticket.Body != "" {
		text += "\n\n" + ticket.Body
	}
	if inFull && len(ticket.Criteria) > 0 {
		text += "\n\nAcceptance criteria:\n" + backlog.Checklist(ticket.Criteria)
	}
	return text
}

// input gathers what the agent does not know yet, and what the person said.
func (r *activeRun) input(p *Preparation) (turn.Input, error) {
	c, a := r.seat.c, r.seat.agent
	r.update(func() { r.thread.SessionID, r.thread.SessionEngine = p.Thread.SessionID, p.Thread.SessionEngine })
	var notes []string
	if p.Thread.session() == "" && !a.info.ReadsHistory && r.run.AfterSeq > 0 {
		history, err := r.History(r.ctx)
		if err != nil {
			return turn.Input{}, err
		}
		notes = append(notes, recap(history))
	}
	if r.previousRunID != "" {
		previous, err := c.Run(r.ctx, r.previousRunID)
		if err != nil {
			return turn.Input{}, err
		}
		if !previous.Reached && len(notes) == 0 && !a.info.ReadsHistory {
			missed, err := r.missedMessages()
			if err != nil {
				return turn.Input{}, err
			}
			notes = append(notes, "This happened in the thread since your last turn, and you have not seen it:\n\n"+retell(missed))
		}
		if previous.Interrupted {
			notes = append(notes, "Your last turn was interrupted. Check what it left half done before you go on.")
		}
		if previous.Undone {
			notes = append(notes, "The person has undone the changes that your last turn made to the backlog.")
		}
	}
	if p.Ticket != nil {
		notes = append(notes, describeTicket(p.Ticket, a.info.ReadsHistory || a.toldTicket != p.Ticket.Version))
		a.toldTicket = p.Ticket.Version
	}
	waiting, err := visiblePending(c.store.Read(r.ctx), r.thread.ID)
	if err != nil {
		return turn.Input{}, err
	}
	if waiting != nil && waiting.Kind == PendingWorkflow {
		notes = append(notes, fmt.Sprintf("The workflow %q is waiting on the question %q, with the options %q, and the message below is none of them. "+
			"If it settles the question, call answer_workflow; if the person has moved on, call cancel_workflow.", waiting.Workflow, waiting.Question.Text, waiting.Question.Options))
	}
	cards, err := readCards(c.store.Read(r.ctx), r.thread.ID)
	return c.inputOf(slices.Concat(notes, describeCards(cards), p.Context, r.notes), r.said), err
}

// missedMessages came after the engine's last turn: in runs that workflows took, or that ended before they reached it.
func (r *activeRun) missedMessages() ([]turn.Message, error) {
	db, after := r.seat.c.store.Read(r.ctx), int64(0)
	err := db.Raw(`SELECT coalesce((SELECT max(seq) FROM messages WHERE thread_id = r.thread_id AND seq > r.after_seq AND run_id = r.id AND role <> 'user'), after_seq)
		FROM runs r WHERE thread_id = ? AND reached AND id <> ? ORDER BY after_seq DESC LIMIT 1`, r.thread.ID, r.run.ID).Scan(&after).Error
	if err != nil {
		return nil, err
	}
	return readMessages(db, r.thread.ID, after, r.run.AfterSeq+1, maxHistory, true)
}

func describeCards(cards []turn.Card) (notes []string) {
	room := maxCardsTold
	for _, card := range slices.Backward(cards) {
		if card.ChangedBy == ByPerson {
			card.ChangedBy = "the person"
		} else if room < len(card.Data) {
			continue
		}
		room -= len(card.Data)
		notes = append(notes, fmt.Sprintf("Card %q, %q, version %d, last changed by %s: %s", card.ID, card.Title, card.Version, card.ChangedBy, card.Data))
	}
	return notes
}

func (c *Conductor) inputOf(notes []string, said []turn.Block) (input turn.Input) {
	var texts, onScreen []string
	for _, block := range said {
		texts = append(texts, block.Text)
		for _, focus := range block.Focus {
			onScreen = append(onScreen, oneLine(fmt.Sprintf("%s %s %q", focus.Kind, cmp.Or(focus.Key, focus.ID), focus.Title), 2*maxTitle))
		}
		for _, item := range block.Attachments {
			input.Attachments = append(input.Attachments, turn.Attachment{Media: item, Path: c.deps.Media.Path(item.ID)})
		}
	}
	if len(onScreen) > 0 {
		notes = append(notes, `On the person's screen, and what "this" most likely means: `+strings.Join(onScreen, "; ")+".")
	}
	if len(notes) > 0 {
		// Tickets and transcripts are quoted inside, and must not be able to end the note and speak as the person.
		body := strings.ReplaceAll(strings.Join(notes, "\n\n"), "</downbeat", `<\/downbeat`)
		input.Context = "<downbeat>\n" + body + "\n</downbeat>"
	}
	input.Text = strings.Join(texts, "\n\n")
	return input
}

// Brief returns what an agent that the person runs in a terminal should be told about a thread.
func (c *Conductor) Brief(ctx context.Context, threadID string) (string, error) {
	p, err := c.gather(ctx, threadID)
	if err != nil {
		return "", err
	}
	if p.Ticket != nil && p.Ticket.Worktree != "" {
		p.Dir, p.Branch = p.Ticket.Worktree, p.Ticket.Branch
	}
	if notify(ctx, c.Hooks.PrepareBrief, p, func(failure error) { err = failure }); err != nil {
		return "", err
	}
	parts := append([]string{c.instructions(p)}, p.Context...)
	if p.Ticket != nil {
		parts = append(parts, describeTicket(p.Ticket, true))
	}
	history, err := readMessages(c.store.Read(ctx), threadID, 0, p.Thread.LastSeq+1, maxHistory, true)
	if len(history) > 0 {
		parts = append(parts, recap(history))
	}
	return strings.Join(parts, "\n\n"), err
}
