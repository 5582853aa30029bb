import { useCallback, useEffect, useRef, useState } from "react";
import type { Follower } from "./follower";

/**
 * Follows the end of the transcript while the person is there. Once they scroll back, the row they are reading stays
 * put whatever is added above or below it; WebKit has no scroll anchoring of its own.
 */
export function useScrollAnchor(follower: Follower) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [atEnd, setAtEnd] = useState(true);

  useEffect(() => {
    const [view, rows] = [scroller.current, content.current];
    if (!view || !rows) return;
    let anchor: { row: HTMLElement; top: number } | undefined;
    let lastTop = view.scrollTop;

    const onScroll = () => {
      const nearEnd = view.scrollHeight - view.scrollTop - view.clientHeight < 8;
      // Growth can outrun the scroll that follows it, so only a move upward leaves the end.
      follower.atEnd = nearEnd || (follower.atEnd && view.scrollTop >= lastTop);
      lastTop = view.scrollTop;
      setAtEnd(follower.atEnd);
      // The first row may merge into one from an earlier page, so it is no anchor.
      const row = follower.atEnd
        ? undefined
        : [...rows.querySelectorAll<HTMLElement>("[data-row]")].slice(1).find(({ offsetTop }) => offsetTop >= lastTop);
      anchor = row && { row, top: row.offsetTop };
    };
    // Opening a fold is reading: the view must not jump to the end of what it reveals.
    const onClick = ({ target }: MouseEvent) => {
      if (!(target instanceof Element) || !target.closest("[aria-expanded]:not([aria-haspopup])")) return;
      follower.atEnd = false;
      anchor = undefined;
      requestAnimationFrame(() => requestAnimationFrame(onScroll));
    };
    const observer = new ResizeObserver(() => {
      if (view.scrollTop < lastTop) onScroll();
      if (follower.atEnd) view.scrollTop = view.scrollHeight;
      else if (anchor?.row.isConnected) {
        view.scrollTop += anchor.row.offsetTop - anchor.top;
        anchor.top = anchor.row.offsetTop;
      }
      lastTop = view.scrollTop;
    });
    observer.observe(rows);
    observer.observe(view);
    view.addEventListener("scroll", onScroll);
    view.addEventListener("click", onClick);
    return () => {
      observer.disconnect();
      view.removeEventListener("scroll", onScroll);
      view.removeEventListener("click", onClick);
    };
  }, [follower]);

  const toEnd = useCallback(() => void scroller.current?.scrollTo({ top: scroller.current.scrollHeight }), []);
  return { scroller, content, atEnd, toEnd };
}
