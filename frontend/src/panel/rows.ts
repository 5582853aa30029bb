import type { turn } from "@/api";
import { plural } from "@/ui/format";

/** What the transcript draws: one message, or a series of tool calls folded together. */
export type Row = {
  first: turn.Message;
  traces: turn.Trace[];
  /** The run whose figures go below this row. */
  endsRun: string;
};

// Commands keep a row of their own: they are what a reader checks.
const foldable = ({ block }: turn.Message) => (block.trace?.action === "command" ? undefined : block.trace);

// The question or the card is in the transcript already.
const speaksForItself = ({ block: { trace } }: turn.Message) =>
  trace?.ok && trace.action === "app" && (trace.name === "ask_person" || trace.name === "show_card");

export function rowsOf(messages: turn.Message[]): Row[] {
  const rows: Row[] = [];
  const lastOfRun = new Map<string, Row>();
  for (const message of messages) {
    if (speaksForItself(message)) continue;
    const trace = foldable(message);
    let row = rows.at(-1);
    if (trace && row?.traces.length && row.first.runId === message.runId) {
      row.traces.push(trace);
    } else {
      row = { first: message, traces: trace ? [trace] : [], endsRun: "" };
      rows.push(row);
    }
    lastOfRun.set(message.runId, row);
  }
  for (const [runId, row] of lastOfRun) row.endsRun = runId;
  return rows;
}

export const isFailure = ({ outcome }: turn.Trace) => outcome === "failed" || outcome === "timed-out";

const times = (count: number) => (count > 1 ? ` ×${count}` : "");

function phrase({ action, name }: turn.Trace, count: number): string {
  if (action === "read") return `read ${plural(count, "file")}`;
  if (action === "edit") return `made ${plural(count, "edit")}`;
  if (action === "search") return `searched${times(count)}`;
  if (action === "fetch") return `fetched ${plural(count, "page")}`;
  if (action === "plan") return "planned";
  return (action === "app" ? name.replaceAll("_", " ") : name) + times(count);
}

/** "Read 6 files, made 3 edits, 1 declined". Calls that did not happen are not counted as done. */
export function summarise(traces: turn.Trace[]): string {
  const kinds = new Map<string, { trace: turn.Trace; count: number }>();
  const others = new Map<string, number>();
  for (const trace of traces) {
    if (isFailure(trace) || trace.outcome === "declined" || trace.outcome === "interrupted") {
      const outcome = trace.outcome.replace("-", " ");
      others.set(outcome, (others.get(outcome) ?? 0) + 1);
    } else {
      const kind = phrase(trace, 1);
      kinds.set(kind, { trace, count: (kinds.get(kind)?.count ?? 0) + 1 });
    }
  }
  const text = [
    ...[...kinds.values()].map(({ trace, count }) => phrase(trace, count)),
    ...[...others].map(([outcome, count]) => `${plural(count, "call")} ${outcome}`),
  ].join(", ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Splits streaming Markdown between blocks, so that only the last part is parsed again as text arrives.
 * A long last part grows in steps of about 3%, so that parsing it does not take up every frame.
 */
export function streamingParts(text: string): string[] {
  const parts: string[] = [];
  let fence = "";
  let cut = 0;
  for (const found of text.matchAll(/^ *(`{3,}|~{3,})|\n\n(?=[^\s\d*+-])/gm)) {
    const marks = found[1];
    if (marks) fence = !fence ? marks : marks.startsWith(fence) ? "" : fence;
    else if (!fence) {
      parts.push(text.slice(cut, found.index));
      cut = found.index + 2;
    }
  }
  const rest = text.length - cut;
  const step = rest < 1024 ? 1 : 2 ** Math.floor(Math.log2(rest) - 5);
  return [...parts, text.slice(cut, text.length - (rest % step))];
}
