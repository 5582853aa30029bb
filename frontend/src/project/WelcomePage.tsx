import { useMutation } from "@tanstack/react-query";
import { FolderOpen } from "lucide-react";
import { useState } from "react";
import { api, hasCode } from "@/api";
import { refresh, useAction } from "@/api/queries";
import { go } from "@/shell/navigation";
import { Button } from "@/ui/Button";
import { Input } from "@/ui/Field";
import { sentence } from "@/ui/format";
import { Notice } from "@/ui/States";

export default function WelcomePage() {
  const [folder, setFolder] = useState("");
  const opening = useMutation({
    mutationFn: async (request: { folder: string; withoutRepository?: boolean }) => {
      const { project, boardId, created } = await api.OpenFolder(request);
      await refresh([{ kind: "project", id: "" }]);
      go(created ? { page: "setup" } : { page: "board", boardId }, project.id);
    },
  });
  const choose = useAction(async () => {
    const chosen = await api.ChooseFolder();
    if (!chosen) return;
    setFolder(chosen);
    opening.mutate({ folder: chosen });
  });
  const mayGoOn = hasCode(opening.error, "confirm");

  return (
    <div className="m-auto flex w-110 flex-col items-center gap-2 pb-10 text-center">
      <img src="/icon.png" alt="" className="mb-1 size-14" />
      <h1 className="font-semibold text-xl">Open a repository</h1>
      <p className="text-muted">
        Downbeat gives it a backlog, and your coding agents a place to work from. There is no account, and nothing is
        added to the folder.
      </p>
      <Button
        variant="primary"
        icon={FolderOpen}
        className="mt-3 h-8! px-4! text-base!"
        busy={choose.busy}
        onClick={() => choose.run()}
      >
        Choose a folder
      </Button>
      <form
        className="mt-5 flex w-full items-center gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          opening.mutate({ folder });
        }}
      >
        <Input
          aria-label="Folder"
          placeholder="Or type its path"
          value={folder}
          onChange={(event) => setFolder(event.target.value)}
        />
        <Button type="submit" className="h-7.5!" busy={opening.isPending} disabled={!folder.trim()}>
          Open
        </Button>
      </form>
      <div className="h-24 w-full text-left">
        {opening.error && (
          <Notice
            tone={mayGoOn ? "warn" : "bad"}
            actions={
              mayGoOn && (
                <Button onClick={() => opening.mutate({ folder: opening.variables.folder, withoutRepository: true })}>
                  Use it for planning only
                </Button>
              )
            }
          >
            {sentence(opening.error.message)}
          </Notice>
        )}
      </div>
    </div>
  );
}
