import type { ReactNode } from "react";
import type { backlog } from "@/api";
import { openTicket } from "@/shell/navigation";
import { StatusIcon, statusOf, TicketKey } from "./vocabulary";

/** A link to a ticket, as one item of a list. Any children are its controls. */
export function TicketLine({ ticket, children }: { ticket: backlog.Summary; children?: ReactNode }) {
  return (
    <li className="flex items-center gap-1.5 pr-1.5">
      <button
        type="button"
        title={statusOf(ticket.status).title}
        onClick={() => openTicket(ticket.key)}
        className="group flex h-8.5 min-w-0 flex-1 items-center gap-2 rounded-md px-2.5 text-left"
      >
        <StatusIcon status={ticket.status} />
        <TicketKey ticket={ticket} />
        <span className="truncate group-hover:underline">{ticket.title}</span>
      </button>
      {children}
    </li>
  );
}
