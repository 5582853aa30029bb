import { Lock } from "lucide-react";
import type { backlog } from "@/api";
import { priorityOf } from "@/ticket/vocabulary";
import { Badge } from "@/ui/Badge";

/** A ticket's lock, kind, priority and labels, most important first. Those that do not fit are left out. */
export function Marks({ ticket }: { ticket: backlog.Summary }) {
  const priority = priorityOf(ticket.priority);
  return (
    <span className="flex h-4.5 min-w-0 flex-1 flex-wrap items-center justify-end gap-1 overflow-hidden">
      {ticket.locked && <Lock aria-label="Locked" className="my-[3px] size-3 text-muted" />}
      {ticket.kind === "epic" && <Badge tone="accent">Epic</Badge>}
      {ticket.priority !== "none" && <Badge tone={priority.tone}>{priority.title}</Badge>}
      {ticket.labels.slice(0, 4).map((label) => (
        <Badge key={label} className="max-w-full">
          <span className="truncate">{label}</span>
        </Badge>
      ))}
    </span>
  );
}
