import type { PointerEvent as ReactPointerEvent } from "react";
import type { Status } from "@/ticket/vocabulary";
import { aim, drop, pickUp, putBack } from "./selection";
import type { Spot } from "./spots";
import type { Column } from "./useColumns";

type Point = { x: number; y: number };

/** How far the pointer moves before a press becomes a drag, and how near an edge it scrolls. */
const slack = 5;
const edge = 48;

/** Read from the page at each frame, because a virtual list replaces its cards as it scrolls. */
function gapAt(under: Element | null, y: number): Spot | undefined {
  const column = under?.closest<HTMLElement>("[data-status]");
  if (!column) return undefined;
  const above = [...column.querySelectorAll<HTMLElement>("[data-index]")].findLast((item) => {
    const { top, height } = item.getBoundingClientRect();
    return top + height / 2 < y;
  });
  return { status: column.dataset.status as Status, index: above ? Number(above.dataset.index) + 1 : 0 };
}

function scrollNearEdges(under: Element | null, { x, y }: Point) {
  const speed = (at: number, start: number, end: number) =>
    (Math.max(0, at - end + edge) - Math.max(0, start + edge - at)) / 3;
  for (let box = under?.closest("[data-scrolls]"); box; box = box.parentElement?.closest("[data-scrolls]")) {
    const { left, right, top, bottom } = box.getBoundingClientRect();
    box.scrollBy(speed(x, left, right), speed(y, top, bottom));
  }
}

/** Follows a press on a ticket, and carries the ticket if the press becomes a drag. */
export function followPress(press: ReactPointerEvent, projectId: number, columns: () => Column[]) {
  const key = (press.target as Element).closest<HTMLElement>("[data-key]")?.dataset.key;
  if (!key || press.button !== 0) return;
  const start = { x: press.clientX, y: press.clientY };
  const listening = new AbortController();
  const { signal } = listening;
  let pointer = start;
  let frame = 0;

  function track() {
    const under = document.elementFromPoint(pointer.x, pointer.y);
    aim(gapAt(under, pointer.y));
    scrollNearEdges(under, pointer);
    document.getElementById("carried")?.style.setProperty("translate", `${pointer.x}px ${pointer.y}px`);
  }

  function trackEachFrame() {
    track();
    frame = requestAnimationFrame(trackEachFrame);
  }

  function end(dropped: boolean) {
    listening.abort();
    if (!frame) return;
    track();
    cancelAnimationFrame(frame);
    if (dropped) void drop(projectId, columns());
    else putBack();
    // Letting go also clicks, which would open the ticket.
    const swallow = (click: Event) => click.stopPropagation();
    addEventListener("click", swallow, true);
    const restore = () => setTimeout(() => removeEventListener("click", swallow, true));
    if (dropped) restore();
    else addEventListener("pointerup", restore, { once: true });
  }

  function onMove({ clientX: x, clientY: y }: PointerEvent) {
    pointer = { x, y };
    if (frame || Math.hypot(x - start.x, y - start.y) < slack) return;
    pickUp(columns(), key as string);
    trackEachFrame();
  }

  addEventListener("pointermove", onMove, { signal });
  addEventListener("pointerup", () => end(true), { signal });
  addEventListener("pointercancel", () => end(false), { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && end(false), { signal });
}
