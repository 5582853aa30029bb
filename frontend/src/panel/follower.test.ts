import { expect, test } from "vitest";
import type { conductor, turn } from "@/api";
import { Follower } from "./follower";

function seeded(seed: number) {
  let state = seed;
  return (below: number) => {
    state = (state * 1_103_515_245 + 12_345) % 2 ** 31;
    return Math.floor(state / 65_536) % below;
  };
}

const settle = () => new Promise((resolve) => setImmediate(resolve));

test.each([1, 2, 3, 4, 5, 6, 7, 8])(
  "lost, late and repeated events leave no gap and no duplicate (seed %i)",
  async (seed) => {
    const random = seeded(seed);
    const messages: turn.Message[] = [];
    const live = { runId: "run", rev: 0, text: "", progress: { activity: "", stalled: false } };
    const inFlight: (() => void)[] = [];
    let said = "";

    const follower = new Follower("thread", ({ after = 0 }) => {
      const page = after ? messages.slice(after, after + 3) : messages.slice(-60);
      const snapshot = {
        thread: { lastSeq: messages.length },
        messages: page,
        live: { ...live },
        runs: [],
        cards: [],
        queue: [],
      };
      return new Promise((resolve) => inFlight.push(() => resolve(snapshot as unknown as conductor.Snapshot)));
    });
    const shown = () => {
      const state = follower.store.getState();
      return state.messages.map(({ block }) => block.text).join("") + (state.live?.text ?? "");
    };
    const say = (text: string, copies: number) => {
      said += text;
      live.text += text;
      const event = { kind: "delta" as const, threadId: "thread", runId: "run", rev: ++live.rev, text };
      for (let copy = 0; copy < copies; copy++) inFlight.push(() => follower.hear({ changes: [], events: [event] }));
    };

    void follower.read();
    for (let step = 0; step < 300; step++) {
      const move = random(10);
      if (move < 3) say(`${step} `, random(3));
      else if (move === 3) {
        messages.push({
          seq: messages.length + 1,
          role: "agent",
          runId: "run",
          at: "",
          block: { kind: "text", text: live.text },
        });
        Object.assign(live, { text: "", rev: live.rev + 1 });
        inFlight.push(() => follower.hear({ changes: [{ kind: "message", id: "thread" }], events: [] }));
      } else inFlight.splice(random(Math.min(4, inFlight.length || 1)), 1)[0]?.();
      await settle();
      expect(said.startsWith(shown())).toBe(true);
    }
    say("end", 1);
    while (inFlight.length > 0) {
      inFlight.shift()?.();
      await settle();
    }
    expect(shown()).toBe(said);
  },
);
