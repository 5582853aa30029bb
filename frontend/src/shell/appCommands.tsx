import {
  ArrowDownUp,
  ArrowLeft,
  ArrowRight,
  BookOpen,
  Folder,
  FolderOpen,
  History,
  Kanban,
  Keyboard,
  MessageSquare,
  MessageSquarePlus,
  PanelRight,
  Plus,
  Redo2,
  ScrollText,
  Settings2,
  Trash2,
  Undo2,
  Workflow,
} from "lucide-react";
import type { backlog } from "@/api";
import { focusComposer, showThread, togglePanel } from "@/panel/state";
import { newTicket } from "@/ticket/create";
import { redoOwnEdit, undoOwnEdit } from "@/ticket/edits";
import { showDialog } from "@/ui/dialogs";
import { lazy } from "@/ui/lazy";
import { commandGroups, useCommands } from "./commands";
import { back, forward, go, isWide, openSettings, type Route } from "./navigation";

const Palette = lazy(() => import("@/search/Palette"));
const Shortcuts = lazy(() => import("./Shortcuts"));

export function openPalette() {
  const groups = commandGroups();
  return showDialog((close) => <Palette groups={groups} close={close} />);
}

function showShortcuts() {
  const groups = commandGroups();
  return showDialog((close) => <Shortcuts groups={groups} close={close} />);
}

export function useAppCommands(project: backlog.Project, route: Route) {
  const inPanel = (run: () => void) => () => {
    if (isWide(route)) go({ page: "board" });
    run();
  };
  const newThread = () => {
    showThread(project.id, "");
    focusComposer();
  };
  useCommands(
    "General",
    [
      { title: "Search and commands", shortcut: "mod+k", also: "/", unlisted: true, run: openPalette },
      { title: "New ticket", icon: Plus, shortcut: "c", run: () => newTicket() },
      { title: "Write to the agent", icon: MessageSquare, shortcut: "mod+l", run: inPanel(focusComposer) },
      { title: "New thread", icon: MessageSquarePlus, shortcut: "mod+shift+l", run: inPanel(newThread) },
      { title: "Show or hide the agent panel", icon: PanelRight, shortcut: "mod+j", run: togglePanel },
      { title: "Undo my last edit", icon: Undo2, shortcut: "mod+z", run: () => undoOwnEdit(project.id) },
      { title: "Redo", icon: Redo2, shortcut: "mod+shift+z", also: "mod+y", run: () => redoOwnEdit(project.id) },
      { title: "Keyboard shortcuts", icon: Keyboard, shortcut: "?", run: showShortcuts },
    ],
    "app",
  );
  useCommands(
    "Go to",
    [
      ...project.boards.map(({ id, name }, index) => ({
        title: `Board: ${name}`,
        icon: Kanban,
        shortcut: index < 9 ? `mod+${index + 1}` : undefined,
        run: () => go({ page: "board", boardId: id }),
      })),
      { title: "Files", icon: Folder, run: () => go({ page: "files" }) },
      { title: "Workflows", icon: Workflow, run: () => go({ page: "workflows" }) },
      { title: "Rules", icon: ScrollText, run: () => openSettings("rules") },
      { title: "Playbooks", icon: BookOpen, run: () => openSettings("playbooks") },
      { title: "Import and export", icon: ArrowDownUp, run: () => openSettings("exchange") },
      { title: "Activity", icon: History, run: () => go({ page: "activity" }) },
      { title: "Trash", icon: Trash2, run: () => go({ page: "trash" }) },
      { title: "Settings", icon: Settings2, shortcut: "mod+,", run: () => openSettings() },
      { title: "Open a folder", icon: FolderOpen, shortcut: "mod+o", run: () => go({ page: "welcome" }) },
      { title: "Back", icon: ArrowLeft, shortcut: "mod+[", also: "alt+arrowleft", run: back },
      { title: "Forward", icon: ArrowRight, shortcut: "mod+]", also: "alt+arrowright", run: forward },
    ],
    "app",
  );
}
