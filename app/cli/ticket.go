package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"downbeat/backend/backlog"
	"downbeat/backend/ledger"
)

func (s *session) ticketCommand() *cobra.Command {
	return group("ticket", "Add, show, edit and list tickets", s.ticketAdd(), s.ticketShow(), s.ticketEdit(), s.ticketList(), s.ticketComment())
}

func completeTicketFlags(command *cobra.Command) {
	_ = command.RegisterFlagCompletionFunc("status", choices(backlog.Statuses()...))
	_ = command.RegisterFlagCompletionFunc("priority", choices(backlog.Priorities()...))
}

func (s *session) ticketAdd() *cobra.Command {
	var draft backlog.Draft
	var criteria []string
	var allowSimilar bool
	command := &cobra.Command{Use: "add TITLE", Short: "Add a ticket", Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions}
	flags := command.Flags()
	flags.StringVar(&draft.Body, "body", "", "its description in Markdown, or - to read standard input")
	flags.StringVar((*string)(&draft.Status), "status", "todo", "its status")
	flags.StringVar((*string)(&draft.Priority), "priority", "none", "its priority")
	flags.StringVar((*string)(&draft.Kind), "kind", "ticket", "ticket or epic")
	flags.StringVar(&draft.Parent, "parent", "", "the `KEY` of its epic")
	flags.StringSliceVar(&draft.BlockedBy, "blocked-by", nil, "the `KEY` of a ticket that it waits for (repeatable)")
	flags.StringSliceVar(&draft.Labels, "label", nil, "a label (repeatable)")
	flags.StringArrayVar(&criteria, "criterion", nil, "an acceptance criterion (repeatable)")
	flags.BoolVar(&allowSimilar, "allow-similar", false, "as an agent, add it although similar tickets exist")
	completeTicketFlags(command)
	return s.does(command, func(ctx context.Context, args []string) error {
		call, err := s.caller(ctx)
		if err != nil {
			return err
		}
		if draft.Body, err = orStdin(draft.Body); err != nil {
			return err
		}
		if draft.Title = args[0]; draft.Parent == "" {
			draft.BoardID = call.BoardID
		}
		for _, text := range criteria {
			draft.Criteria = append(draft.Criteria, backlog.Criterion{Text: text})
		}
		if err := s.Tools.Permit(ctx, call, "create_ticket", map[string]any{"title": draft.Title, "allowSimilar": allowSimilar}); err != nil {
			return err
		}
		return s.printTicket(s.Backlog.Create(ctx, call.Actor, draft))
	})
}

func (s *session) printTicket(ticket backlog.Ticket, err error) error {
	if err != nil {
		return err
	}
	return s.print(ticket, ticket.Key+"  "+ticket.Title)
}

func (s *session) ticketShow() *cobra.Command {
	command := &cobra.Command{Use: "show KEY", Short: "Show a ticket", Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeKeys()}
	return s.does(command, func(ctx context.Context, args []string) error {
		ticket, err := s.ticket(ctx, args[0])
		if err != nil {
			return err
		}
		comments, err := s.Backlog.Comments(ctx, ticket.ID, 0)
		if err != nil {
			return err
		}
		return s.print(struct {
			backlog.Ticket
			Comments []backlog.Comment `json:"comments"`
		}{ticket, comments}, describeTicket(ticket, comments))
	})
}

func describeTicket(t backlog.Ticket, comments []backlog.Comment) string {
	facts := [][]string{{"Status", string(t.Status)}}
	add := func(name, value string, shown bool) {
		if shown && value != "" {
			facts = append(facts, []string{name, value})
		}
	}
	add("Trash", "this ticket is in the trash", t.Trashed)
	add("Priority", string(t.Priority), t.Priority != backlog.PriorityNone)
	add("Labels", strings.Join(t.Labels, ", "), true)
	add("Parent", t.Parent, true)
	add("Progress", fmt.Sprintf("%d of %d done", t.ChildrenDone, t.Children), t.Children > 0)
	add("Blocked by", strings.Join(t.BlockedBy, ", "), true)
	add("Still waits on", strings.Join(t.WaitingOn, ", "), true)
	add("Locked", "agents cannot change it", t.Locked)
	add("Branch", t.Branch, true)
	add("Worktree", t.Worktree, true)
	text := t.Key + "  " + t.Title + "\n" + table(facts, "", func(fact []string) []string { return fact })
	for _, part := range []string{t.Body, backlog.Checklist(t.Criteria)} {
		if part != "" {
			text += "\n" + strings.TrimSpace(part) + "\n"
		}
	}
	for _, comment := range comments {
		text += fmt.Sprintf("\n%s, %s:\n%s\n", comment.Author.Name, localTime(comment.CreatedAt), strings.TrimSpace(comment.Body))
	}
	return text
}

func localTime(at time.Time) string { return at.Local().Format("2006-01-02 15:04") }

// optional is a flag that leaves its pointer nil unless it is given.
func optional[T ~string](command *cobra.Command, into **T, name, usage string) {
	command.Flags().Func(name, usage, func(value string) error {
		*into = new(T(value))
		return nil
	})
}

// toggle is a pair of flags that set one optional value, such as --lock and --unlock.
func toggle(command *cobra.Command, into **bool, on, onUsage, off, offUsage string) {
	for name, usage := range map[string]string{on: onUsage, off: offUsage} {
		command.Flags().BoolFunc(name, usage, func(value string) error {
			given, err := strconv.ParseBool(value)
			*into = new(given == (name == on))
			return err
		})
	}
	command.MarkFlagsMutuallyExclusive(on, off)
}

