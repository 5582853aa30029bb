import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type library } from "@/api";
import { live } from "@/api/queries";
import { useProject } from "@/project/current";
import { Button } from "@/ui/Button";
import { Markdown } from "@/ui/Markdown";
import { Select } from "@/ui/Menu";
import { Section } from "@/ui/Page";
import { Loaded } from "@/ui/States";
import { isWritable, sourceTitle, writable } from "./sources";
import { TextEditor } from "./TextEditor";

const template = `---
id: release
title: Cut a release
when: The person asks to prepare or publish a release.
---

1. Write the steps here, as you would for a new colleague.
`;

type NewProps = { copyOf?: { id: string; text: string }; onDone: () => void };

export function NewPlaybook({ copyOf, onDone }: NewProps) {
  const { id: projectId } = useProject();
  const [source, setSource] = useState("project");
  return (
    <Section
      title={copyOf ? `Your own ${copyOf.id}` : "New playbook"}
      description={
        copyOf
          ? "With the same id, it takes the place of the original. You can switch back at any time."
          : "Agents see only its id and “when” until they decide to read it. An Agent Skills file works as it is."
      }
    >
      <TextEditor
        name={`new playbook ${projectId} ${copyOf?.id}`}
        label="Playbook"
        file={{ text: copyOf?.text ?? template, digest: "" }}
        save={(text) => api.SavePlaybook(projectId, { source, folder: "" }, text, "")}
        onDone={onDone}
      >
        <span className="flex items-center gap-2">
          Keep it for{" "}
          <Select label="Keep it for" variant="secondary" value={source} choices={writable} onChange={setSource} />
        </span>
      </TextEditor>
    </Section>
  );
}

type OpenProps = { item: library.Playbook | library.Problem; onDone: () => void };

/** One of the person's own opens in the editor. A plugin's can be read and copied. */
export function OpenPlaybook({ item, onDone }: OpenProps) {
  const { id: projectId } = useProject();
  const origin = { source: item.source, folder: item.folder };
  const file = useQuery(
    live(["playbook", projectId, origin], ["library", "focus"], () => api.PlaybookText(projectId, origin)),
  );
  const [copying, setCopying] = useState(false);
  const playbook = "id" in item ? item : undefined;
  const editable = isWritable(item.source);

  if (copying && file.data) return <NewPlaybook copyOf={{ id: item.folder, text: file.data.text }} onDone={onDone} />;
  return (
    <Section
      title={playbook?.title ?? item.folder}
      description={editable ? sourceTitle(item.source) : playbook?.when}
      actions={
        (!editable || file.isError) && (
          <>
            <Button onClick={onDone}>Back</Button>
            {!editable && <Button onClick={() => setCopying(true)}>Make my own version</Button>}
          </>
        )
      }
    >
      <Loaded query={file}>
        {(text) =>
          editable ? (
            <TextEditor
              name={text.path}
              label="Playbook"
              file={text}
              save={(typed, replaces) => api.SavePlaybook(projectId, origin, typed, replaces)}
              onDone={onDone}
            >
              <code className="select-text">{text.path}</code>
            </TextEditor>
          ) : (
            <div className="box select-text px-5 py-4">
              <Markdown text={playbook?.body ?? text.text} />
            </div>
          )
        }
      </Loaded>
    </Section>
  );
}
