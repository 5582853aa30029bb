import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { activeThreadsQuery } from "@/api/threads";
import { Menu, MenuItem } from "@/ui/Menu";
import { openThread } from "./state";
import { describeState, needsPerson } from "./threadState";

/** The sidebar's line about agents at work, in any project. It lists them when pressed. */
export function Running() {
  const threads = useQuery(activeThreadsQuery()).data ?? [];
  if (threads.length === 0) return null;
  const waiting = threads.filter(needsPerson).length;
  const running = threads.filter((thread) => thread.running && !needsPerson(thread)).length;
  const parts = [
    waiting && `${waiting} ${waiting === 1 ? "needs" : "need"} you`,
    running && `${running} running`,
  ].filter(Boolean);
  return (
    <Menu
      trigger={
        <button
          type="button"
          className="flex h-7 shrink-0 items-center gap-2 rounded-sm px-2 text-muted text-sm hover:bg-text/5"
        >
          <span
            className={clsx(
              "mx-1 size-1.5 shrink-0 rounded-full",
              waiting ? "bg-warn" : running ? "bg-accent" : "bg-muted",
            )}
          />
          <span className="truncate">{parts.join(" · ") || `${threads.length} at a limit`}</span>
        </button>
      }
    >
      {threads.map((thread) => (
        <MenuItem key={thread.id} hint={describeState(thread)?.text} onSelect={() => openThread(thread)}>
          {thread.title}
        </MenuItem>
      ))}
    </Menu>
  );
}
