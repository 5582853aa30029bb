import { useQuery } from "@tanstack/react-query";
import { Search, X } from "lucide-react";
import { api } from "@/api";
import { labelsQuery } from "@/api/backlog";
import { refresh, useAction } from "@/api/queries";
import { go } from "@/shell/navigation";
import { chooseTicket } from "@/ticket/choosers";
import { priorities, statuses } from "@/ticket/vocabulary";
import { Button } from "@/ui/Button";
import { askText } from "@/ui/dialogs";
import { Input } from "@/ui/Field";
import { type Choice, Menu, MenuButton, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import { resetFilter, type Scope, setFilter, setLayout } from "./scope";

const active = "border-accent/40 bg-accent-soft! text-accent";

export default function FilterBar({
  scope,
  focused,
  onClose,
}: {
  scope: Scope;
  focused: boolean;
  onClose: () => void;
}) {
  const { filter, board, view, layout } = scope;
  const labels = useQuery(labelsQuery(board.projectId)).data ?? [];
  const change = (part: Scope["filter"]) => setFilter(scope.id, { ...filter, ...part });

  async function save(id: number, name: string) {
    const saved = await api.SaveView({
      id,
      name,
      layout,
      projectId: board.projectId,
      filter: { ...filter, boardId: board.id },
    });
    await refresh([{ kind: "view", id: "" }]);
    resetFilter(scope.id);
    if (view) setLayout(scope.id, "");
    if (!id) go({ page: "board", viewId: saved.id });
  }
  const update = useAction(async () => view && save(view.id, view.name));
  const saveAs = () =>
    askText({ title: "Save as a view", label: "Name", action: "Save", save: (name) => save(0, name) });
  const pickParent = async () => {
    const parent = await chooseTicket("Show the tickets in", [], "Any parent");
    if (parent !== undefined) change({ parent });
  };
  const extras = [
    filter.ready && "Ready",
    filter.waiting && "Waiting",
    filter.kind === "epic" && "Epics",
    filter.parent && `In ${filter.parent}`,
  ].filter(Boolean);

  return (
    <search className="flex shrink-0 flex-wrap items-center gap-1.5 border-b px-3.5 py-2">
      <div className="relative max-w-44 flex-1 basis-32">
        <Search className="pointer-events-none absolute top-1.5 left-2 text-muted" />
        <Input
          id="filter-text"
          autoFocus={focused}
          aria-label="Filter by text"
          placeholder="Words or a key"
          className="h-6.5 pl-7! text-sm"
          value={filter.text ?? ""}
          onChange={(event) => change({ text: event.target.value })}
          onKeyDown={(event) => {
            if (event.key === "Escape" || event.key === "Enter") event.currentTarget.blur();
            if (event.key === "Escape") onClose();
          }}
        />
      </div>
      <Several
        title="Status"
        choices={statuses}
        chosen={filter.statuses}
        onChange={(statuses) => change({ statuses })}
      />
      <Several
        title="Priority"
        choices={priorities}
        chosen={filter.priorities}
        onChange={(priorities) => change({ priorities })}
      />
      <Several
        title="Labels"
        choices={[...new Set([...(filter.labels ?? []), ...labels])]
          .sort()
          .map((label) => ({ value: label, title: label }))}
        chosen={filter.labels}
        onChange={(labels) => change({ labels })}
      />
      <Menu
        trigger={<MenuButton className={extras.length ? active : undefined}>{extras.join(", ") || "More"}</MenuButton>}
      >
        <MenuItem
          checked={!!filter.ready}
          hint="To do, and waiting for nothing"
          onSelect={() => change({ ready: !filter.ready, waiting: false })}
        >
          Ready to start
        </MenuItem>
        <MenuItem checked={!!filter.waiting} onSelect={() => change({ waiting: !filter.waiting, ready: false })}>
          Waiting for a ticket
        </MenuItem>
        <MenuSeparator />
        <MenuItem checked={filter.kind === "epic"} onSelect={() => change({ kind: filter.kind ? "" : "epic" })}>
          Epics only
        </MenuItem>
        <MenuItem checked={!!filter.parent} onSelect={pickParent}>
          In one epic
        </MenuItem>
      </Menu>
      {scope.modified && (
        <div className="ml-auto flex gap-1.5">
          <Button
            variant="ghost"
            icon={X}
            onClick={() => {
              resetFilter(scope.id);
              if (view) setLayout(scope.id, "");
              onClose();
            }}
          >
            {view ? "Reset" : "Clear"}
          </Button>
          {view && (
            <Button busy={update.busy} onClick={() => update.run()}>
              Update view
            </Button>
          )}
          <Button onClick={saveAs}>Save as view</Button>
        </div>
      )}
    </search>
  );
}

type SeveralProps = {
  title: string;
  choices: Choice<string>[];
  chosen?: string[];
  onChange: (values: string[]) => void;
};

function Several({ title, choices, chosen = [], onChange }: SeveralProps) {
  const names = choices.filter(({ value }) => chosen.includes(value)).map((choice) => choice.title);
  return (
    <Menu
      trigger={
        <MenuButton className={names.length ? `${active} max-w-48` : undefined}>
          {names.length ? `${title}: ${names.join(", ")}` : title}
        </MenuButton>
      }
    >
      {choices.length === 0 && <MenuLabel>None are in use yet</MenuLabel>}
      {choices.map(({ value, title, icon }) => (
        <MenuItem
          key={value}
          icon={icon}
          checked={chosen.includes(value)}
          onSelect={(event) => {
            event.preventDefault();
            onChange(chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value]);
          }}
        >
          {title}
        </MenuItem>
      ))}
    </Menu>
  );
}
