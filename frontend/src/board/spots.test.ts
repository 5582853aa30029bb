import { expect, test } from "vitest";
import { keysBetween, placeAt, step } from "./spots";

const stacks = [
  { status: "todo" as const, tickets: [{ key: "A" }, { key: "B" }, { key: "C" }] },
  { status: "in_progress" as const, tickets: [] },
  { status: "done" as const, tickets: [{ key: "D" }] },
];

test("the cursor skips an empty column, and a moving ticket can enter it", () => {
  const from = { status: "todo" as const, index: 2 };
  expect(step(stacks, from, "right", { gaps: false, stacked: false })).toEqual({ status: "done", index: 0 });
  expect(step(stacks, from, "right", { gaps: true, stacked: false })).toEqual({ status: "in_progress", index: 0 });
});

test("the end of a column stops the cursor on the board, and leads on in the list", () => {
  const from = { status: "todo" as const, index: 2 };
  expect(step(stacks, from, "down", { gaps: false, stacked: false })).toEqual(from);
  expect(step(stacks, from, "down", { gaps: false, stacked: true })).toEqual({ status: "done", index: 0 });
});

test("a gap is never named by a ticket that is moving", () => {
  expect(placeAt(stacks, { status: "todo", index: 2 }, ["B"])).toEqual({ after: "A" });
  expect(placeAt(stacks, { status: "todo", index: 1 }, ["A", "B"])).toEqual({ before: "C" });
  expect(placeAt(stacks, { status: "in_progress", index: 0 }, ["A"])).toEqual({ top: true });
});

test("a range runs either way, across columns", () => {
  expect(keysBetween(stacks, "D", "B")).toEqual(["B", "C", "D"]);
  expect(keysBetween(stacks, "", "B")).toEqual(["B"]);
});
