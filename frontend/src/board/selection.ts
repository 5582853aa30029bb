import { create } from "zustand";
import { editTickets } from "@/ticket/edits";
import { placeAt, type Spot } from "./spots";
import type { Column } from "./useColumns";

type Selection = {
  /** The ticket that the keyboard is on. */
  cursor: string;
  /** The cursor's card is to scroll into view and take the focus. */
  revealing: boolean;
  selected: ReadonlySet<string>;
  /** Tickets being carried, by pointer or keyboard, and where they would land. */
  moving?: { keys: string[]; gap?: Spot; byKeyboard: boolean };
};

export const useSelection = create<Selection>(() => ({ cursor: "", revealing: false, selected: new Set() }));

export const moveCursor = (cursor: string) => useSelection.setState({ cursor, revealing: true });

export const select = (keys: string[]) => useSelection.setState({ selected: new Set(keys) });

export function toggleSelected(key: string) {
  const { selected } = useSelection.getState();
  select(selected.has(key) ? [...selected].filter((other) => other !== key) : [...selected, key]);
}

export const extendSelection = (keys: string[]) => select([...useSelection.getState().selected, ...keys]);

/** A selected ticket takes the others with it, in the order they are shown. */
export function pickUp(columns: Column[], key: string, gap?: Spot) {
  const { selected } = useSelection.getState();
  const shown = columns
    .flatMap(({ tickets }) => tickets.map((ticket) => ticket.key))
    .filter((one) => selected.has(one));
  const keys = selected.has(key) ? [...new Set([...shown, ...selected])] : [key];
  useSelection.setState({ cursor: key, moving: { keys, gap, byKeyboard: !!gap } });
}

export function aim(gap?: Spot) {
  const { moving } = useSelection.getState();
  if (!moving || (moving.gap?.status === gap?.status && moving.gap?.index === gap?.index)) return;
  useSelection.setState({ moving: { ...moving, gap } });
}

export const putBack = () => useSelection.setState({ moving: undefined });

export async function drop(projectId: number, columns: Column[]) {
  const { moving } = useSelection.getState();
  putBack();
  if (!moving?.gap) return;
  await editTickets(projectId, moving.keys, {
    status: moving.gap.status,
    place: placeAt(columns, moving.gap, moving.keys),
  });
}
