import { useQuery } from "@tanstack/react-query";
import { api, type exchange } from "@/api";
import { live } from "@/api/queries";
import { go } from "@/shell/navigation";
import { undoCounts } from "@/ticket/edits";
import { UndoRun } from "@/ticket/UndoRun";
import { Button } from "@/ui/Button";
import { plural } from "@/ui/format";
import { Section } from "@/ui/Page";
import { Counts, Notes } from "./Report";
import { startAgain } from "./steps";

export function Result({ summary, boardId }: { summary: exchange.Summary; boardId: number }) {
  const { data: run } = useQuery({
    ...live(["ledger run", summary.runId], ["ledger"], () => api.LedgerRun(summary.runId)),
    enabled: summary.runId !== "",
  });
  return (
    <>
      <Section
        title={`Imported ${plural(summary.created, "ticket")}`}
        description={
          run?.undoneBy
            ? `Undone: ${undoCounts(run)}`
            : `From ${summary.name}. It can also be undone later, from Activity.`
        }
        actions={
          <>
            {run && <UndoRun run={run} />}
            <Button onClick={startAgain}>Import more</Button>
            <Button
              variant="primary"
              onClick={() => {
                startAgain();
                go({ page: "board", boardId });
              }}
            >
              Go to the board
            </Button>
          </>
        }
      >
        <Counts summary={summary} />
      </Section>
      <Notes notes={summary.notes} />
    </>
  );
}
