package exchange

import (
	"cmp"
	"fmt"

	"downbeat/backend/fault"
)

type bead struct {
	Record      string `json:"_type"`
	ID          string
	Title       string
	Description string
	Design      string
	Notes       string
	Criteria    string `json:"acceptance_criteria"`
	Status      string
	Priority    *int
	Type        string `json:"issue_type"`
	Assignee    string
	Due         string `json:"due_at"`
	Estimate    int    `json:"estimated_minutes"`
	External    string `json:"external_ref"`
	CloseReason string `json:"close_reason"`
	Created     string `json:"created_at"`
	Updated     string `json:"updated_at"`
	Labels      []string
	Comments    []struct {
		Author, Text string
		Created      string `json:"created_at"`
	}
	Dependencies []struct {
		On   string `json:"depends_on_id"`
		Type string
	}
}

func (b *Batch) readBeads(text string) error {
	b.format = "Beads"
	for f := b.openJSON(text); !f.ended(); {
		var issue bead
		where, err := f.next(&issue)
		switch {
		case err != nil:
		case issue.Record != "" && issue.Record != "issue":
			b.notes.add(where, "Records that are not issues, such as memories, are not imported")
		case issue.Status == "tombstone":
			b.notes.add(issue.ID, "Deleted issues are not imported")
		case issue.ID == "":
			err = fault.New(fault.Invalid, `%s: this has no "id". Downbeat reads JSON from Beads, from gh, and from its own export`, where)
		default:
			err = b.add(b.fromBead(issue, where))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) fromBead(issue bead, where string) *item {
	it := &item{where: where, ids: []string{issue.ID}}
	it.Source = localSource("beads", issue.ID, issue.Created, issue.Title)
	it.Title, it.Labels, it.Criteria = issue.Title, issue.Labels, checklist(issue.Criteria)
	it.Body = section(section(issue.Description, "Design", issue.Design), "Notes", issue.Notes)
	if it.Body = section(it.Body, "Reference", issue.External); issue.CloseReason != "Closed" {
		it.Body = section(it.Body, "Why it was closed", issue.CloseReason)
	}
	it.CreatedAt, it.UpdatedAt = b.time(it, issue.Created), b.time(it, issue.Updated)
	it.setType(issue.Type)
	b.setStatus(it, issue.Status, "")
	if issue.Priority != nil {
		b.setPriority(it, fmt.Sprint("P", *issue.Priority))
	}
	for _, link := range issue.Dependencies {
		switch cmp.Or(link.Type, "blocks") {
		case "parent-child":
			b.leftOut(it, "A second parent", it.parent != "")
			it.parent = cmp.Or(it.parent, link.On)
		case "blocks", "conditional-blocks", "waits-for":
			it.blockedBy = append(it.blockedBy, link.On)
		default:
			b.notes.add(it.label(), "Links of the type %.40q are not imported", link.Type)
		}
	}
	for _, said := range issue.Comments {
		it.Comments = append(it.Comments, comment(said.Author, b.time(it, said.Created), said.Text))
	}
	b.leftOut(it, "The assignee", issue.Assignee != "")
	b.leftOut(it, "The due date", issue.Due != "")
	b.leftOut(it, "The estimate", issue.Estimate != 0)
	return it
}
