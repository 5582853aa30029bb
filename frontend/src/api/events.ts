import { EventsOn } from "../../wailsjs/runtime/runtime";
import type { conductor, desktop } from ".";
import { type Change, refresh } from "./queries";

/** `changes` is undefined when some were missed, and everything must be read again. */
export type News = { changes?: Change[]; events: conductor.Event[] };

const listeners = new Set<(news: News) => void>();

/** For what a query cannot follow, such as streaming text. */
export function onNews(listener: (news: News) => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function followEvents() {
  let last: number | undefined;
  EventsOn("batch", ({ number, changes, events }: desktop.Batch) => {
    const missed = (last !== undefined && number !== last + 1) || changes.some(({ kind }) => kind === "reset");
    last = number;
    const news = { changes: missed ? undefined : changes, events };
    for (const listener of listeners) listener(news);
    if (missed || changes.length > 0) void refresh(news.changes);
  });
  // Files change while the person is in their editor, and no feed entry says so.
  addEventListener("focus", () => refresh([{ kind: "focus", id: "" }]));
}

export const onQuitRequest = (listener: (runs: number) => void) => EventsOn("quit-request", listener);

export const onImportProgress = (listener: (done: number) => void) => EventsOn("import-progress", listener);

/** Files dropped on the window, on Linux, where the page's own drop event holds none. */
export const onDroppedPaths = (listener: (x: number, y: number, paths: string[]) => void) =>
  EventsOn("wails:file-drop", listener);