func (s *session) ticketEdit() *cobra.Command {
	var patch backlog.Patch
	command := &cobra.Command{Use: "edit KEY", Short: "Change a ticket", Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeKeys()}
	optional(command, &patch.Title, "title", "its new `TITLE`")
	optional(command, &patch.Body, "body", "its new description, or - to read standard input")
	optional(command, &patch.Status, "status", "its new `STATUS`")
	optional(command, &patch.Priority, "priority", "its new `PRIORITY`")
	optional(command, &patch.Parent, "parent", "the `KEY` of its epic, or empty for none")
	toggle(command, &patch.Locked, "lock", "keep agents from changing it", "unlock", "let agents change it")
	toggle(command, &patch.Trashed, "trash", "move it to the trash", "restore", "take it out of the trash")
	flags := command.Flags()
	flags.StringSliceVar(&patch.AddBlockers, "blocked-by", nil, "make it wait for `KEY` too (repeatable)")
	flags.StringSliceVar(&patch.RemoveBlockers, "unblock", nil, "stop it waiting for `KEY` (repeatable)")
	flags.StringSliceVar(&patch.AddLabels, "label", nil, "add a label (repeatable)")
	flags.StringSliceVar(&patch.RemoveLabels, "unlabel", nil, "remove a label (repeatable)")
	flags.Int64Var(&patch.BaseVersion, "base-version", 0, "refuse if the ticket has changed since this version")
	completeTicketFlags(command)
	return s.does(command, func(ctx context.Context, args []string) error {
		actor, err := s.editor(ctx, "update_ticket", map[string]any{"key": args[0]})
		if err == nil && patch.Body != nil {
			*patch.Body, err = orStdin(*patch.Body)
		}
		if err != nil {
			return err
		}
		return s.printTicket(s.Backlog.Update(ctx, actor, args[0], patch))
	})
}

// editor says who is about to change a ticket, once the policies on the equivalent tool allow it.
func (s *session) editor(ctx context.Context, tool string, args map[string]any) (ledger.Actor, error) {
	call, err := s.callerFor(ctx, fmt.Sprint(args["key"]))
	if err != nil {
		return call.Actor, err
	}
	return call.Actor, s.Tools.Permit(ctx, call, tool, args)
}

func (s *session) ticketComment() *cobra.Command {
	command := &cobra.Command{Use: "comment KEY TEXT", Short: "Comment on a ticket", Args: cobra.ExactArgs(2), ValidArgsFunction: s.completeKeys()}
	return s.does(command, func(ctx context.Context, args []string) error {
		body, err := orStdin(args[1])
		if err != nil {
			return err
		}
		actor, err := s.editor(ctx, "add_comment", map[string]any{"key": args[0], "body": body})
		if err != nil {
			return err
		}
		var comment backlog.Comment
		err = s.Backlog.Edit(ctx, actor, func(e *backlog.Editor) (err error) {
			comment, err = e.Comment(args[0], body)
			return err
		})
		if err != nil {
			return err
		}
		return s.print(comment, "")
	})
}

func (s *session) ticketList() *cobra.Command {
	var query backlog.Query
	var statuses []string
	var search string
	command := &cobra.Command{Use: "list", Short: "List or search tickets", Args: cobra.NoArgs}
	flags := command.Flags()
	flags.StringVar(&search, "search", "", "only tickets with these words, or this key")
	flags.BoolVar(&query.Filter.Ready, "ready", false, "only todo tickets that wait for nothing")
	flags.StringSliceVar(&statuses, "status", nil, "only this status (repeatable)")
	flags.StringSliceVar(&query.Filter.Labels, "label", nil, "only tickets with this label (repeatable)")
	flags.StringVar(&query.Filter.Parent, "parent", "", "only the tickets under the epic `KEY`")
	flags.BoolVar(&query.Filter.Trashed, "trash", false, "list the trash")
	flags.IntVar(&query.Limit, "limit", 0, "at most `N` tickets (default all)")
	command.MarkFlagsMutuallyExclusive("search", "trash")
	_ = command.RegisterFlagCompletionFunc("status", choices(backlog.Statuses()...))
	return s.does(command, func(ctx context.Context, _ []string) error {
		call, err := s.caller(ctx)
		if err != nil {
			return err
		}
		for _, typed := range statuses {
			status, err := backlog.ParseStatus(typed)
			if err != nil {
				return err
			}
			query.Filter.Statuses = append(query.Filter.Statuses, status)
		}
		query.ProjectID = call.Actor.ProjectID
		found, err := s.findTickets(ctx, query, search)
		if err != nil {
			return err
		}
		if s.json {
			whole, err := s.Backlog.Whole(ctx, found)
			if err != nil {
				return err
			}
			return s.print(whole, "")
		}
		return s.print(nil, table(found, "No tickets match. Add one with `downbeat ticket add TITLE`.", func(t backlog.Summary) []string {
			if len(t.WaitingOn) > 0 {
				t.Title += "  (waits on " + strings.Join(t.WaitingOn, ", ") + ")"
			}
			return []string{t.Key, string(t.Status), t.Title}
		}))
	})
}

func (s *session) findTickets(ctx context.Context, query backlog.Query, search string) (found []backlog.Summary, err error) {
	limit := cmp.Or(max(query.Limit, 0), math.MaxInt)
	if search != "" && reflect.ValueOf(query.Filter).IsZero() {
		// A search is ranked, which can be done only within one page.
		if found, err = s.Backlog.Search(ctx, query.ProjectID, search, limit); len(found) < backlog.MaxPage || limit <= backlog.MaxPage {
			return found, err
		}
	}
	query.Filter.Text, found = search, nil
	for {
		query.Limit = limit - len(found)
		page, err := s.Backlog.List(ctx, query)
		if found, query.Cursor = append(found, page.Tickets...), page.NextCursor; err != nil || query.Cursor == "" || len(found) >= limit {
			return found, err
		}
	}
}
