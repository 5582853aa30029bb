import { QueryClientProvider } from "@tanstack/react-query";
import { fireEvent, render, screen, waitFor } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { api, type conductor, type turn } from "@/api";
import { queryClient } from "@/api/queries";
import { Follower, type Transcript as State } from "./follower";
import { Transcript } from "./Transcript";
import { Followed } from "./thread";

// States that a real agent reaches only after minutes, or not on demand. The rest is tested in e2e.

vi.mock("@/api", async (original) => ({ ...(await original<object>()), api: { RetryWith: vi.fn(), Send: vi.fn() } }));

function show(blocks: turn.Block[], state: Partial<State> = {}) {
  const follower = new Follower("thread", vi.fn());
  follower.store.setState({
    thread: { id: "thread", lastRunId: "run", state: "idle" } as conductor.Thread,
    runs: { run: { id: "run", status: "running", startedAt: new Date().toISOString() } as conductor.Run },
    messages: blocks.map((block, index) => ({ seq: index + 1, role: "agent", runId: "run", at: "", block })),
    ...state,
  });
  render(
    <QueryClientProvider client={queryClient}>
      <Followed value={follower}>
        <Transcript />
      </Followed>
    </QueryClientProvider>,
  );
  return screen.getByRole("log");
}

const retry = { attempt: 2, limit: 5, reason: "overloaded", since: "" };

test("a silent agent, a retry under way and the tokens so far are shown", () => {
  const tokens = { input: 0, cacheRead: 0, cacheWrite: 0, output: 1900 };
  const progress = { activity: "Thinking", stalled: true, tokens, retry: { ...retry, delayMs: 4000 } };
  const log = show([], { live: { runId: "run", rev: 0, text: "", progress } });
  expect(log.textContent).toMatch(/silent.*Retrying \(attempt 2 of 5\) after 4.0 s: overloaded.*Thinking.*1.9k out/);
});

test("notes, finished retries and files are drawn", () => {
  const log = show([
    { kind: "status", text: "Made the worktree" },
    { kind: "note", text: "Allowed once" },
    { kind: "retry", retry: { ...retry, recovered: true, durationMs: 12_000 } },
    { kind: "media", text: "The report", media: { id: "1", name: "report.pdf", type: "application/pdf", size: 2400 } },
  ]);
  expect(log.textContent).toBe(
    "Made the worktreeAllowed onceRecovered on attempt 2 of 5, after 12 s: overloadedreport.pdf2.4 kBThe report",
  );
});

test("only a real failure of a command looks red", () => {
  const outcomes = [
    "success",
    "no-match",
    "condition-false",
    "failed",
    "declined",
    "timed-out",
    "interrupted",
  ] as const;
  const command = { name: "Bash", action: "command" as const, ok: false, summary: "", durationMs: 0, exitCode: 1 };
  const log = show(outcomes.map((outcome) => ({ kind: "trace", trace: { ...command, outcome } })));
  expect([...log.querySelectorAll(".text-bad")].map((badge) => badge.textContent)).toEqual(["exit 1", "timed out"]);
});

test("an error folds its details, and its buttons act on the thread", async () => {
  const buttons: turn.Button[] = [{ label: "Try another agent", action: "retry-with", engine: "one" }];
  const log = show([{ kind: "error", text: "the agent ended", details: "a stack trace", buttons }]);
  expect(log.textContent).not.toContain("a stack trace");
  fireEvent.click(screen.getByText("Details"));
  expect(log.textContent).toContain("a stack trace");
  fireEvent.click(screen.getByText("Try another agent"));
  await waitFor(() => expect(api.RetryWith).toHaveBeenCalledWith("thread", "one"));
});
