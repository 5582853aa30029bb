import { useEffect, useState } from "react";
import type { conductor } from "@/api";
import { compact, duration, sentence } from "@/ui/format";
import { Markdown } from "@/ui/Markdown";
import { Spinner } from "@/ui/Spinner";
import { Notice } from "@/ui/States";
import { attempts } from "./blocks/Block";
import { streamingParts } from "./rows";
import { useTranscript } from "./thread";

/** The reply that is streaming, and what the agent is doing. */
export function Live() {
  const live = useTranscript((state) => state.live);
  const startedAt = useTranscript(({ runs, live }) => runs[live?.runId ?? ""]?.startedAt);
  const paused = useTranscript((state) => state.pending?.kind === "permission");
  if (!live) return null;
  return (
    <>
      {streamingParts(live.text).map((part, index) => part && <Markdown key={index} text={part} />)}
      {!paused && startedAt && <Activity progress={live.progress} startedAt={startedAt} />}
    </>
  );
}

function Activity({
  progress: { activity, tokens, retry, stalled },
  startedAt,
}: {
  progress: conductor.Progress;
  startedAt: string;
}) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.floor((now - Date.parse(startedAt)) / 1000);
  const figures = [
    seconds > 0 && duration(seconds * 1000).replace(".0", ""),
    tokens?.output && `${compact(tokens.output)} out`,
  ];

  return (
    <>
      {stalled && (
        <Notice tone="warn">The agent has been silent for a while. You can wait, or stop it and continue.</Notice>
      )}
      {retry && (
        <Notice tone="warn" className="text-sm">
          Retrying ({attempts(retry)}){retry.delayMs ? ` after ${duration(retry.delayMs)}` : ""}: {retry.reason}
        </Notice>
      )}
      <p className="flex h-6 items-center gap-1.5 text-muted text-sm">
        <span className="text-accent">
          <Spinner />
        </span>
        <span className="flex-1 truncate">{sentence(`${activity || "working"} `)}</span>
        <span className="shrink-0 tabular-nums">{figures.filter(Boolean).join(" · ")}</span>
      </p>
    </>
  );
}
