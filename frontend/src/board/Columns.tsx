import clsx from "clsx";
import { ChevronsLeft, Plus } from "lucide-react";
import { memo, useEffect, useRef, useState } from "react";
import type { backlog } from "@/api";
import { TicketState } from "@/ticket/TicketState";
import { Progress, type Status, statusOf, TicketKey } from "@/ticket/vocabulary";
import { IconButton } from "@/ui/Button";
import { grouped } from "@/ui/format";
import { Marks } from "./Marks";
import { type Look, type OnPress, Stack } from "./Stack";
import { useSelection } from "./selection";
import type { Column } from "./useColumns";

export type LayoutProps = { columns: Column[]; onPress: OnPress; onAdd: (status: Status) => void };

const card: Look = {
  height: 84,
  gap: 6,
  className: "flex flex-col gap-1.5 rounded-md border bg-surface px-2.5 py-2 hover:border-line-strong",
  Content: memo(function Card({ ticket }: { ticket: backlog.Summary }) {
    return (
      <>
        <div className="flex items-center gap-2">
          <TicketKey ticket={ticket} />
          <Marks ticket={ticket} />
        </div>
        <div className="wrap-anywhere line-clamp-3 font-medium leading-[19px]">{ticket.title}</div>
        {ticket.children > 0 && <Progress ticket={ticket} />}
        <TicketState ticket={ticket} />
      </>
    );
  }),
};

export function Columns({ columns, ...rest }: LayoutProps) {
  return (
    <div data-scrolls className="flex min-h-0 flex-1 gap-1.5 overflow-x-auto p-2.5">
      {columns.map((column) => (
        <OneColumn key={column.status} column={column} {...rest} />
      ))}
    </div>
  );
}

function OneColumn({ column, onPress, onAdd }: Omit<LayoutProps, "columns"> & { column: Column }) {
  const { status, folded, count, toggle } = column;
  const { title } = statusOf(status);
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const section = useRef<HTMLElement>(null);
  const aimed = useSelection(
    ({ moving }) => moving?.gap?.status === status && (moving.byKeyboard ? "keys" : "pointer"),
  );
  useEffect(() => {
    if (aimed === "keys") section.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [aimed]);

  return (
    <section
      ref={section}
      aria-label={title}
      data-status={status}
      className={clsx(
        "group/column flex flex-col rounded-lg",
        folded ? "w-7 shrink-0" : "min-w-48 max-w-90 flex-1",
        aimed ? "bg-accent-soft" : "bg-window",
      )}
    >
      {folded ? (
        <button
          type="button"
          aria-expanded={false}
          onClick={toggle}
          className="flex flex-1 flex-col items-center rounded-lg pt-3 text-muted text-sm hover:text-text"
        >
          <span className="[writing-mode:vertical-rl]">
            <span className="font-medium">{title}</span>&ensp;{grouped(count)}
          </span>
        </button>
      ) : (
        <>
          <header className="flex h-9 shrink-0 items-center pr-1 pl-3">
            <h2 className="whitespace-nowrap font-semibold">{title}</h2>
            <span className="ml-2 flex-1 text-muted">{grouped(count)}</span>
            <IconButton
              icon={ChevronsLeft}
              label={`Fold ${title}`}
              className="opacity-0 focus-visible:opacity-100 group-hover/column:opacity-100"
              onClick={toggle}
            />
            <IconButton icon={Plus} label={`New ticket in ${title}`} onClick={() => onAdd(status)} />
          </header>
          <div ref={setScroller} data-scrolls className="min-h-0 flex-1 overflow-y-auto px-1.5 pt-1 pb-1.5">
            <Stack column={column} look={card} scroller={scroller} onPress={onPress} />
          </div>
        </>
      )}
    </section>
  );
}
