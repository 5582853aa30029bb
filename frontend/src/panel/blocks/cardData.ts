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

/** A copy of `data` with the value at `path` replaced. */
export function withValue(data: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined || !isObject(data)) return value;
  const changed = withValue(data[key], rest, value);
  return Array.isArray(data) ? data.with(Number(key), changed) : { ...data, [key]: changed };
}
