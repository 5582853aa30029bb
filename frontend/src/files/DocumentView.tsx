import { useQuery } from "@tanstack/react-query";
import { File, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, hasCode, type library } from "@/api";
import { live } from "@/api/queries";
import { TextEditor, useHasDraft } from "@/library/TextEditor";
import { useFocus } from "@/panel/state";
import { useProject } from "@/project/current";
import { Button, IconButton } from "@/ui/Button";
import { confirm } from "@/ui/dialogs";
import { ago, bytes } from "@/ui/format";
import { Markdown } from "@/ui/Markdown";
import { Empty, Loaded } from "@/ui/States";
import { toast, toastError } from "@/ui/toasts";
import { nameOf } from "./DocumentList";

export function DocumentView({ document }: { document: library.Document }) {
  const { id } = useProject();
  const { path, kind, size, modified } = document;
  const draftName = `document ${id} ${path}`;
  const hasDraft = useHasDraft(draftName);
  const [editing, setEditing] = useState(size === 0 || hasDraft);
  const file = useQuery({
    ...live(["document", id, path], ["files", "focus"], () => api.ReadDocument(id, path)),
    enabled: kind !== "image",
  });
  useFocus([{ kind: "document", id: path, title: nameOf(path) }]);

  async function remove() {
    const description = "It leaves Files. A copy stays in Downbeat's data folder.";
    if (await confirm({ title: `Remove ${nameOf(path)}?`, description, action: "Remove", danger: true })) {
      toast(`Removed. It is kept at ${await api.RemoveDocument(id, path)}`);
    }
  }

  return (
    <article aria-label={path} className="flex min-w-0 flex-1 flex-col">
      <header className="flex shrink-0 items-center gap-1.5 border-b py-2 pr-2.5 pl-5">
        <div className="min-w-0 flex-1">
          <h2 className="truncate font-medium" title={path}>
            {path}
          </h2>
          <p className="truncate text-muted text-xs">
            {bytes(size)} · {ago(modified)}
          </p>
        </div>
        {file.data && !editing && <Button onClick={() => setEditing(true)}>Edit</Button>}
        <IconButton icon={Trash2} label="Remove" onClick={() => remove().catch(toastError)} />
      </header>
      <div className="min-h-0 flex-1 select-text overflow-y-auto px-5 py-4">
        {kind === "image" ? (
          <img
            alt={nameOf(path)}
            className="mx-auto max-h-full max-w-full rounded-md border"
            src={`/files/${id}/${path.split("/").map(encodeURIComponent).join("/")}?${encodeURIComponent(modified)}`}
          />
        ) : kind === "other" && hasCode(file.error, "invalid") ? (
          <Empty
            icon={File}
            title="No preview for this file"
            actions={<Button onClick={() => api.OpenFilesFolder(id).catch(toastError)}>Show the folder</Button>}
          >
            Pictures and UTF-8 text of up to 4 MB are shown here.
          </Empty>
        ) : (
          <Loaded query={file}>
            {(text) =>
              editing ? (
                <TextEditor
                  name={draftName}
                  label="Document"
                  file={text}
                  save={(typed, replaces) => api.SaveDocument(id, path, typed, replaces)}
                  onDone={() => setEditing(false)}
                />
              ) : kind === "markdown" ? (
                <div className="max-w-180">
                  <Markdown text={text.text} />
                </div>
              ) : (
                <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-sm">{text.text}</pre>
              )
            }
          </Loaded>
        )}
      </div>
    </article>
  );
}
