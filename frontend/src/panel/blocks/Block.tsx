import { CircleAlert, RotateCw } from "lucide-react";
import type { turn } from "@/api";
import { Badge } from "@/ui/Badge";
import { Code } from "@/ui/Code";
import { Fold } from "@/ui/Fold";
import { duration, sentence } from "@/ui/format";
import { Markdown } from "@/ui/Markdown";
import { useTranscript } from "../thread";
import { Buttons } from "./Buttons";
import { Card } from "./Card";
import { Changes } from "./Changes";
import { Media } from "./Media";
import { TraceLine } from "./Traces";

export function Block({ message: { role, runId, block } }: { message: turn.Message }) {
  switch (block.kind) {
    case "text":
      return role === "user" ? <Said block={block} /> : <Markdown text={block.text ?? ""} />;
    case "media":
      return block.media && <Media media={block.media} caption={block.text} />;
    case "trace":
      return block.trace && <TraceLine trace={block.trace} />;
    case "question":
      return block.question && <Asked runId={runId} question={block.question} />;
    case "card":
      return block.card && <Card first={block.card} />;
    case "changes":
      return block.changes && <Changes runId={runId} changes={block.changes} />;
    case "retry":
      return block.retry && <Retried retry={block.retry} />;
    case "error":
      return <Failure runId={runId} block={block} />;
    default:
      return <p className="wrap-anywhere text-muted text-sm">{block.text}</p>;
  }
}

/** The person's words are shown exactly as they were sent. */
function Said({ block: { text, focus, attachments, steerId } }: { block: turn.Block }) {
  return (
    <div className="mt-1 flex flex-col items-end gap-1 pl-8">
      {attachments?.map((media) => (
        <Media key={media.id} media={media} />
      ))}
      {text && (
        <p className="wrap-anywhere max-h-96 overflow-y-auto whitespace-pre-wrap rounded-lg bg-text/8 px-3 py-1.5">
          {text}
        </p>
      )}
      <div className="flex max-w-full flex-wrap justify-end gap-1 empty:hidden">
        {steerId && <Badge>during the run</Badge>}
        {focus?.map((one, index) => (
          <Badge key={index} title={one.title} className="max-w-full">
            <span className="truncate">{one.key || one.title}</span>
          </Badge>
        ))}
      </div>
    </div>
  );
}

function Asked({ runId, question }: { runId: string; question: turn.Question }) {
  // While it waits it is drawn at the end, with its answers.
  const waiting = useTranscript(({ pending }) => pending?.runId === runId && pending.question.text === question.text);
  if (waiting) return null;
  return (
    <div className="box px-3 py-2 font-medium">
      <Markdown text={question.text} />
      {question.options && (
        <p className="wrap-anywhere font-normal text-muted text-sm">{question.options.join(" · ")}</p>
      )}
    </div>
  );
}

export const attempts = ({ attempt, limit }: turn.Retry) => `attempt ${attempt}${limit ? ` of ${limit}` : ""}`;

function Retried({ retry }: { retry: turn.Retry }) {
  return (
    <p className="wrap-anywhere flex gap-1.5 text-muted text-sm">
      <RotateCw className="mt-[3px] size-3" />
      {retry.recovered ? "Recovered" : "Gave up"} on {attempts(retry)}, after {duration(retry.durationMs ?? 0)}:{" "}
      {retry.reason}
    </p>
  );
}

function Failure({ runId, block: { text = "", details, buttons } }: { runId: string; block: turn.Block }) {
  const isLatest = useTranscript(({ thread }) => thread?.lastRunId === runId && !thread.running);
  return (
    <div role="alert" className="flex gap-2 rounded-lg bg-bad-soft px-3 py-2 text-bad">
      <CircleAlert className="mt-[3px]" />
      <div className="flex min-w-0 flex-1 flex-col gap-1.5">
        <p className="wrap-anywhere">{sentence(text)}</p>
        {details && (
          <Fold summary="Details">
            <Code wrap code={details} className="text-text" />
          </Fold>
        )}
        {isLatest && buttons && <Buttons buttons={buttons} />}
      </div>
    </div>
  );
}
