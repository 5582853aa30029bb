import { useQuery } from "@tanstack/react-query";
import { FilePlus, Folder, FolderOpen, Upload } from "lucide-react";
import { useRef } from "react";
import { api } from "@/api";
import { live, refresh, useAction } from "@/api/queries";
import { toUpload } from "@/api/upload";
import { useProject } from "@/project/current";
import { useCommands } from "@/shell/commands";
import { replace } from "@/shell/navigation";
import { Button, IconButton } from "@/ui/Button";
import { askText } from "@/ui/dialogs";
import { Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { toastError } from "@/ui/toasts";
import { DocumentList } from "./DocumentList";
import { DocumentView } from "./DocumentView";

/** Checked here too, so that a huge file is never read into the page. */
const largest = 50 << 20;

async function show(path: string) {
  await refresh([{ kind: "files", id: "" }]);
  replace({ page: "files", path });
}

export default function FilesPage({ path }: { path?: string }) {
  const { id } = useProject();
  const index = useQuery(live(["documents", id], ["files", "focus"], () => api.Documents(id)));
  const picker = useRef<HTMLInputElement>(null);
  const add = useAction(async (files: File[]) => {
    for (const file of files) {
      if (file.size > largest) toastError(`${file.name} is over 50 MB. Copy it into the folder instead.`);
      else await api.AddDocument(id, await toUpload(file)).then(() => show(file.name), toastError);
    }
  });
  const create = () =>
    askText({
      title: "New document",
      description: "A slash puts it in a folder, as in specs/checkout.",
      label: "Name",
      action: "Create",
      save: async (typed) => {
        const name = /\.[a-z]\w{0,7}$/i.test(typed.trim()) ? typed.trim() : `${typed.trim()}.md`;
        await api.SaveDocument(id, name, "", "");
        await show(name);
      },
    });
  const openFolder = () => api.OpenFilesFolder(id).catch(toastError);
  useCommands("Files", [
    { title: "New document", icon: FilePlus, shortcut: "n", run: create },
    { title: "Add files", icon: Upload, run: () => picker.current?.click() },
    { title: "Show the Files folder", icon: FolderOpen, run: openFolder },
  ]);

  return (
    <Page
      title="Files"
      actions={
        <>
          <IconButton icon={FolderOpen} label="Show the folder" onClick={openFolder} />
          <Button icon={Upload} busy={add.busy} onClick={() => picker.current?.click()}>
            Add files
          </Button>
          <Button variant="primary" onClick={create}>
            New document
          </Button>
        </>
      }
    >
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        aria-label="Files to add"
        onChange={({ target }) => {
          add.run([...(target.files ?? [])]);
          target.value = "";
        }}
      />
      <Loaded query={index}>
        {({ documents, cut }) => {
          const shown = documents.find((document) => document.path === path) ?? documents[0];
          return shown ? (
            <div className="flex min-h-0 flex-1">
              <DocumentList {...{ documents, cut }} current={shown.path} />
              <DocumentView key={shown.path} document={shown} />
            </div>
          ) : (
            <Empty icon={Folder} title="No documents yet">
              Keep specs, notes and pictures here. Agents are told what there is, read what they need, and save what
              they write.
            </Empty>
          );
        }}
      </Loaded>
    </Page>
  );
}
