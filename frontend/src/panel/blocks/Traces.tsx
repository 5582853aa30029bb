import clsx from "clsx";
import type { turn } from "@/api";
import { Badge, type Tone } from "@/ui/Badge";
import { Code } from "@/ui/Code";
import { Fold } from "@/ui/Fold";
import { duration } from "@/ui/format";
import { isFailure, summarise } from "../rows";

const outcomes: Record<turn.Trace["outcome"], [label: string, tone: Tone]> = {
  success: ["ok", "good"],
  "no-match": ["no match", "neutral"],
  "condition-false": ["false", "neutral"],
  failed: ["failed", "bad"],
  declined: ["declined", "warn"],
  "timed-out": ["timed out", "bad"],
  interrupted: ["stopped", "neutral"],
};

function Outcome({ trace: { outcome, exitCode, action } }: { trace: turn.Trace }) {
  if (outcome === "success" && action !== "command") return null;
  const [label, tone] = outcomes[outcome] ?? [outcome, "neutral"];
  const showsCode = exitCode !== undefined && (outcome === "success" || outcome === "failed");
  return <Badge tone={tone}>{showsCode ? `exit ${exitCode}` : label}</Badge>;
}

function indented(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), null, 2);
  } catch {
    return json; // Long arguments are stored clipped.
  }
}

export function TraceLine({ trace }: { trace: turn.Trace }) {
  const command = trace.action === "command";
  return (
    <Fold
      className={command ? "box px-2 py-1" : undefined}
      summary={
        <span className="flex min-w-0 flex-1 items-center gap-1.5">
          {!command && <span className="max-w-1/2 shrink-0 truncate text-text">{trace.name}</span>}
          <span title={trace.summary} className={clsx("flex-1 truncate", command && "font-mono text-text")}>
            {trace.summary}
          </span>
          <Outcome trace={trace} />
          {trace.durationMs > 0 && <span className="shrink-0 text-xs">{duration(trace.durationMs)}</span>}
        </span>
      }
    >
      <div className="flex flex-col gap-1 py-1">
        {trace.args ? <Code wrap code={indented(trace.args)} language="json" /> : <Code wrap code={trace.summary} />}
        {trace.output && <Code code={trace.output} />}
      </div>
    </Fold>
  );
}

export function Traces({ traces }: { traces: turn.Trace[] }) {
  const total = traces.reduce((sum, trace) => sum + trace.durationMs, 0);
  return (
    <Fold
      summary={
        <span className={clsx("truncate", traces.some(isFailure) && "text-bad")}>
          {summarise(traces)}
          {total > 0 && ` · ${duration(total)}`}
        </span>
      }
    >
      <div className="ml-1.5 border-l pl-2">
        {traces.map((trace, index) => (
          <TraceLine key={index} trace={trace} />
        ))}
      </div>
    </Fold>
  );
}
