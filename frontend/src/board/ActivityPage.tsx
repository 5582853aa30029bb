import { useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { api } from "@/api";
import { live } from "@/api/queries";
import { ChangeList, changeCounts } from "@/panel/blocks/Changes";
import { useProject } from "@/project/current";
import { undoCounts } from "@/ticket/edits";
import { UndoRun } from "@/ticket/UndoRun";
import { Badge } from "@/ui/Badge";
import { Fold } from "@/ui/Fold";
import { ago } from "@/ui/format";
import { Page, Rows } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";

/** The latest changes by anyone, including agents outside the window, each with its Undo. */
export default function ActivityPage() {
  const { id } = useProject();
  const runs = useQuery(live(["ledger runs", id], ["ticket", "ledger"], () => api.LedgerRuns(id)));
  return (
    <Page title="Activity">
      <Loaded query={runs}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={History} title="Nothing has changed yet">
              Edits by you, agents and imports are listed here, and each can be undone.
            </Empty>
          ) : (
            <div className="overflow-y-auto p-3.5">
              <Rows>
                {all.map((run) => (
                  <li key={run.id} className="flex items-start gap-2 px-2.5 py-1.5">
                    <Fold
                      className="min-w-0 flex-1"
                      summary={
                        <span className="flex h-6.5 min-w-0 flex-1 items-center gap-2">
                          <span className="shrink-0 font-medium text-base text-text">{run.author.name}</span>
                          <span className="flex-1 truncate text-base">{run.label}</span>
                          {run.undoneBy && <Badge>Undone: {undoCounts(run)}</Badge>}
                          <span className="shrink-0">{ago(run.at)}</span>
                        </span>
                      }
                    >
                      <RunChanges runId={run.id} />
                    </Fold>
                    <UndoRun run={run} />
                  </li>
                ))}
              </Rows>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function RunChanges({ runId }: { runId: string }) {
  const changes = useQuery(live(["run changes", runId], ["ticket"], () => api.RunChanges(runId)));
  return (
    <Loaded query={changes}>
      {(summary) => (
        <div className="pb-1 pl-4">
          <p className="text-muted text-sm">{changeCounts(summary)}</p>
          <ChangeList changes={summary} />
        </div>
      )}
    </Loaded>
  );
}
