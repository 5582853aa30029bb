import { ArrowDown } from "lucide-react";
import { memo, useEffect, useMemo } from "react";
import { useAction } from "@/api/queries";
import { Button } from "@/ui/Button";
import { More } from "@/ui/More";
import { Boundary, Failed } from "@/ui/States";
import { Block } from "./blocks/Block";
import { Traces } from "./blocks/Traces";
import { Live } from "./Live";
import { Pending } from "./Pending";
import { Resume } from "./Resume";
import { type Row, rowsOf } from "./rows";
import { usePanel } from "./state";
import { useFollowed, useTranscript } from "./thread";
import { useScrollAnchor } from "./useScrollAnchor";

export function Transcript() {
  const follower = useFollowed();
  const messages = useTranscript((state) => state.messages);
  const error = useTranscript((state) => state.error);
  const waiting = useTranscript((state) => !!state.pending);
  const rows = useMemo(() => rowsOf(messages), [messages]);
  const { scroller, content, atEnd, toEnd } = useScrollAnchor(follower);
  const earlier = useAction(() => follower.readEarlier());
  const sent = usePanel((state) => state.sent);
  // Sending a message returns to the end.
  useEffect(() => toEnd(), [sent, toEnd]);

  return (
    <div className="relative min-h-0 flex-1">
      <div
        ref={scroller}
        role="log"
        aria-label="Transcript"
        aria-live="off"
        className="h-full overflow-y-auto [overflow-anchor:none]"
      >
        <div ref={content} className="relative flex flex-col gap-2 px-3.5 pt-1 pb-3">
          <More
            upward
            query={{
              hasNextPage: (messages[0]?.seq ?? 1) > 1,
              isFetching: earlier.busy || atEnd,
              isError: earlier.failed,
              fetchNextPage: earlier.run,
            }}
          />
          {rows.map((row) => (
            <TranscriptRow key={row.first.seq} {...row} />
          ))}
          <Live />
          <Pending />
          <Resume />
          {error && <Failed error={error} retry={() => follower.read()} />}
        </div>
      </div>
      {!atEnd && (
        <Button
          icon={ArrowDown}
          variant={waiting ? "primary" : "secondary"}
          className="absolute inset-x-0 bottom-2 mx-auto w-fit shadow-pop"
          onClick={toEnd}
        >
          {waiting ? "Needs your answer" : "Latest"}
        </Button>
      )}
    </div>
  );
}

const TranscriptRow = memo(
  function TranscriptRow({ first, traces, endsRun }: Row) {
    const figures = useTranscript(({ runs }) =>
      runs[endsRun]?.status === "running" ? undefined : runs[endsRun]?.figures,
    );
    return (
      <div data-row className="flex flex-col gap-2 empty:hidden">
        <Boundary>{traces.length > 0 ? <Traces traces={traces} /> : <Block message={first} />}</Boundary>
        {figures && <p className="mb-2 text-muted text-sm">{figures}</p>}
      </div>
    );
  },
  // Messages never change, so a row differs only by growing or by no longer ending its run.
  (before, after) => before.traces.length === after.traces.length && before.endsRun === after.endsRun,
);
