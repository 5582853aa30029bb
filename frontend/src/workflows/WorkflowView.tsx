import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, type flows } from "@/api";
import { useProject } from "@/project/current";
import { askForTrust } from "@/project/trust";
import { Button } from "@/ui/Button";
import { Code } from "@/ui/Code";
import { plural, sentence } from "@/ui/format";
import { More } from "@/ui/More";
import { Rows, Section } from "@/ui/Page";
import { Notice } from "@/ui/States";
import { Diagram } from "./Diagram";
import { RunRow } from "./RunRow";
import { StartForm } from "./StartForm";

const pageSize = 50;

export function WorkflowView({ entry }: { entry: flows.Entry }) {
  const projectId = useProject().id;
  const history = useInfiniteQuery({
    queryKey: ["workflow-runs", projectId, entry.id],
    queryFn: ({ pageParam }) => api.WorkflowRuns(projectId, entry.id, pageParam),
    initialPageParam: 0,
    getNextPageParam: (page) => page[pageSize - 1]?.seq,
    meta: { follows: ["workflow-run", "run", "done", "pending"] },
  });
  const runs = history.data?.pages.flat() ?? [];
  const [chosen, setChosen] = useState("");
  const drawn = runs.find(({ id }) => id === chosen) ?? runs[0];
  const tests = useMutation({ mutationFn: () => api.TestWorkflow(projectId, entry.id) });

  return (
    <div className="flex min-w-0 flex-1 flex-col gap-5 overflow-y-auto p-5">
      <Section
        title={entry.title}
        description={[entry.description, entry.file || "Built in."].filter(Boolean).join(" ")}
        actions={
          entry.file &&
          !entry.error && (
            <Button busy={tests.isPending} onClick={() => tests.mutate()}>
              Run its tests
            </Button>
          )
        }
      >
        {tests.error && <Notice>{sentence(tests.error.message)}</Notice>}
        {tests.data && <Verdicts verdicts={tests.data} />}
        {entry.error ? (
          <Notice tone="bad">{entry.error}</Notice>
        ) : entry.trustBoard ? (
          <Notice tone="warn" actions={<Button onClick={() => askForTrust(entry.trustBoard)}>Review</Button>}>
            This workflow runs commands, and you have not trusted this version of it.
          </Notice>
        ) : (
          <StartForm entry={entry} onStarted={() => setChosen("")} />
        )}
      </Section>
      {!entry.error && (
        <Section title="Steps">
          <Diagram steps={entry.steps} states={drawn?.steps ?? []} />
        </Section>
      )}
      {history.error && <Notice tone="bad">{sentence(history.error.message)}</Notice>}
      {runs.length > 0 && (
        <Section title="Runs">
          <Rows>
            {runs.map((run) => (
              <RunRow key={run.id} run={run} drawn={run === drawn} onShow={() => setChosen(run.id)} />
            ))}
          </Rows>
          <More query={history} />
        </Section>
      )}
    </div>
  );
}

function Verdicts({ verdicts }: { verdicts: flows.Verdict[] }) {
  const failed = verdicts.filter(({ differences }) => differences.length > 0);
  return (
    <>
      <Notice tone={failed.length > 0 ? "bad" : "good"}>
        {verdicts.length - failed.length} of {plural(verdicts.length, "case")} passed.
      </Notice>
      {failed.map((verdict, index) => (
        <Code key={index} wrap code={[verdict.case, ...verdict.differences].join("\n")} />
      ))}
    </>
  );
}
