import {
  Archive,
  ArchiveRestore,
  Ellipsis,
  PanelRightClose,
  Pencil,
  ScrollText,
  Square,
  SquarePen,
} from "lucide-react";
import { api, type conductor } from "@/api";
import { useProject } from "@/project/current";
import { CommandItems } from "@/shell/CommandItems";
import { type Command, useCommands } from "@/shell/commands";
import { Badge } from "@/ui/Badge";
import { IconButton } from "@/ui/Button";
import { askText, confirm, showDialog } from "@/ui/dialogs";
import { lazy } from "@/ui/lazy";
import { Menu, MenuButton } from "@/ui/Menu";
import { toastError } from "@/ui/toasts";
import { focusComposer, showThread, togglePanel } from "./state";
import { useTranscript } from "./thread";

const ThreadChooser = lazy(() => import("./ThreadChooser"));

const chooseThread = () => showDialog((close) => <ThreadChooser close={close} />);

function threadCommands({ id, projectId, title, brief, archived, running }: conductor.Thread): Command[] {
  async function archive() {
    if (running && !(await confirm({ title: "Stop the agent and archive this thread?", action: "Stop and archive" })))
      return;
    await api.UpdateThread(id, { archived: !archived });
    if (!archived) showThread(projectId, "");
  }
  return [
    {
      title: "Rename thread",
      icon: Pencil,
      run: () =>
        askText({
          title: "Rename the thread",
          label: "Title",
          action: "Rename",
          initial: title,
          save: (title) => api.UpdateThread(id, { title }),
        }),
    },
    {
      title: "Edit the thread's brief",
      icon: ScrollText,
      run: () =>
        askText({
          title: "The thread's brief",
          description: "Standing instructions, which the agent is given on every turn of this thread.",
          label: "Brief",
          action: "Save",
          long: true,
          initial: brief,
          save: (brief) => api.UpdateThread(id, { brief }),
        }),
    },
    {
      title: archived ? "Restore thread" : "Archive thread",
      icon: archived ? ArchiveRestore : Archive,
      run: () => archive().catch(toastError),
    },
  ];
}

export function Header({ isNew }: { isNew: boolean }) {
  const project = useProject();
  const loaded = useTranscript((state) => state.thread);
  const thread = isNew ? undefined : loaded;
  const commands = thread ? threadCommands(thread) : [];
  const stop = thread?.running && {
    title: "Stop the agent",
    icon: Square,
    shortcut: "mod+shift+k",
    run: () => api.Stop(thread.id).catch(toastError),
  };
  useCommands("Thread", [stop, { title: "Switch thread", shortcut: "mod+e", run: chooseThread }, ...commands], "app");

  return (
    <header className="mt-2 flex h-11.5 shrink-0 items-center gap-0.5 pr-2.5 pl-2">
      <MenuButton
        variant="ghost"
        title="Threads"
        className="font-semibold text-base! text-text!"
        onClick={chooseThread}
      >
        {isNew ? "New thread" : thread?.title}
      </MenuButton>
      {thread?.origins.map((origin) => (
        <Badge key={origin}>{origin}</Badge>
      ))}
      {thread?.archived && <Badge>Archived</Badge>}
      <span className="flex-1" />
      {thread && (
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label="More for this thread" />}>
          <CommandItems commands={commands} />
        </Menu>
      )}
      {!isNew && (
        <IconButton
          icon={SquarePen}
          label="Begin a new thread"
          onClick={() => {
            showThread(project.id, "");
            focusComposer();
          }}
        />
      )}
      <IconButton icon={PanelRightClose} label="Hide the panel" onClick={togglePanel} />
    </header>
  );
}
