import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, type backlog, type delivery } from "@/api";
import { setupQuery } from "@/api/delivery";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { showDialog } from "@/ui/dialogs";
import { Check, Field, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Section } from "@/ui/Page";
import { Loaded } from "@/ui/States";
import { askForTrust } from "./trust";

type List = keyof delivery.Commands;

const lists: { list: List; title: string; help: string }[] = [
  { list: "setup", title: "Set-up", help: "Runs once in each new worktree, before the agent starts." },
  { list: "checks", title: "Checks", help: "What must pass for a change to be good." },
  { list: "dev", title: "Dev", help: "What runs the project, for trying a change." },
  { list: "envFiles", title: "Env files", help: "Ignored files to copy into each worktree." },
];

const sources = {
  proposed: "Proposed from the files in the repository.",
  local: "Kept on this machine.",
  repository: "From .downbeat/config.yaml.",
};

export function Commands({ board, title = "Commands" }: { board: backlog.Board; title?: string }) {
  const setup = useQuery(setupQuery(board.id));
  const { data } = setup;
  return (
    <Section
      title={title}
      description={data && sources[data.source]}
      actions={
        data && (
          <>
            {data.trusted ? (
              <Badge tone="good">Trusted</Badge>
            ) : (
              <Button onClick={() => askForTrust(board.id)}>Review and trust</Button>
            )}
            <Button
              aria-label="Edit commands"
              onClick={() => showDialog((close) => <Editor setup={data} close={close} />)}
            >
              Edit
            </Button>
          </>
        )
      }
    >
      <Loaded query={setup}>{({ commands }) => <CommandTable commands={commands} />}</Loaded>
    </Section>
  );
}

export function CommandTable({ commands }: { commands: delivery.Commands }) {
  return (
    <dl className="box divide-y">
      {lists.map(({ list, title }) => (
        <div key={list} className="flex px-3.5 py-2">
          <dt className="w-20 shrink-0 text-muted">{title}</dt>
          <dd className="wrap-anywhere min-w-0 whitespace-pre-wrap font-mono text-sm leading-5">
            {commands[list].join("\n") || <span className="font-sans text-muted">None</span>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Editor({ setup, close }: { setup: delivery.Setup; close: () => void }) {
  const [commands, setCommands] = useState(setup.commands);
  const [shared, setShared] = useState(setup.source === "repository");
  return (
    <Dialog
      wide
      title="Commands"
      description="Each runs in a shell, in the order given. Commands that you save are trusted."
      onClose={close}
    >
      <Form save={() => api.SaveCommands(setup.boardId, commands, shared).then(() => close())}>
        {(busy) => (
          <>
            {lists.map(({ list, title, help }) => (
              <Entries
                key={list}
                {...{ title, help }}
                entries={commands[list]}
                onChange={(entries) => setCommands({ ...commands, [list]: entries })}
              />
            ))}
            <DialogActions>
              <Check className="mr-auto" checked={shared} onChange={() => setShared(!shared)}>
                Write to .downbeat/config.yaml, to share
              </Check>
              <Button onClick={() => close()}>Cancel</Button>
              <Button type="submit" variant="primary" busy={busy}>
                Save
              </Button>
            </DialogActions>
          </>
        )}
      </Form>
    </Dialog>
  );
}

type EntriesProps = { title: string; help: ReactNode; entries: string[]; onChange: (entries: string[]) => void };

/** A field for each entry, since a command may have several lines, and an empty one for the next. */
function Entries({ title, help, entries, onChange }: EntriesProps) {
  const shown = entries.at(-1) === "" ? entries : [...entries, ""];
  return (
    <Field label={title} help={help}>
      {shown.map((entry, index) => (
        <Textarea
          key={index}
          aria-label={`${title} ${index + 1}`}
          placeholder={index === 0 ? "None" : "Add another"}
          spellCheck={false}
          className="font-mono text-sm placeholder:font-sans"
          value={entry}
          onChange={(event) => onChange(shown.with(index, event.target.value))}
        />
      ))}
    </Field>
  );
}
