import clsx from "clsx";
import { ChevronRight, Plus } from "lucide-react";
import { memo, useState } from "react";
import type { backlog } from "@/api";
import { TicketState } from "@/ticket/TicketState";
import { Progress, StatusIcon, statusOf, TicketKey } from "@/ticket/vocabulary";
import { IconButton } from "@/ui/Button";
import { grouped } from "@/ui/format";
import type { LayoutProps } from "./Columns";
import { Marks } from "./Marks";
import { type Look, Stack } from "./Stack";
import { useSelection } from "./selection";
import type { Column } from "./useColumns";

/** Headings, rows and the line that loads more are all this tall, so each group knows where it begins. */
const line = 36;

const row: Look = {
  height: line,
  gap: 0,
  className: "flex h-9 items-center gap-3 border-b px-3.5 hover:bg-window",
  Content: memo(function Row({ ticket }: { ticket: backlog.Summary }) {
    return (
      <>
        <TicketKey ticket={ticket} className="min-w-16" />
        <span className="min-w-24 truncate font-medium">{ticket.title}</span>
        {ticket.children > 0 && <Progress ticket={ticket} className="w-24 shrink-0" />}
        <span className="max-w-56 shrink-0 empty:hidden">
          <TicketState ticket={ticket} />
        </span>
        <Marks ticket={ticket} />
      </>
    );
  }),
};

const heightOf = ({ tickets, query, folded }: Column) =>
  line * (1 + tickets.length + (!folded && query.hasNextPage ? 1 : 0));

export function List({ columns, ...rest }: LayoutProps) {
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  return (
    <div ref={setScroller} data-scrolls className="min-h-0 flex-1 overflow-y-auto">
      {columns.map((column, index) => {
        const offset = columns.slice(0, index).reduce((sum, earlier) => sum + heightOf(earlier), line);
        return <Group key={column.status} {...{ column, scroller, offset }} {...rest} />;
      })}
    </div>
  );
}

type GroupProps = Omit<LayoutProps, "columns"> & { column: Column; scroller: HTMLElement | null; offset: number };

function Group({ column, onAdd, ...rest }: GroupProps) {
  const { status, folded, count, toggle } = column;
  const { title } = statusOf(status);
  const aimed = useSelection(({ moving }) => moving?.gap?.status === status);
  return (
    <section aria-label={title} data-status={status}>
      <header
        className={clsx(
          "sticky top-0 z-10 flex h-9 items-center border-b pr-2",
          aimed ? "bg-accent-soft" : "bg-window",
        )}
      >
        <button
          type="button"
          aria-expanded={!folded}
          onClick={toggle}
          className="flex h-full flex-1 items-center gap-2 pl-3"
        >
          <ChevronRight className={clsx("size-3 text-muted", !folded && "rotate-90")} />
          <StatusIcon status={status} />
          <span className="font-semibold">{title}</span>
          <span className="text-muted">{grouped(count)}</span>
        </button>
        <IconButton icon={Plus} label={`New ticket in ${title}`} onClick={() => onAdd(status)} />
      </header>
      {!folded && <Stack column={column} look={row} {...rest} />}
    </section>
  );
}
