import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type exchange } from "@/api";
import { boardOf, useProject } from "@/project/current";
import { priorityOf, StatusIcon, TicketKey } from "@/ticket/vocabulary";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { plural, sentence } from "@/ui/format";
import { Select } from "@/ui/Menu";
import { Rows, Section } from "@/ui/Page";
import { Loading, Notice } from "@/ui/States";
import { toastError } from "@/ui/toasts";
import { Counts, Notes } from "./Report";
import { type Previewing, runImport, startAgain } from "./steps";

export function Preview({ step }: { step: Previewing }) {
  const project = useProject();
  const [boardId, setBoardId] = useState(boardOf(project).id);
  const [part, setPart] = useState<string>();
  const target = { projectId: project.id, boardId, part };
  const { data: summary, error } = useQuery({
    queryKey: ["import preview", step.reading, part],
    queryFn: () => api.PreviewImport(target),
    enabled: !step.progress,
  });

  if (step.progress) return <Progress {...step.progress} />;
  const cancel = <Button onClick={startAgain}>Cancel</Button>;
  if (error) {
    return (
      <Notice tone="bad" actions={cancel}>
        {sentence(error.message)}
      </Notice>
    );
  }
  if (!summary) return <Loading />;
  const mustChoose = summary.parts.length > 1 && !summary.part;
  return (
    <>
      <Section
        title={`Import ${summary.name}`}
        description={`Read as ${summary.format}. Nothing has changed yet.`}
        actions={
          <>
            {cancel}
            <Button
              variant="primary"
              disabled={summary.created === 0}
              onClick={() => runImport(step, target, summary.created)}
            >
              Import {plural(summary.created, "ticket")}
            </Button>
          </>
        }
      >
        <div className="flex items-center gap-2 empty:hidden">
          {summary.parts.length > 1 && (
            <>
              From
              <Select
                label="Choose a project"
                variant="secondary"
                value={summary.part}
                choices={summary.parts.map((name) => ({ value: name, title: name }))}
                onChange={setPart}
              />
            </>
          )}
          {project.boards.length > 1 && (
            <>
              Into the board
              <Select
                label="Board"
                variant="secondary"
                value={String(boardId)}
                choices={project.boards.map(({ id, name }) => ({ value: String(id), title: name }))}
                onChange={(id) => setBoardId(Number(id))}
              />
            </>
          )}
        </div>
        {!mustChoose && <Counts summary={summary} />}
        {summary.created === 0 && (
          <Notice>{mustChoose ? "This holds several projects. Choose one." : "There is nothing new to import."}</Notice>
        )}
      </Section>
      {summary.created > 0 && <Samples summary={summary} />}
      <Notes notes={summary.notes} />
    </>
  );
}

function Samples({ summary: { sample, created } }: { summary: exchange.Summary }) {
  return (
    <Section title={created > sample.length ? `The first ${sample.length} tickets` : "The tickets"}>
      <Rows>
        {sample.map((ticket) => (
          <li key={ticket.key} className="flex h-8 items-center gap-2 overflow-hidden px-3.5">
            <StatusIcon status={ticket.status} />
            <TicketKey ticket={ticket} />
            <span className="min-w-24 flex-1 truncate">{ticket.title}</span>
            {ticket.labels.slice(0, 3).map((label) => (
              <Badge key={label}>{label}</Badge>
            ))}
            <span className="w-14 shrink-0 text-right text-muted text-sm">
              {ticket.priority !== "none" && priorityOf(ticket.priority).title}
            </span>
          </li>
        ))}
      </Rows>
    </Section>
  );
}

function Progress({ done, total }: { done: number; total: number }) {
  return (
    <Section
      title="Importing"
      description={`${done.toLocaleString("en")} of ${plural(total, "ticket")}. They appear together at the end, and other edits wait until then.`}
      actions={<Button onClick={() => api.StopImport().catch(toastError)}>Stop</Button>}
    >
      <div
        role="progressbar"
        aria-label="Tickets imported"
        aria-valuenow={done}
        aria-valuemax={total}
        className="h-1.5 overflow-hidden rounded-full bg-raised"
      >
        <div className="h-full bg-accent transition-[width]" style={{ width: `${(100 * done) / total}%` }} />
      </div>
    </Section>
  );
}
