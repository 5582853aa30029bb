import { useQuery } from "@tanstack/react-query";
import type { backlog, conductor } from "@/api";
import { cardThreadsQuery, useEngine } from "@/api/threads";
import { describeState } from "@/panel/threadState";
import { StateLine } from "@/ui/Badge";
import { isClosed } from "./vocabulary";

export const useCardThread = ({ projectId, key }: backlog.Summary) =>
  useQuery({ ...cardThreadsQuery(projectId), select: (threads) => threads[key] }).data;

/** What a ticket's agent is doing or, failing that, what the ticket waits for. */
export function TicketState({ ticket }: { ticket: backlog.Summary }) {
  const thread = useCardThread(ticket);
  if (thread && thread.state !== "idle") return <ThreadState thread={thread} />;
  if (isClosed(ticket)) return null;
  if (ticket.claim) return <StateLine tone="accent">Claimed by {ticket.claim.author.name}</StateLine>;
  if (thread && ticket.status === "in_review") return <StateLine tone="good">Ready for your review</StateLine>;
  const [first, ...others] = ticket.waitingOn;
  return (
    first && (
      <StateLine title={ticket.waitingOn.join(", ")}>
        Waits on {first}
        {others.length > 0 && ` +${others.length}`}
      </StateLine>
    )
  );
}

function ThreadState({ thread }: { thread: conductor.Thread }) {
  const state = describeState(thread, useEngine(thread.engine)?.info.title);
  return (
    <StateLine tone={state?.tone} title={state?.text}>
      {state?.text}
    </StateLine>
  );
}
