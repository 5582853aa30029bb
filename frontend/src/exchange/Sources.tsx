import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { api, type desktop } from "@/api";
import { live } from "@/api/queries";
import { useProject } from "@/project/current";
import { Button } from "@/ui/Button";
import { Input } from "@/ui/Field";
import { sentence } from "@/ui/format";
import { Row, Rows, Section } from "@/ui/Page";
import { Notice } from "@/ui/States";
import { toastError } from "@/ui/toasts";
import { showPreview } from "./steps";

export function Sources() {
  const { id, folder } = useProject();
  const found = useQuery(live(["import sources", folder], ["focus"], () => api.ImportSources(folder))).data ?? [];
  const stopped = useRef(false);
  const reading = useMutation({
    mutationFn: async (source: desktop.ImportSource) => {
      stopped.current = false;
      await api.ReadImport(source);
      if (!stopped.current) showPreview(id);
    },
  });
  const stop = () => {
    stopped.current = true;
    reading.reset();
    api.StopImport().catch(toastError);
  };
  const choose = (dialog: () => Promise<string>) =>
    dialog().then((path) => path && reading.mutate({ path }), toastError);

  return (
    <Section
      title="Import"
      description="You see a preview first. An import can be undone in one step, and repeating it adds only what is new."
    >
      {reading.error && <Notice tone="bad">{sentence(reading.error.message)}</Notice>}
      <fieldset disabled={reading.isPending} className="min-w-0">
        <Rows>
          {found.map(({ format, path }) => (
            <Row key={path} title={format} detail={`Found at ${path}`}>
              <Button aria-label={`Preview ${format}`} variant="primary" onClick={() => reading.mutate({ path })}>
                Preview
              </Button>
            </Row>
          ))}
          <TypedSource
            title="A file or a folder"
            detail="CSV from Jira, Linear or a spreadsheet; Backlog.md; Beads; Vibe Kanban; JSON from gh or Downbeat."
            label="Path"
            placeholder="Or type its path"
            required
            read={(path) => reading.mutate({ path })}
          >
            <Button onClick={() => choose(api.ChooseImportFile)}>Choose a file</Button>
            <Button onClick={() => choose(api.ChooseFolder)}>Choose a folder</Button>
          </TypedSource>
          <TypedSource
            title="GitHub issues"
            detail="Listed by your own gh. Issues keep their numbers."
            label="Repository"
            placeholder="owner/name, or empty for this project's repository"
            read={(repository) => reading.mutate({ repository, dir: folder })}
          />
        </Rows>
      </fieldset>
      {reading.isPending && <Notice actions={<Button onClick={stop}>Stop</Button>}>Reading the tickets…</Notice>}
    </Section>
  );
}

type TypedProps = {
  title: string;
  detail: string;
  label: string;
  placeholder: string;
  required?: boolean;
  read: (typed: string) => void;
  children?: ReactNode;
};

function TypedSource({ title, detail, label, placeholder, required, read, children }: TypedProps) {
  const [typed, setTyped] = useState("");
  return (
    <li className="px-3.5 py-2.5">
      <div className="font-medium">{title}</div>
      <div className="text-muted text-sm">{detail}</div>
      <form
        className="mt-2 flex items-center gap-2 *:h-7.5!"
        onSubmit={(event) => {
          event.preventDefault();
          read(typed);
        }}
      >
        {children}
        <Input
          aria-label={label}
          {...{ placeholder }}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button type="submit" aria-label={`Preview ${title}`} disabled={required && !typed.trim()}>
          Preview
        </Button>
      </form>
    </li>
  );
}
