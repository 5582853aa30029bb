import type { backlog } from "@/api";
import type { Status } from "@/ticket/vocabulary";

type Stack = { status: Status; tickets: { key: string }[] };

/** A ticket's place on screen or, during a move, the gap above that place. */
export type Spot = { status: Status; index: number };

export type Direction = "up" | "down" | "left" | "right";

export function spotOf(stacks: Stack[], key: string): Spot | undefined {
  for (const { status, tickets } of stacks) {
    const index = tickets.findIndex((ticket) => ticket.key === key);
    if (index >= 0) return { status, index };
  }
}

export const keyAt = (stacks: Stack[], spot: Spot) =>
  stacks.find(({ status }) => status === spot.status)?.tickets[spot.index]?.key;

/**
 * One step by keyboard. `gaps` steps between tickets rather than on them, so it can enter an empty column.
 * `stacked` columns lie above one another, as in the list.
 */
export function step(
  stacks: Stack[],
  from: Spot,
  direction: Direction,
  mode: { gaps: boolean; stacked: boolean },
): Spot {
  const last = ({ tickets }: Stack) => tickets.length - (mode.gaps ? 0 : 1);
  const reachable = stacks.filter((stack) => last(stack) >= 0);
  const at = reachable.findIndex(({ status }) => status === from.status);
  const here = reachable[at];
  if (!here) return from;
  const sign = direction === "up" || direction === "left" ? -1 : 1;
  const next = reachable[at + sign];
  if (direction === "left" || direction === "right") {
    return next ? { status: next.status, index: mode.stacked ? 0 : Math.min(from.index, last(next)) } : from;
  }
  const index = from.index + sign;
  if (index >= 0 && index <= last(here)) return { ...from, index };
  return mode.stacked && next ? { status: next.status, index: sign > 0 ? 0 : last(next) } : from;
}

/** Names a gap by a neighbour that is not itself moving. */
export function placeAt(stacks: Stack[], gap: Spot, moving: string[]): backlog.Place {
  const keys = stacks.find(({ status }) => status === gap.status)?.tickets.map(({ key }) => key) ?? [];
  const stays = (key: string) => !moving.includes(key);
  const after = keys.slice(0, gap.index).findLast(stays);
  const before = keys.slice(gap.index).find(stays);
  return after ? { after } : before ? { before } : { top: true };
}

/** The keys from one ticket to another, in screen order. */
export function keysBetween(stacks: Stack[], from: string, to: string): string[] {
  const keys = stacks.flatMap(({ tickets }) => tickets.map(({ key }) => key));
  const ends = [keys.indexOf(from), keys.indexOf(to)].filter((index) => index >= 0);
  return keys.slice(Math.min(...ends), Math.max(...ends) + 1);
}
