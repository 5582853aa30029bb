import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { backlog } from "@/api";
import { setFilter } from "@/board/scope";
import { go } from "@/shell/navigation";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { ago } from "@/ui/format";
import { Select } from "@/ui/Menu";
import { Rows, Section } from "@/ui/Page";
import { Comments } from "./Comments";
import { Criteria } from "./Criteria";
import type { ticketCommands } from "./commands";
import { newTicket } from "./create";
import { Description } from "./Description";
import { editTickets } from "./edits";
import { TicketLine } from "./TicketLine";
import { kinds, Progress, priorities, statuses } from "./vocabulary";

type Props = { detail: backlog.Detail; commands: ReturnType<typeof ticketCommands> };

export function Details({ detail, commands }: Props) {
  const { ticket, children, blockers, dependents } = detail;
  const unlink = (waiting: string, blocker: string) => (
    <IconButton
      icon={X}
      label={`Stop ${waiting} waiting for ${blocker}`}
      onClick={() => editTickets(ticket.projectId, [waiting], { removeBlockers: [blocker] })}
    />
  );
  const showOnBoard = () => {
    setFilter(`board:${ticket.boardId}`, { parent: ticket.key });
    go({ page: "board", boardId: ticket.boardId });
  };

  return (
    <div className="@container">
      <fieldset
        disabled={ticket.trashed}
        className="flex min-w-0 @2xl:flex-row-reverse flex-col justify-end gap-x-8 gap-y-5 p-5"
      >
        <Properties detail={detail} commands={commands} />
        <div className="flex min-w-0 max-w-180 flex-1 flex-col gap-6">
          <Description ticket={ticket} />
          <Criteria ticket={ticket} />
          {(ticket.kind === "epic" || children.length > 0) && (
            <Section
              title="Tickets"
              actions={
                <>
                  {ticket.children > 0 && <Progress ticket={ticket} className="w-32" />}
                  <Button variant="ghost" onClick={showOnBoard}>
                    On the board
                  </Button>
                  <IconButton
                    icon={Plus}
                    label="Add a ticket to this one"
                    onClick={() => newTicket({ parent: ticket.key })}
                  />
                </>
              }
            >
              <Links tickets={children} empty="None yet. Add one, or ask the agent to split this epic." />
            </Section>
          )}
          <Section
            title="Waits for"
            actions={<IconButton icon={Plus} label="Wait for a ticket" onClick={commands.blocker.run} />}
          >
            <Links tickets={blockers} empty="Nothing." control={(blocker) => unlink(ticket.key, blocker)} />
          </Section>
          {dependents.length > 0 && (
            <Section title="Holds up">
              <Links tickets={dependents} control={(dependent) => unlink(dependent, ticket.key)} />
            </Section>
          )}
          <Comments ticket={ticket} />
        </div>
      </fieldset>
    </div>
  );
}

type LinksProps = { tickets: backlog.Summary[]; empty?: string; control?: (key: string) => ReactNode };

function Links({ tickets, empty, control }: LinksProps) {
  if (tickets.length === 0) return <p className="text-muted">{empty}</p>;
  return (
    <Rows>
      {tickets.map((ticket) => (
        <TicketLine key={ticket.key} ticket={ticket}>
          {control?.(ticket.key)}
        </TicketLine>
      ))}
    </Rows>
  );
}

const workTypes = [
  { value: "coding", title: "Coding", hint: "Delivered on a branch" },
  { value: "general", title: "General", hint: "Needs no repository" },
];

function Properties({ detail: { ticket }, commands }: Props) {
  const choice = (label: string, field: "status" | "priority" | "kind" | "workType", choices: typeof kinds) => (
    <Property label={label}>
      <Select
        variant="ghost"
        label={label}
        value={ticket[field]}
        choices={choices}
        onChange={(value) => editTickets(ticket.projectId, [ticket.key], { [field]: value })}
      />
    </Property>
  );
  return (
    <dl className="grid @2xl:w-48 shrink-0 @2xl:grid-cols-1 grid-cols-2 content-start gap-y-0.5 [&_button]:text-text">
      {choice("Status", "status", statuses)}
      {choice("Priority", "priority", priorities)}
      {choice("Kind", "kind", kinds)}
      {choice("Work", "workType", workTypes)}
      <Property label="Parent">
        <Button variant="ghost" aria-label={`Parent: ${ticket.parent || "None"}`} onClick={commands.parent.run}>
          {ticket.parent || "None"}
        </Button>
      </Property>
      <Property label="Labels">
        <Button
          variant="ghost"
          aria-label={`Labels: ${ticket.labels.join(", ") || "None"}`}
          className="h-auto! min-h-6.5 max-w-full flex-wrap justify-start! py-1"
          onClick={commands.labels.run}
        >
          {ticket.labels.length === 0 && "None"}
          {ticket.labels.map((label) => (
            <Badge key={label} className="max-w-full">
              <span className="truncate">{label}</span>
            </Badge>
          ))}
        </Button>
      </Property>
      <Property label="Updated">
        <span className="px-1.75 py-1 text-sm">{ago(ticket.updatedAt)}</span>
      </Property>
    </dl>
  );
}

function Property({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className="flex items-start">
      <dt className="w-16 shrink-0 py-1 text-muted text-sm">{label}</dt>
      <dd className="flex min-w-0">{children}</dd>
    </div>
  );
}
