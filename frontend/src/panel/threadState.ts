import type { conductor } from "@/api";
import type { Tone } from "@/ui/Badge";
import { clockTime } from "@/ui/format";

/** How a card or a list sums a thread up. An idle one has nothing to say. */
export function describeState(thread: conductor.Thread, agent = "The agent"): { text: string; tone: Tone } | undefined {
  switch (thread.state) {
    case "running":
      return { tone: "accent", text: `${agent} · ${thread.activity || "working"}` };
    case "stalled":
      return { tone: "warn", text: `${agent} has gone silent` };
    case "permission":
      return { tone: "warn", text: "Needs your permission" };
    case "question":
      return { tone: "warn", text: "Has a question for you" };
    case "parked":
      return { tone: "neutral", text: `Limit reached · ${clockTime(thread.parkedUntil ?? "")}` };
    case "stopped":
      return { tone: "neutral", text: "Stopped" };
    case "interrupted":
      return { tone: "warn", text: "Interrupted" };
    case "failed":
      return { tone: "bad", text: `${agent} failed` };
    case "idle":
      return undefined;
  }
}

export const needsPerson = ({ state }: conductor.Thread) => state === "permission" || state === "question";
