import type { turn } from "@/api";

export const rowStates = ["pending", "running", "ok", "warn", "fail", "skip"] as const;

export type Checklist = { rows: { label: string; state: (typeof rowStates)[number]; line?: string }[] };

export type Finding = {
  tone: "ok" | "warn" | "fail";
  headline: string;
  body?: string;
  confidence?: string;
  buttons?: turn.Button[];
};

type Titled = { title: string; body?: string };

export type Plan = {
  epic: Titled;
  tickets: (Titled & { ref?: string; criteria?: string[]; blockedBy?: string[]; include?: boolean })[];
};

export type Edit = (path: string[], value: unknown) => Promise<unknown>;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

const isText = (value: unknown) => typeof value === "string";

const maybeText = (value: unknown) => value === undefined || isText(value);

// A model writes this data, so it may be anything. What does not fit its schema is drawn as a tree.

export const isChecklist = (data: unknown): data is Checklist =>
  isObject(data) &&
  Array.isArray(data.rows) &&
  data.rows.every(
    (row) =>
      isObject(row) && isText(row.label) && maybeText(row.line) && rowStates.some((state) => state === row.state),
  );

export const isFinding = (data: unknown): data is Finding =>
  isObject(data) &&
  ["ok", "warn", "fail"].some((tone) => tone === data.tone) &&
  isText(data.headline) &&
  maybeText(data.body) &&
  maybeText(data.confidence) &&
  (data.buttons === undefined ||
    (Array.isArray(data.buttons) &&
      data.buttons.every((button) => isObject(button) && isText(button.label) && maybeText(button.message))));

const maybeTexts = (value: unknown) => value === undefined || (Array.isArray(value) && value.every(isText));

const isTitled = (value: unknown): value is Record<string, unknown> =>
  isObject(value) && isText(value.title) && maybeText(value.body);

export const isPlan = (data: unknown): data is Plan =>
  isObject(data) &&
  isTitled(data.epic) &&
  Array.isArray(data.tickets) &&
  data.tickets.every((ticket) => isTitled(ticket) && maybeTexts(ticket.criteria) && maybeTexts(ticket.blockedBy));

/** A copy of `data` with the value at `path` replaced. */
export function withValue(data: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined || !isObject(data)) return value;
  const changed = withValue(data[key], rest, value);
  return Array.isArray(data) ? data.with(Number(key), changed) : { ...data, [key]: changed };
}
