import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { type ComponentType, type MouseEvent, memo, useEffect, useRef } from "react";
import { useShallow } from "zustand/react/shallow";
import type { backlog } from "@/api";
import { statusOf } from "@/ticket/vocabulary";
import { More } from "@/ui/More";
import { Failed } from "@/ui/States";
import { useSelection } from "./selection";
import type { Column } from "./useColumns";

/** How a layout draws one ticket. */
export type Look = {
  Content: ComponentType<{ ticket: backlog.Summary }>;
  className: string;
  /** A guess until measured. */
  height: number;
  gap: number;
};

export type OnPress = (key: string, event: MouseEvent) => void;

type Props = { column: Column; look: Look; scroller: HTMLElement | null; offset?: number; onPress: OnPress };

/** A column's tickets, of which only those in view are drawn. */
export function Stack({ column: { status, tickets, query }, look, scroller, offset = 0, onPress }: Props) {
  const virtual = useVirtualizer({
    count: tickets.length,
    getScrollElement: () => scroller,
    getItemKey: (index) => tickets[index]?.key ?? index,
    estimateSize: () => look.height,
    gap: look.gap,
    scrollMargin: offset,
    scrollPaddingStart: offset ? 40 : 0,
    overscan: 1,
  });
  const gap = useSelection(({ moving }) => (moving?.gap?.status === status ? moving.gap.index : -1));
  const reveal = useSelection(({ moving, cursor, revealing }) => {
    if (moving) return moving.byKeyboard ? Math.min(gap, tickets.length - 1) : -1;
    return revealing ? tickets.findIndex(({ key }) => key === cursor) : -1;
  });
  useEffect(() => {
    if (scroller && reveal >= 0) virtual.scrollToIndex(reveal);
  }, [scroller, reveal, virtual]);

  const items = virtual.getVirtualItems();
  const gapTop = (items.find(({ index }) => index === gap - 1)?.end ?? offset - look.gap) - offset + look.gap / 2;
  if (query.error && !query.data) return <Failed error={query.error} retry={query.refetch} />;
  return (
    <>
      <div
        role="listbox"
        aria-multiselectable
        aria-label={`${statusOf(status).title} tickets`}
        className="relative shrink-0"
        style={{ height: virtual.getTotalSize() }}
      >
        {items.map(({ key, index, start }) => (
          <div
            key={key}
            ref={virtual.measureElement}
            data-index={index}
            className="absolute inset-x-0"
            style={{ top: start - offset }}
          >
            <Item ticket={tickets[index] as backlog.Summary} first={index === 0} look={look} onPress={onPress} />
          </div>
        ))}
        {gap >= 0 && <div className="absolute inset-x-1 -mt-px h-0.5 rounded-full bg-accent" style={{ top: gapTop }} />}
      </div>
      <More query={query} />
    </>
  );
}

type ItemProps = { ticket: backlog.Summary; first: boolean; look: Look; onPress: OnPress };

const Item = memo(function Item({ ticket, first, look, onPress }: ItemProps) {
  const { key } = ticket;
  const element = useRef<HTMLDivElement>(null);
  const [atCursor, revealing, selected, carried] = useSelection(
    useShallow(({ cursor, revealing, selected, moving }) => [
      cursor === key,
      cursor === key && revealing,
      selected.has(key),
      !!moving?.keys.includes(key),
    ]),
  );
  useEffect(() => {
    if (!revealing) return;
    element.current?.focus();
    useSelection.setState({ revealing: false });
  }, [revealing]);

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the board's shortcuts act on the ticket that has the focus
    <div
      ref={element}
      role="option"
      aria-selected={selected}
      tabIndex={atCursor || first ? 0 : -1}
      data-key={key}
      onFocus={(event) => event.target.matches(":focus-visible") && useSelection.setState({ cursor: key })}
      onClick={(event) => onPress(key, event)}
      onContextMenu={(event) => onPress(key, event)}
      className={clsx(
        "cursor-default select-none outline-none aria-selected:bg-accent-soft",
        look.className,
        atCursor && "inset-ring inset-ring-accent",
        carried && "opacity-40",
      )}
    >
      <look.Content ticket={ticket} />
    </div>
  );
});
