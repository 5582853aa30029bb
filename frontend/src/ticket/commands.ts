import {
  CircleDot,
  Copy,
  CornerLeftUp,
  Hand,
  Hourglass,
  Kanban,
  Lock,
  LockOpen,
  SignalHigh,
  Tag,
  Trash2,
} from "lucide-react";
import { api, type backlog } from "@/api";
import { copyText } from "@/api/system";
import type { Command } from "@/shell/commands";
import { toast, toastError } from "@/ui/toasts";
import { editTickets, named, trashTickets } from "./edits";
import { priorities, statuses } from "./vocabulary";

const choosers = () => import("./choosers");

/** What can be done to one ticket or many. `loaded` holds those of them that the window has read. */
export function ticketCommands(
  project: backlog.Project,
  keys: string[],
  loaded: backlog.Summary[],
  onTrash: () => void,
) {
  const edit = (patch: backlog.Patch) => editTickets(project.id, keys, patch);
  const locked = loaded.length > 0 && loaded.every((ticket) => ticket.locked);
  const boards = project.boards.map(({ id, name }) => ({ value: String(id), title: name }));
  return {
    status: {
      title: "Set status",
      icon: CircleDot,
      shortcut: "s",
      run: async () => {
        const status = await (await choosers()).chooseOne(`Status of ${named(keys)}`, statuses);
        if (status) await edit({ status });
      },
    },
    priority: {
      title: "Set priority",
      icon: SignalHigh,
      shortcut: "p",
      run: async () => {
        const priority = await (await choosers()).chooseOne(`Priority of ${named(keys)}`, priorities);
        if (priority) await edit({ priority });
      },
    },
    labels: {
      title: "Set labels",
      icon: Tag,
      shortcut: "l",
      run: async () =>
        (await choosers()).chooseLabels({
          title: `Labels of ${named(keys)}`,
          initial: loaded[0]?.labels.filter((label) => loaded.every((ticket) => ticket.labels.includes(label))) ?? [],
          set: (label, on) => edit(on ? { addLabels: [label] } : { removeLabels: [label] }),
        }),
    },
    parent: {
      title: "Set parent",
      icon: CornerLeftUp,
      shortcut: "shift+p",
      run: async () => {
        const none = loaded.some((ticket) => ticket.parent) ? "No parent" : undefined;
        const parent = await (await choosers()).chooseTicket(`Parent of ${named(keys)}`, keys, none);
        if (parent !== undefined) await edit({ parent });
      },
    },
    blocker: {
      title: "Wait for a ticket",
      icon: Hourglass,
      shortcut: "w",
      run: async () => {
        const blocker = await (await choosers()).chooseTicket(`Make ${named(keys)} wait for`, keys);
        if (blocker) await edit({ addBlockers: [blocker] });
      },
    },
    board: boards.length > 1 && {
      title: "Move to a board",
      icon: Kanban,
      run: async () => {
        const board = await (await choosers()).chooseOne(`Move ${named(keys)} to`, boards);
        if (board) await edit({ boardId: Number(board) });
      },
    },
    lock: {
      title: locked ? "Unlock" : "Lock against agents",
      icon: locked ? LockOpen : Lock,
      run: () => edit({ locked: !locked }),
    },
    release: keys.length === 1 &&
      !!loaded[0]?.claim && {
        title: "Release the claim",
        icon: Hand,
        run: () => api.ReleaseTicket(project.id, named(keys)).catch(toastError),
      },
    copy: {
      title: keys.length === 1 ? "Copy key" : "Copy keys",
      icon: Copy,
      shortcut: "mod+.",
      run: () => copyText(keys.join(" ")).then(() => toast(`Copied ${named(keys)}`)),
    },
    trash: {
      title: "Move to trash",
      icon: Trash2,
      shortcut: "delete",
      also: "mod+backspace",
      run: () => trashTickets(project.id, keys).then(onTrash, toastError),
    },
  } satisfies Record<string, Command | false>;
}
