import { QueryObserver } from "@tanstack/react-query";
import { expect, test, vi } from "vitest";
import { concerns, live, queryClient, refresh } from "./queries";

test("a query follows a whole kind, or one id and the entries that stand for many", () => {
  expect(concerns(["ticket"], { kind: "ticket", id: "7" })).toBe(true);
  expect(concerns(["thread:a"], { kind: "thread", id: "a" })).toBe(true);
  expect(concerns(["thread:a"], { kind: "thread", id: "" })).toBe(true);
  expect(concerns(["thread:a"], { kind: "thread", id: "ab" })).toBe(false);
  expect(concerns(["thread:a"], { kind: "ticket", id: "" })).toBe(false);
});

test("changes that arrive during a read lead to exactly one more", async () => {
  const reads: ((value: string) => void)[] = [];
  const observer = new QueryObserver(
    queryClient,
    live(["slow"], ["ticket"], () => new Promise<string>((resolve) => reads.push(resolve))),
  );
  const stop = observer.subscribe(() => {});
  for (const id of ["1", "2", "3"]) refresh([{ kind: "ticket", id }]);
  reads[0]?.("old");
  await vi.waitFor(() => expect(reads).toHaveLength(2));
  reads[1]?.("new");
  await vi.waitFor(() => expect(observer.getCurrentResult().data).toBe("new"));
  expect(reads).toHaveLength(2);
  stop();
});
