import { useQuery } from "@tanstack/react-query";
import {
  ChevronDown,
  Folder,
  FolderOpen,
  History,
  Kanban,
  ListFilter,
  PanelRight,
  Search,
  Settings2,
  Trash2,
  Workflow,
} from "lucide-react";
import type { backlog } from "@/api";
import { viewsQuery } from "@/api/backlog";
import { Running } from "@/panel/Running";
import { togglePanel } from "@/panel/state";
import { boardOf } from "@/project/current";
import { Kbd } from "@/ui/Kbd";
import { Menu, MenuItem, MenuSeparator } from "@/ui/Menu";
import { NavHeading, NavItem } from "@/ui/Nav";
import { openPalette } from "./appCommands";
import { go, isWide, openSettings, type Route } from "./navigation";

type Props = { project: backlog.Project; projects: backlog.Project[]; route: Route; panelOpen: boolean };

export function Sidebar({ project, projects, route, panelOpen }: Props) {
  const views = useQuery(viewsQuery(project.id)).data ?? [];
  const onBoard = route.page === "board" ? route : undefined;
  return (
    <nav aria-label="Project" className="flex w-48 shrink-0 flex-col gap-px p-2 max-[1100px]:w-42">
      <Menu
        trigger={
          <button
            type="button"
            aria-label={`Project: ${project.name}`}
            className="mb-1.5 flex h-9 shrink-0 items-center gap-2 rounded-sm px-2 hover:bg-text/6"
          >
            <span className="flex size-4.5 shrink-0 items-center justify-center rounded-sm bg-accent font-semibold text-on-accent text-xs">
              {[...project.name][0]?.toUpperCase()}
            </span>
            <span className="flex-1 truncate text-left font-semibold">{project.name}</span>
            <ChevronDown className="size-3 text-muted" />
          </button>
        }
      >
        {projects.map(({ id, name, folder }) => (
          <MenuItem key={id} checked={id === project.id} hint={folder} onSelect={() => go({ page: "board" }, id)}>
            {name}
          </MenuItem>
        ))}
        <MenuSeparator />
        <MenuItem icon={FolderOpen} shortcut="mod+o" onSelect={() => go({ page: "welcome" })}>
          Open a folder
        </MenuItem>
      </Menu>
      <NavItem icon={Search} title="Search" onClick={openPalette}>
        <Kbd shortcut="mod+k" />
      </NavItem>
      <NavItem icon={Folder} title="Files" current={route.page === "files"} onClick={() => go({ page: "files" })} />
      <NavItem
        icon={Workflow}
        title="Workflows"
        current={route.page === "workflows"}
        onClick={() => go({ page: "workflows" })}
      />
      <NavItem
        icon={History}
        title="Activity"
        current={route.page === "activity"}
        onClick={() => go({ page: "activity" })}
      />
      <div className="flex min-h-0 flex-1 flex-col gap-px overflow-y-auto">
        <NavHeading>Boards</NavHeading>
        {project.boards.map(({ id, name }) => (
          <NavItem
            key={id}
            icon={Kanban}
            title={name}
            current={onBoard && !onBoard.viewId && boardOf(project, onBoard.boardId).id === id}
            onClick={() => go({ page: "board", boardId: id })}
          />
        ))}
        {views.length > 0 && <NavHeading>Views</NavHeading>}
        {views.map(({ id, name }) => (
          <NavItem
            key={id}
            icon={ListFilter}
            title={name}
            current={onBoard?.viewId === id}
            onClick={() => go({ page: "board", viewId: id })}
          />
        ))}
      </div>
      <Running />
      {!panelOpen && !isWide(route) && (
        <NavItem icon={PanelRight} title="Agent" onClick={togglePanel}>
          <Kbd shortcut="mod+j" />
        </NavItem>
      )}
      <NavItem icon={Trash2} title="Trash" current={route.page === "trash"} onClick={() => go({ page: "trash" })} />
      <NavItem icon={Settings2} title="Settings" current={route.page === "settings"} onClick={() => openSettings()} />
    </nav>
  );
}
