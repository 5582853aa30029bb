import { MenuItem } from "@/ui/Menu";
import type { Command } from "./commands";

/** Commands as the items of a menu. */
export function CommandItems({ commands }: { commands: (Command | false | undefined)[] }) {
  return commands.map(
    (command) =>
      command && (
        <MenuItem key={command.title} icon={command.icon} shortcut={command.shortcut} onSelect={() => command.run()}>
          {command.title}
        </MenuItem>
      ),
  );
}
