package exchange

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gorm.io/gorm"

	"downbeat/backend/backlog"
	"downbeat/backend/fault"
)

// plan is a batch fitted to a project as it now is. It leaves the batch unchanged.
type plan struct {
	batch   *Batch
	project backlog.Project
	parts   []string
	part    string
	notes   notes
	// records are the tickets to create, and fresh their items.
	records []backlog.Record
	fresh   []*item
	skipped int
	// replaced are the ids of tickets from an import that was undone, which this one brings in again.
	replaced []int64
	// numbers holds each item's ticket, new or not.
	numbers map[*item]int64
}

func makePlan(db *gorm.DB, project backlog.Project, batch *Batch, part string) (*plan, error) {
	p := &plan{batch: batch, project: project, notes: slices.Clone(batch.notes), numbers: map[*item]int64{}}
	items, err := p.choose(part)
	if err != nil {
		return p, err
	}
	origins, lastNumber, err := backlog.Origins(db, project.ID)
	if err != nil {
		return p, err
	}
	if err := p.match(items, origins); err != nil {
		return p, err
	}
	p.number(origins, lastNumber)
	p.link(items, origins)
	return p, nil
}

func (p *plan) choose(part string) ([]*item, error) {
	for _, it := range p.batch.items {
		if it.part != "" && !slices.Contains(p.parts, it.part) {
			p.parts = append(p.parts, it.part)
		}
	}
	if len(p.parts) < 2 && part == "" {
		return p.batch.items, nil
	}
	for _, name := range p.parts {
		if strings.EqualFold(name, cmp.Or(part, p.project.Name)) || part == "" && strings.EqualFold(name, filepath.Base(p.project.Folder)) {
			p.part = name
		}
	}
	if part != "" && p.part == "" {
		return nil, fault.New(fault.NotFound, "%s has no project %q. It has: %s", p.batch.name, part, cmp.Or(strings.Join(p.parts, ", "), "only tickets"))
	}
	return slices.DeleteFunc(slices.Clone(p.batch.items), func(it *item) bool { return it.part != p.part }), nil
}

// match sets aside the items that are here already.
func (p *plan) match(items []*item, origins []backlog.Origin) error {
	here := make(map[string]backlog.Origin, len(origins))
	for _, origin := range origins {
		for _, identity := range identities(ownSource(origin.Source, p.project.Key(origin.Number), origin.CreatedAt)) {
			here[identity] = origin
		}
	}
	seen, claimed := make(map[string]*item, len(items)), map[int64]bool{}
	for _, it := range items {
		if twin := seen[it.Source]; twin != nil {
			if twin.Title != it.Title {
				return fault.New(fault.Invalid, "%s: the id %s is also that of another ticket, at %s", it.where, it.label(), twin.where)
			}
			p.notes.add(it.where, "A ticket that appears twice is imported once")
			continue
		}
		seen[it.Source] = it
		var origin backlog.Origin
		for _, identity := range identities(it.Source) {
			if candidate := here[identity]; candidate.ID != 0 && !claimed[candidate.ID] {
				origin = candidate
			}
		}
		if origin.ID != 0 {
			p.numbers[it], claimed[origin.ID] = origin.Number, true
		}
		if origin.ID != 0 && !origin.Undone {
			p.skipped++
			continue
		}
		if origin.Undone {
			p.replaced = append(p.replaced, origin.ID)
		}
		p.fresh = append(p.fresh, it)
	}
	return nil
}

// number keeps each ticket's own number where no ticket here has ever had it, and puts the tickets after those here.
func (p *plan) number(origins []backlog.Origin, last int64) {
	taken, below := make(map[int64]bool, len(origins)), 0.0
	for _, origin := range origins {
		taken[origin.Number], below = true, max(below, origin.Position)
	}
	// An earlier import from this source left the gaps for the tickets that it did not bring.
	// Anywhere else a gap was left by a ticket deleted for good, whose key is never used again.
	floor := last
	if len(p.numbers) > 0 {
		floor = 0
	}
	for _, it := range p.fresh {
		if p.numbers[it] == 0 && it.Number > floor && it.Number < 1<<30 && !taken[it.Number] {
			p.numbers[it], taken[it.Number], last = it.Number, true, max(last, it.Number)
		}
	}
	for i, it := range p.fresh {
		if p.numbers[it] == 0 {
			last++
			if p.numbers[it] = last; it.Number != 0 {
				p.notes.add(it.label()+" is "+p.project.Key(last), "A ticket whose number was taken has a new one")
			}
		}
		record := it.Record
		if record.Number = p.numbers[it]; record.Position == 0 && p.batch.boards == nil {
			record.Position = float64(i + 1)
		}
		record.Position += below
		p.records = append(p.records, record)
	}
}

