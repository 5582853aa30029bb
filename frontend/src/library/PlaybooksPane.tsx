import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { api, type library } from "@/api";
import { live } from "@/api/queries";
import { useProject } from "@/project/current";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Select } from "@/ui/Menu";
import { Row, Rows, Section } from "@/ui/Page";
import { Loaded, Notice } from "@/ui/States";
import { toastError } from "@/ui/toasts";
import { NewPlaybook, OpenPlaybook } from "./Playbook";
import { sourceTitle } from "./sources";

export default function PlaybooksPane() {
  const { id: projectId } = useProject();
  const shelf = useQuery(live(["playbooks", projectId], ["library", "focus"], () => api.Playbooks(projectId)));
  const [open, setOpen] = useState<library.Playbook | library.Problem | "new">();
  const close = () => setOpen(undefined);

  if (open === "new") return <NewPlaybook onDone={close} />;
  if (open) return <OpenPlaybook item={open} onDone={close} />;
  return (
    <Section
      title="Playbooks"
      description="Methods that an agent reads when its task fits, or when you type / and pick one. They grant no permission."
      actions={
        <Button icon={Plus} onClick={() => setOpen("new")}>
          New playbook
        </Button>
      }
    >
      <Loaded query={shelf}>
        {({ entries, problems }) => (
          <>
            {problems.map((problem) => (
              <Notice
                key={problem.text}
                tone="bad"
                actions={problem.folder && <Button onClick={() => setOpen(problem)}>Fix it</Button>}
              >
                {problem.text}
              </Notice>
            ))}
            <Rows>
              {entries.map((entry) => (
                <PlaybookRow key={entry.playbook.id} entry={entry} onOpen={() => setOpen(entry.playbook)} />
              ))}
            </Rows>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function PlaybookRow({ entry, onOpen }: { entry: library.Entry; onOpen: () => void }) {
  const { id: projectId } = useProject();
  const { playbook, shadowed, unknown } = entry;
  return (
    <Row
      title={
        <span className="flex flex-wrap items-center gap-x-2">
          {playbook.title}
          <code className="font-normal text-muted text-sm">/{playbook.id}</code>
          {shadowed.length > 0 && (
            <Badge tone="accent">Shadows {shadowed.map(({ source }) => sourceTitle(source)).join(", ")}</Badge>
          )}
          {unknown.length > 0 && <Badge tone="warn">Never offered: no turn has {unknown.join(", ")}</Badge>}
        </span>
      }
      detail={<span className="line-clamp-2">{playbook.when}</span>}
    >
      {shadowed.length === 0 ? (
        <Badge>{sourceTitle(playbook.source)}</Badge>
      ) : (
        <Select
          label={`Version of ${playbook.id}`}
          variant="secondary"
          value={playbook.source}
          choices={[playbook, ...shadowed].map(({ source }) => ({ value: source, title: sourceTitle(source) }))}
          onChange={(source) => api.PickPlaybook(projectId, playbook.id, source).catch(toastError)}
        />
      )}
      <Button aria-label={`Open ${playbook.id}`} onClick={onOpen}>
        Open
      </Button>
    </Row>
  );
}
