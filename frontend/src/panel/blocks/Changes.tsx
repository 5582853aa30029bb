import { useQuery } from "@tanstack/react-query";
import { api, type turn } from "@/api";
import { live } from "@/api/queries";
import { openTicket } from "@/shell/navigation";
import { undoCounts } from "@/ticket/edits";
import { UndoRun } from "@/ticket/UndoRun";
import { TicketKey } from "@/ticket/vocabulary";
import { Badge } from "@/ui/Badge";
import { grouped } from "@/ui/format";

const verbs = {
  created: { label: "new", tone: "good" },
  updated: { label: "edit", tone: "accent" },
  deleted: { label: "gone", tone: "bad" },
} as const;

export const changeCounts = (changes: turn.Changes) =>
  (["created", "updated", "deleted"] as const)
    .filter((verb) => changes[verb] > 0)
    .map((verb) => `${grouped(changes[verb])} ${verb}`)
    .join(", ");

export function ChangeList({ changes: { items, created, updated, deleted } }: { changes: turn.Changes }) {
  const unlisted = created + updated + deleted - items.length;
  return (
    <ul className="max-h-64 overflow-y-auto text-sm">
      {items.map((item, index) => (
        <li key={index}>
          <button
            type="button"
            disabled={!/-\d+$/.test(item.key)}
            onClick={() => openTicket(item.key)}
            className="group flex h-6.5 w-full items-center gap-2 rounded-sm text-left"
          >
            <Badge tone={verbs[item.verb].tone} className="w-9 shrink-0 justify-center">
              {verbs[item.verb].label}
            </Badge>
            <TicketKey ticket={item} />
            <span className="truncate group-enabled:group-hover:underline">{item.title}</span>
          </button>
        </li>
      ))}
      {unlisted > 0 && <li className="py-1 text-muted">and {grouped(unlisted)} more</li>}
    </ul>
  );
}

export function Changes({ runId, changes }: { runId: string; changes: turn.Changes }) {
  const run = useQuery(live(["ledger run", runId], ["ledger"], () => api.LedgerRun(runId))).data;
  return (
    <section aria-label="Changes to the backlog" className="box px-3 py-2">
      <header className="flex min-h-6.5 items-center gap-2">
        <h3 className="flex-1 font-semibold">{changeCounts(changes)}</h3>
        {run && <UndoRun run={run} />}
      </header>
      <ChangeList changes={changes} />
      {run?.undoneBy && <p className="mt-1 border-t pt-1.5 text-muted text-sm">Undone: {undoCounts(run)}</p>}
    </section>
  );
}
