import { useQuery } from "@tanstack/react-query";
import { type MouseEvent, useState } from "react";
import { api, type conductor, type turn } from "@/api";
import { attemptsQuery } from "@/api/delivery";
import { useAction } from "@/api/queries";
import { Patch } from "@/diff/Patch";
import { Button } from "@/ui/Button";
import { Code } from "@/ui/Code";
import { Check, Input } from "@/ui/Field";
import { Markdown } from "@/ui/Markdown";
import { useTranscript } from "./thread";

type Reply = { busy: boolean; run: (answer: { choices?: string[]; text?: string }) => void };

/** The one question or permission request that the thread is showing. */
export function Pending() {
  const pending = useTranscript((state) => state.pending);
  return pending && <Waiting key={pending.id} pending={pending} />;
}

function Waiting({ pending }: { pending: conductor.Pending }) {
  const { id, threadId, permission, behind, workflow, step } = pending;
  const reply: Reply = useAction((answer) => api.Answer({ threadId, questionId: id, ...answer }));
  return (
    <section
      aria-label={permission ? "Permission request" : "Question"}
      // The second click of a double click would land on the next request, unread.
      onClickCapture={(event: MouseEvent) => event.detail > 1 && event.stopPropagation()}
      className={`box flex flex-col gap-2 p-3 ${permission ? "border-warn" : "border-accent"}`}
    >
      {workflow && (
        <p className="wrap-anywhere text-muted text-sm">
          From the workflow {workflow}, at {step}
        </p>
      )}
      {permission ? (
        <Request pending={pending} permission={permission} reply={reply} />
      ) : (
        <Question {...pending.question} reply={reply} />
      )}
      {behind > 0 && <p className="text-muted text-sm">{behind} more after this one</p>}
    </section>
  );
}

function Question({ text, options = [], multiple, freeText, reply }: turn.Question & { reply: Reply }) {
  const [choices, setChoices] = useState<string[]>([]);
  const [own, setOwn] = useState("");
  const toggle = (option: string) => setChoices(options.filter((one) => choices.includes(one) !== (one === option)));
  return (
    <>
      <div className="font-semibold">
        <Markdown text={text} />
      </div>
      <div className={multiple ? "flex flex-col gap-1" : "flex flex-wrap gap-1.5 empty:hidden"}>
        {options.map((option, index) =>
          multiple ? (
            <Check key={option} checked={choices.includes(option)} onChange={() => toggle(option)}>
              {option}
            </Check>
          ) : (
            <Button
              key={option}
              variant={index === 0 ? "primary" : "secondary"}
              className="wrap-anywhere h-auto! min-h-6.5 max-w-full whitespace-normal! py-0.5 text-left"
              disabled={reply.busy}
              onClick={() => reply.run({ choices: [option] })}
            >
              {option}
            </Button>
          ),
        )}
      </div>
      {(freeText || multiple) && (
        <form
          className="flex items-center gap-1.5"
          onSubmit={(event) => {
            event.preventDefault();
            reply.run({ choices, text: own });
          }}
        >
          {freeText && (
            <Input
              aria-label="Your answer"
              placeholder={options.length > 0 ? "Or in your own words" : "Your answer"}
              className="h-6.5 text-sm"
              value={own}
              onChange={(event) => setOwn(event.target.value)}
            />
          )}
          <Button type="submit" busy={reply.busy} disabled={!own.trim() && choices.length === 0}>
            Answer
          </Button>
        </form>
      )}
    </>
  );
}

function Request({
  pending,
  permission,
  reply,
}: {
  pending: conductor.Pending;
  permission: turn.Permission;
  reply: Reply;
}) {
  const ticketKey = useTranscript((state) => state.thread?.ticketKey ?? "");
  const attempts = useQuery({ ...attemptsQuery(ticketKey), enabled: !!ticketKey }).data;
  const dir = attempts?.find(({ threadId }) => threadId === pending.threadId)?.dir;
  // A path outside the working folder is shown whole.
  const shorten = (path: string) =>
    dir && path.startsWith(dir) && /[\\/]/.test(path.charAt(dir.length)) ? path.slice(dir.length + 1) : path;
  const [reason, setReason] = useState<string>();
  const { command, url, paths, diff, detail, action } = permission;
  const allow = (verdict: string, label: string) =>
    pending.question.options?.includes(verdict) && (
      <Button
        variant={verdict === "once" ? "primary" : "secondary"}
        disabled={reply.busy}
        onClick={() => reply.run({ choices: [verdict] })}
      >
        {label}
      </Button>
    );

  return (
    <>
      <h3 className="wrap-anywhere font-semibold">{pending.question.text}</h3>
      {(command || url) && <Code wrap code={command || url || ""} className="bg-window!" />}
      {paths?.map((path) => (
        <p key={path} className="wrap-anywhere font-mono text-muted text-xs">
          {shorten(path)}
        </p>
      ))}
      {(diff || detail) && (
        <div className="flex max-h-[30vh] flex-col gap-2 overflow-y-auto *:shrink-0">
          {diff && <Patch text={diff} />}
          {detail && (action === "plan" ? <Markdown text={detail} /> : <Code wrap code={detail} />)}
        </div>
      )}
      {reason === undefined ? (
        <div className="flex flex-wrap gap-1.5">
          {allow("once", action === "plan" ? "Approve" : "Allow once")}
          <Button disabled={reply.busy} onClick={() => setReason("")}>
            Deny
          </Button>
          {pending.rules && <span className="-my-0.75 basis-full" />}
          {allow("ticket", ticketKey ? "For this ticket" : "For this thread")}
          {allow("always", "Always in this project")}
        </div>
      ) : (
        <form
          className="flex items-center gap-1.5"
          onSubmit={(event) => {
            event.preventDefault();
            reply.run({ choices: ["deny"], text: reason });
          }}
        >
          <Input
            autoFocus
            aria-label="Reason"
            placeholder="Why not? (optional)"
            className="h-6.5 text-sm"
            value={reason}
            onChange={(event) => setReason(event.target.value)}
          />
          <Button onClick={() => setReason(undefined)}>Back</Button>
          <Button type="submit" variant="danger" busy={reply.busy}>
            Deny
          </Button>
        </form>
      )}
      {pending.rules && reason === undefined && (
        <p className="wrap-anywhere text-muted text-sm">
          The last two allow{" "}
          <span className="font-mono text-xs">{pending.rules.map((rule) => rule.pattern).join(", ")}</span>
        </p>
      )}
    </>
  );
}
