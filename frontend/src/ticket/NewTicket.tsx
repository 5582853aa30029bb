import { Tag } from "lucide-react";
import { useRef, useState } from "react";
import { api, type backlog } from "@/api";
import { remember, usePreference } from "@/api/preferences";
import { useProject } from "@/project/current";
import { openTicket } from "@/shell/navigation";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Check, Input, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Select } from "@/ui/Menu";
import { toast } from "@/ui/toasts";
import { chooseLabels } from "./choosers";
import { kinds, priorities, statuses } from "./vocabulary";

export default function NewTicket({ preset, close }: { preset: Partial<backlog.Draft>; close: () => void }) {
  const project = useProject();
  // The words outlive a dialog closed by accident.
  const title = usePreference("newTitle");
  const body = usePreference("newBody");
  const [draft, setDraft] = useState({ status: "todo", priority: "none", kind: "ticket", labels: [], ...preset });
  const [another, setAnother] = useState(false);
  const titleField = useRef<HTMLInputElement>(null);

  async function create() {
    const { key } = await api.CreateTicket(project.id, { ...draft, title, body, top: !draft.parent });
    remember("newTitle", "");
    remember("newBody", "");
    toast(`Created ${key}`, { label: "Open", run: () => openTicket(key) });
    if (another) titleField.current?.focus();
    else close();
  }

  const pickLabels = () =>
    chooseLabels({
      title: "Labels",
      initial: draft.labels,
      set: (label, on) =>
        setDraft((now) => ({
          ...now,
          labels: on ? [...now.labels, label] : now.labels.filter((other) => other !== label),
        })),
    });

  return (
    <Dialog wide title={draft.parent ? `New ticket in ${draft.parent}` : "New ticket"} onClose={close}>
      <Form save={create}>
        {(busy) => (
          <>
            <Input
              ref={titleField}
              aria-label="Title"
              placeholder="Title"
              className="font-medium"
              value={title}
              onChange={(event) => remember("newTitle", event.target.value)}
            />
            <Textarea
              rows={5}
              aria-label="Description"
              placeholder="Describe it, in Markdown"
              className="max-h-80"
              value={body}
              onChange={(event) => remember("newBody", event.target.value)}
            />
            <div className="flex items-center gap-1.5">
              <Select
                label="Status"
                value={draft.status}
                choices={statuses}
                onChange={(status) => setDraft({ ...draft, status })}
              />
              <Select
                label="Priority"
                value={draft.priority}
                choices={priorities}
                onChange={(priority) => setDraft({ ...draft, priority })}
              />
              <Select
                label="Kind"
                value={draft.kind}
                choices={kinds}
                onChange={(kind) => setDraft({ ...draft, kind })}
              />
              <Button icon={Tag} className="min-w-0 shrink!" onClick={pickLabels}>
                <span className="truncate">{draft.labels.join(", ") || "Labels"}</span>
              </Button>
              <Check
                className="ml-auto shrink-0 px-1 text-muted"
                checked={another}
                onChange={() => setAnother(!another)}
              >
                Add more
              </Check>
              <Button type="submit" variant="primary" busy={busy} disabled={!title.trim()}>
                Create
              </Button>
            </div>
          </>
        )}
      </Form>
    </Dialog>
  );
}
