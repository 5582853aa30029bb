import { CheckCheck, Move, SquareCheck } from "lucide-react";
import { api } from "@/api";
import { useProject } from "@/project/current";
import { type Command, useCommands } from "@/shell/commands";
import { openTicket } from "@/shell/navigation";
import { ticketCommands } from "@/ticket/commands";
import { named } from "@/ticket/edits";
import { toastError } from "@/ui/toasts";
import type { Scope } from "./scope";
import {
  aim,
  drop,
  extendSelection,
  moveCursor,
  pickUp,
  putBack,
  select,
  toggleSelected,
  useSelection,
} from "./selection";
import { type Direction, keyAt, spotOf, step } from "./spots";
import type { Column } from "./useColumns";

/** The board's shortcuts. Returns the commands for the selection or, without one, the ticket under the cursor. */
export function useBoardKeyboard(scope: Scope, columns: Column[]) {
  const project = useProject();
  const selected = useSelection((state) => state.selected);
  const cursor = useSelection((state) => (spotOf(columns, state.cursor) ? state.cursor : ""));
  const carrying = useSelection((state) => !!state.moving);
  const stacked = scope.layout === "list";

  function travel(direction: Direction, selecting = false) {
    const { moving } = useSelection.getState();
    const from = spotOf(columns, cursor);
    if (moving?.gap) {
      const next = step(columns, moving.gap, direction, { gaps: true, stacked });
      // The gap below the carried ticket is where it already is.
      const same = next.status === from?.status && next.index === from.index + 1 && moving.gap.status === next.status;
      return aim(same ? step(columns, next, direction, { gaps: true, stacked }) : next);
    }
    const key = from
      ? keyAt(columns, step(columns, from, direction, { gaps: false, stacked }))
      : columns.find(({ tickets }) => tickets.length > 0)?.tickets[0]?.key;
    if (!key) return;
    if (selecting) extendSelection(cursor ? [cursor, key] : [key]);
    moveCursor(key);
  }

  async function selectAll() {
    const statuses = columns.filter((column) => !column.folded).map((column) => column.status);
    if (statuses.length > 0)
      select(await api.TicketKeys(project.id, { ...scope.filter, boardId: scope.board.id, statuses }));
  }

  const land = () => drop(project.id, columns).then(() => moveCursor(cursor));
  const hidden = (title: string, shortcut: string, run: () => unknown, also?: string): Command => ({
    ...{ title, shortcut, also, run },
    unlisted: true,
  });
  useCommands("Selection", [
    hidden("Up", "arrowup", () => travel("up"), "k"),
    hidden("Down", "arrowdown", () => travel("down"), "j"),
    hidden("Left", "arrowleft", () => travel("left")),
    hidden("Right", "arrowright", () => travel("right")),
    hidden("Select upward", "shift+arrowup", () => travel("up", true)),
    hidden("Select downward", "shift+arrowdown", () => travel("down", true)),
    carrying && hidden("Drop", "space", land, "enter"),
    carrying && hidden("Put back", "escape", putBack),
    selected.size > 0 && hidden("Clear the selection", "escape", () => select([])),
    !!cursor && hidden("Open", "enter", () => openTicket(cursor)),
    !!cursor && { title: "Select", icon: SquareCheck, shortcut: "x", run: () => toggleSelected(cursor) },
    !!cursor && {
      title: "Move with the arrow keys",
      icon: Move,
      shortcut: "space",
      run: () => pickUp(columns, cursor, spotOf(columns, cursor)),
    },
    { title: "Select all", icon: CheckCheck, shortcut: "mod+a", run: () => selectAll().catch(toastError) },
  ]);

  const keys = selected.size > 0 ? [...selected] : cursor ? [cursor] : [];
  const isTarget = ({ key }: { key: string }) => (selected.size > 0 ? selected.has(key) : key === cursor);
  const commands = ticketCommands(
    project,
    keys,
    columns.flatMap(({ tickets }) => tickets.filter(isTarget)),
    () => select([]),
  );
  useCommands(named(keys), keys.length > 0 ? Object.values(commands) : []);
  return commands;
}
