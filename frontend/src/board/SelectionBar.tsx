import { Ellipsis, X } from "lucide-react";
import { CommandItems } from "@/shell/CommandItems";
import type { ticketCommands } from "@/ticket/commands";
import { Button, IconButton } from "@/ui/Button";
import { grouped } from "@/ui/format";
import { Menu } from "@/ui/Menu";
import { select, useSelection } from "./selection";

export function SelectionBar({ commands }: { commands: ReturnType<typeof ticketCommands> }) {
  const count = useSelection((state) => state.selected.size);
  if (count === 0) return null;
  const { status, priority, labels, ...others } = commands;
  return (
    <div
      role="toolbar"
      aria-label="Selection"
      className="popup absolute inset-x-0 bottom-5 z-20! mx-auto flex w-fit items-center gap-1.5 py-1.5 pr-1.5 pl-3"
    >
      <span className="mr-1 font-medium">{grouped(count)} selected</span>
      <Button icon={status.icon} onClick={status.run}>
        Status
      </Button>
      <Button icon={priority.icon} onClick={priority.run}>
        Priority
      </Button>
      <Button icon={labels.icon} onClick={labels.run}>
        Labels
      </Button>
      <Menu align="end" trigger={<IconButton variant="secondary" icon={Ellipsis} label="More for the selection" />}>
        <CommandItems commands={Object.values(others)} />
      </Menu>
      <IconButton icon={X} label="Clear the selection" onClick={() => select([])} />
    </div>
  );
}
