import { useQuery } from "@tanstack/react-query";
import { GitPullRequest, RefreshCw } from "lucide-react";
import { api, type delivery } from "@/api";
import { live, useAction } from "@/api/queries";
import { showTicketThread } from "@/panel/state";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { plural } from "@/ui/format";
import { Link } from "@/ui/Link";
import { targetOf } from "./TryOut";

const tones = { open: "good", merged: "accent", closed: "neutral" } as const;

/** An attempt's request on its host. Nothing is drawn, or asked of the host, until it has been pushed. */
export function PullRequest({ attempt }: { attempt: delivery.Attempt }) {
  const target = targetOf(attempt);
  const status = useQuery({
    ...live(["request", attempt.id], [`attempt:${attempt.key}`, "focus"], () => api.RequestStatus(target)),
    refetchOnMount: "always",
    refetchInterval: ({ state }) => (state.data?.request?.state === "open" ? 60_000 : false),
  });
  const { pushed, request, checks = [], comments = [], problem } = status.data ?? {};
  const send = useAction(async () => {
    const shown = comments.map(({ id }) => id);
    showTicketThread((await api.SendRequestFeedback(target, shown)).threadId);
  });
  if (!pushed) return null;
  const inState = (wanted: string) => checks.filter(({ state }) => state === wanted);
  const [failed, pending, passed] = [inState("failed"), inState("pending"), inState("passed")];
  return (
    <section aria-label="Pull request" className="box mx-5 mb-2 shrink-0 text-sm">
      <div className="flex flex-wrap items-center gap-2 px-3 py-1.5">
        <GitPullRequest className="text-muted" />
        {request ? <Link href={request.url}>Request {request.number}</Link> : "Pushed"}
        {request && (
          <Badge tone={tones[request.state]} className="capitalize">
            {request.state}
          </Badge>
        )}
        {failed.length > 0 && <Badge tone="bad">{plural(failed.length, "check")} failed</Badge>}
        {pending.length > 0 && <Badge tone="warn">{pending.length} running</Badge>}
        {passed.length > 0 && <Badge tone="good">{passed.length} passed</Badge>}
        <span className="ml-auto flex gap-1">
          {failed.length + comments.length > 0 && (
            <Button busy={send.busy} onClick={() => send.run()}>
              Send to the agent
            </Button>
          )}
          <IconButton
            icon={RefreshCw}
            label="Ask the host again"
            busy={status.isFetching}
            onClick={() => status.refetch()}
          />
        </span>
      </div>
      <ul className="wrap-anywhere flex max-h-28 flex-col gap-1 overflow-y-auto border-t px-3 py-1.5 empty:hidden">
        {problem && <li className="text-warn">{problem}</li>}
        {failed.map(({ name, url }) => (
          <li key={name + url}>
            <Link href={url}>{name}</Link> failed
          </li>
        ))}
        {comments.map(({ id, author, path, line, text }) => (
          <li key={id} className="whitespace-pre-wrap">
            <span className="text-muted">
              {author}
              {path && ` on ${path}${line ? `:${line}` : ""}`}:{" "}
            </span>
            {text}
          </li>
        ))}
      </ul>
    </section>
  );
}
