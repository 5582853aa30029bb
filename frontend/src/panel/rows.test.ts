import { expect, test } from "vitest";
import type { turn } from "@/api";
import { rowsOf, streamingParts, summarise } from "./rows";

const trace = (
  action: turn.Trace["action"],
  outcome: turn.Trace["outcome"] = "success",
  name = "Tool",
): turn.Trace => ({
  ...{ name, action, outcome },
  ok: outcome === "success",
  summary: "",
  durationMs: 1,
});

const message = (runId: string, traced?: turn.Trace): turn.Message => ({
  ...{ seq: 1, role: "agent", at: "", runId },
  block: traced ? { kind: "trace", trace: traced } : { kind: "text", text: "Done." },
});

test("neighbouring tool calls fold together, but not commands or another run's", () => {
  const rows = rowsOf([
    message("a", trace("read")),
    message("a", trace("edit")),
    message("a", trace("command")),
    message("a", trace("read")),
    message("b", trace("read")),
    message("b"),
  ]);
  expect(rows.map((row) => [row.traces.length, row.endsRun])).toEqual([
    [2, ""],
    [0, ""],
    [1, "a"],
    [1, ""],
    [0, "b"],
  ]);
});

test("a summary does not count a declined edit as made", () => {
  const traces = [trace("read"), trace("read"), trace("edit", "declined"), trace("app", "success", "get_ticket")];
  expect(summarise(traces)).toBe("Read 2 files, get ticket, 1 call declined");
});

test("streaming text is split between blocks, never inside code or a list", () => {
  expect(streamingParts("One.\n\nTwo")).toEqual(["One.", "Two"]);
  expect(streamingParts("One.\n\n```go\na\n\nb")).toEqual(["One.", "```go\na\n\nb"]);
  expect(streamingParts("````\n```\n\nx\n````\n\nAfter")).toEqual(["````\n```\n\nx\n````", "After"]);
  expect(streamingParts("1. a\n\n2. b")).toEqual(["1. a\n\n2. b"]);
});

test("a long block is parsed far less often than it grows, and never lags by much", () => {
  const lengths = Array.from({ length: 8000 }, (_, more) => 8192 + more);
  const shown = lengths.map((length) => streamingParts("x".repeat(length))[0]?.length ?? 0);
  expect(new Set(shown).size).toBe(32);
  expect(lengths.every((length, index) => (shown[index] ?? 0) > length * 0.96)).toBe(true);
});
