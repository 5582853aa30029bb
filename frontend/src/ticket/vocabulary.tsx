import clsx from "clsx";
import {
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleEllipsis,
  CircleX,
  type LucideIcon,
  Minus,
  SignalHigh,
  SignalLow,
  SignalMedium,
} from "lucide-react";
import type { backlog } from "@/api";
import type { Tone } from "@/ui/Badge";

export type Status = backlog.Summary["status"];
export type Priority = backlog.Summary["priority"];

type Term<T> = { value: T; title: string; icon: LucideIcon; tone: Tone };

export const statuses: Term<Status>[] = [
  { value: "backlog", title: "Backlog", icon: CircleDashed, tone: "neutral" },
  { value: "todo", title: "To do", icon: Circle, tone: "neutral" },
  { value: "in_progress", title: "In progress", icon: CircleDot, tone: "accent" },
  { value: "in_review", title: "In review", icon: CircleEllipsis, tone: "warn" },
  { value: "done", title: "Done", icon: CircleCheck, tone: "good" },
  { value: "cancelled", title: "Cancelled", icon: CircleX, tone: "neutral" },
];

export const priorities: Term<Priority>[] = [
  { value: "urgent", title: "Urgent", icon: CircleAlert, tone: "bad" },
  { value: "high", title: "High", icon: SignalHigh, tone: "neutral" },
  { value: "medium", title: "Medium", icon: SignalMedium, tone: "neutral" },
  { value: "low", title: "Low", icon: SignalLow, tone: "neutral" },
  { value: "none", title: "No priority", icon: Minus, tone: "neutral" },
];

export const kinds = [
  { value: "ticket", title: "Ticket" },
  { value: "epic", title: "Epic" },
];

export const statusOf = (value: string) => statuses.find((term) => term.value === value) as Term<Status>;

export const priorityOf = (value: string) => priorities.find((term) => term.value === value) as Term<Priority>;

export const isClosed = ({ status }: backlog.Summary) => status === "done" || status === "cancelled";

const colours = { neutral: "text-muted", accent: "text-accent", good: "text-good", warn: "text-warn", bad: "text-bad" };

export function StatusIcon({ status }: { status: Status }) {
  const { icon: Icon, tone } = statusOf(status);
  return <Icon className={colours[tone]} />;
}

export function TicketKey({ ticket, className }: { ticket: { key: string }; className?: string }) {
  return <span className={clsx("shrink-0 text-muted text-sm", className)}>{ticket.key}</span>;
}

export function Progress({
  ticket: { children, childrenDone },
  className,
}: {
  ticket: backlog.Summary;
  className?: string;
}) {
  return (
    <span className={clsx("flex items-center gap-2 text-muted text-xs", className)}>
      <span className="h-1 flex-1 overflow-hidden rounded-full bg-text/10">
        <span className="block h-full bg-good" style={{ width: `${(100 * childrenDone) / children}%` }} />
      </span>
      {childrenDone} of {children}
    </span>
  );
}
