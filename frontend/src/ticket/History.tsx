import { useInfiniteQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { api, type backlog } from "@/api";
import { useAction } from "@/api/queries";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Code } from "@/ui/Code";
import { Fold } from "@/ui/Fold";
import { ago } from "@/ui/format";
import { More } from "@/ui/More";
import { Loaded } from "@/ui/States";
import { reportUndo } from "./edits";

export function History({ ticket: { key } }: { ticket: backlog.Summary }) {
  const history = useInfiniteQuery({
    queryKey: ["history", key],
    meta: { follows: [`ticket:${key}`, "ledger"] },
    initialPageParam: 0,
    queryFn: ({ pageParam }) => api.TicketHistory(key, pageParam),
    getNextPageParam: (page) => page.earlier || undefined,
  });
  return (
    <Loaded query={history}>
      {({ pages }) => (
        <div className="max-w-200 px-5 py-3">
          <ol>{pages.flatMap((page) => page.events.map((event) => <Entry key={event.id} event={event} />))}</ol>
          <More query={history} />
        </div>
      )}
    </Loaded>
  );
}

function Entry({ event }: { event: backlog.Event }) {
  const undo = useAction(async () => reportUndo("Undo", await api.UndoChange(event.id)));
  return (
    <li className="border-b py-1.5 last:border-0">
      <div className="flex min-h-6.5 items-center gap-2">
        <p className={clsx("wrap-anywhere min-w-0 flex-1", event.undone && "text-muted line-through")}>
          <span className="font-medium">{event.author.name}</span> {event.text}
        </p>
        {event.isUndo && <Badge>by undo</Badge>}
        <time dateTime={event.at} title={new Date(event.at).toLocaleString()} className="shrink-0 text-muted text-sm">
          {ago(event.at)}
        </time>
        <Button variant="ghost" className="w-16" disabled={event.undone || undo.busy} onClick={() => undo.run()}>
          {event.undone ? "Undone" : "Undo"}
        </Button>
      </div>
      {(event.before || event.after) && (
        <Fold summary="Before and after">
          <div className="grid grid-cols-2 gap-2 pb-1.5">
            <Code wrap code={event.before ?? ""} />
            <Code wrap code={event.after ?? ""} />
          </div>
        </Fold>
      )}
    </li>
  );
}
