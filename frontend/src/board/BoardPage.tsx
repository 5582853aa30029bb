import { Columns3, Ellipsis, List, ListFilter, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type backlog } from "@/api";
import { CommandItems } from "@/shell/CommandItems";
import { useCommands } from "@/shell/commands";
import { go } from "@/shell/navigation";
import { newTicket } from "@/ticket/create";
import { Button, IconButton } from "@/ui/Button";
import { askText, confirm } from "@/ui/dialogs";
import { lazy } from "@/ui/lazy";
import { Menu, Select } from "@/ui/Menu";
import { Page } from "@/ui/Page";
import { toastError } from "@/ui/toasts";
import { isFiltered, type Layout, type Scope, setLayout, useScope } from "./scope";
import { Tickets } from "./Tickets";

const FilterBar = lazy(() => import("./FilterBar"));

const layouts = [
  { value: "board" as Layout, title: "Board", icon: Columns3 },
  { value: "list" as Layout, title: "List", icon: List },
];

export function BoardPage({ boardId, viewId }: { boardId?: number; viewId?: number }) {
  const scope = useScope(boardId, viewId);
  return scope && <Board key={scope.id} scope={scope} />;
}

function Board({ scope }: { scope: Scope }) {
  const { board, view, layout } = scope;
  const [filtering, setFiltering] = useState(false);
  const add = () => newTicket({ boardId: board.id });
  const other = layout === "board" ? "list" : "board";
  const filter = () => {
    setFiltering(true);
    document.getElementById("filter-text")?.focus();
  };
  useCommands("Board", [
    { title: "New ticket on this board", icon: Plus, shortcut: "c", unlisted: true, run: add },
    { title: "Filter", icon: ListFilter, shortcut: "f", also: "mod+f", run: filter },
    {
      title: `Show as a ${other}`,
      icon: other === "list" ? List : Columns3,
      shortcut: "v",
      run: () => setLayout(scope.id, other),
    },
  ]);

  return (
    <Page
      title={
        <>
          <h1 className="truncate font-semibold">{view?.name ?? board.name}</h1>
          <span title={board.repo} className="min-w-0 flex-1 truncate text-muted text-sm">
            {view ? board.name : board.repo.split(/[\\/]/).slice(-2).join("/")}
          </span>
        </>
      }
      actions={
        <>
          {view && (
            <Menu align="end" trigger={<IconButton icon={Ellipsis} label="More for this view" />}>
              <CommandItems commands={viewCommands(view)} />
            </Menu>
          )}
          <Button icon={ListFilter} onClick={() => (filtering ? setFiltering(false) : filter())}>
            Filter
          </Button>
          <Select label="Layout" value={layout} choices={layouts} onChange={(chosen) => setLayout(scope.id, chosen)} />
          <Button variant="primary" onClick={add}>
            New ticket
          </Button>
        </>
      }
    >
      {(filtering || scope.modified || isFiltered(scope.filter)) && (
        <FilterBar scope={scope} focused={filtering} onClose={() => setFiltering(false)} />
      )}
      <Tickets scope={scope} />
    </Page>
  );
}

function viewCommands(view: backlog.View) {
  const rename = () =>
    askText({
      title: "Rename the view",
      label: "Name",
      action: "Rename",
      initial: view.name,
      save: (name) => api.SaveView({ ...view, name }),
    });
  const remove = async () => {
    if (
      !(await confirm({
        title: `Delete “${view.name}”?`,
        description: "Its tickets stay.",
        action: "Delete",
        danger: true,
      }))
    )
      return;
    await api.DeleteView(view.projectId, view.id);
    go({ page: "board", boardId: view.filter.boardId });
  };
  return [
    { title: "Rename view", icon: Pencil, run: rename },
    { title: "Delete view", icon: Trash2, run: () => remove().catch(toastError) },
  ];
}
