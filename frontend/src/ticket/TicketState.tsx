import { QueryObserver } from "@tanstack/react-query";
import { useEffect } from "react";
import { create } from "zustand";
import type { backlog, conductor } from "@/api";
import { queryClient } from "@/api/queries";
import { cardThreadsQuery, useEngine } from "@/api/threads";
import { describeState } from "@/panel/threadState";
import { StateLine } from "@/ui/Badge";
import { isClosed } from "./vocabulary";

const useCardThreads = create<Record<string, conductor.Thread>>(() => ({}));

/** Called once for the window: a query observer for each card would slow the board's first draw. */
export function useFollowCardThreads(projectId: number) {
  useEffect(
    () =>
      new QueryObserver(queryClient, { ...cardThreadsQuery(projectId), refetchOnMount: "always" }).subscribe(
        ({ data }) => useCardThreads.setState(data ?? {}, true),
      ),
    [projectId],
  );
}

export const useCardThread = ({ key }: backlog.Summary) => useCardThreads((threads) => threads[key]);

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