// link resolves parents and dependencies, dropping and reporting those that lead nowhere or in a circle.
func (p *plan) link(items []*item, origins []backlog.Origin) {
	find := p.finder(items, origins)
	byNumber := make(map[int64]*backlog.Record, len(p.records))
	for i := range p.records {
		byNumber[p.records[i].Number] = &p.records[i]
	}
	resolve := func(from *item, id string) int64 {
		number := find(id)
		if number == 0 && id != "" {
			p.notes.add(from.label()+" → "+id, "A link to a ticket that is not in the import is left out")
		}
		return number
	}
	wait := func(waiter *backlog.Record, blocker int64) {
		if blocker != 0 && !slices.Contains(waiter.BlockedBy, blocker) {
			waiter.BlockedBy = append(waiter.BlockedBy, blocker)
		}
	}
	for i, it := range p.fresh {
		p.records[i].Parent = resolve(it, it.parent)
		for _, id := range it.blockedBy {
			wait(&p.records[i], resolve(it, id))
		}
		for _, id := range it.blocks {
			if number := resolve(it, id); byNumber[number] != nil {
				wait(byNumber[number], p.records[i].Number)
			} else if number != 0 {
				p.notes.add(it.label()+" → "+id, "A ticket that was imported before is not made to wait for a new one")
			}
		}
	}
	p.cutLoops(byNumber, func(record *backlog.Record, closesLoop func(int64) bool) {
		record.BlockedBy = slices.DeleteFunc(record.BlockedBy, closesLoop)
	})
	p.cutLoops(byNumber, func(record *backlog.Record, closesLoop func(int64) bool) {
		if closesLoop(record.Parent) {
			record.Parent = 0
		}
	})
}

// finder looks a link up by any id in the batch, then among tickets from earlier imports, then by a title that is unique.
func (p *plan) finder(items []*item, origins []backlog.Origin) func(id string) int64 {
	byID, byTitle := make(map[string]int64, len(items)), map[string]int64{}
	for _, it := range slices.Backward(items) {
		if p.numbers[it] == 0 {
			continue
		}
		for _, id := range it.ids {
			byID[strings.ToLower(id)] = p.numbers[it]
		}
		title := plain(it.Title)
		if _, repeated := byTitle[title]; repeated {
			byTitle[title] = 0
		} else {
			byTitle[title] = p.numbers[it]
		}
	}
	kind := map[string]string{"Jira CSV": "jira:", "Linear CSV": "linear:", "GitHub issues": "github:"}[p.batch.format]
	for _, origin := range origins {
		if id, same := strings.CutPrefix(strings.ToLower(origin.Source), kind); kind != "" && same && !origin.Undone && byID[id] == 0 {
			byID[id] = origin.Number
		}
	}
	delete(byID, "")
	return func(id string) int64 {
		id = plain(id)
		return cmp.Or(byID[id], byID[strings.TrimPrefix(id, "#")], byTitle[id])
	}
}

// cutLoops walks the new tickets depth first. follow offers each link of one kind, and drops those that close a loop.
// Tickets that were here before have no links to new ones, so they are in no loop.
func (p *plan) cutLoops(byNumber map[int64]*backlog.Record, follow func(record *backlog.Record, closesLoop func(int64) bool)) {
	const walking, walked = 1, 2
	state := make(map[int64]int, len(byNumber))
	var visit func(number int64)
	visit = func(number int64) {
		if byNumber[number] == nil || state[number] != 0 {
			return
		}
		state[number] = walking
		follow(byNumber[number], func(next int64) bool {
			if state[next] == walking {
				p.notes.add(p.project.Key(number)+" → "+p.project.Key(next), "A link that would close a loop is left out")
				return true
			}
			visit(next)
			return false
		})
		state[number] = walked
	}
	for _, record := range p.records {
		visit(record.Number)
	}
}
