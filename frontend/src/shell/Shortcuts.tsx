import { Dialog } from "@/ui/Dialog";
import { Kbd } from "@/ui/Kbd";
import type { CommandGroup } from "./commands";

export default function Shortcuts({ groups, close }: { groups: CommandGroup[]; close: () => void }) {
  return (
    <Dialog wide title="Keyboard shortcuts" description="Those that work on this page now." onClose={close}>
      <div className="columns-2 gap-8">
        {groups.map(({ title, commands }) => {
          const lines = commands.flatMap(({ title, shortcut }) =>
            shortcut ? (
              <li key={title} className="flex items-center py-0.5">
                <span className="truncate">{title}</span>
                <Kbd shortcut={shortcut} spoken />
              </li>
            ) : (
              []
            ),
          );
          return (
            lines.length > 0 && (
              <section key={title} className="mb-4 break-inside-avoid">
                <h3 className="mb-1 font-medium text-muted text-xs">{title}</h3>
                <ul>{lines}</ul>
              </section>
            )
          );
        })}
      </div>
    </Dialog>
  );
}
