import type { LucideIcon } from "lucide-react";
import { type RefObject, useEffect, useLayoutEffect, useRef } from "react";
import { isDialogOpen } from "@/ui/dialogs";
import { isComposing, isTyping, matches } from "@/ui/keys";

/** Something that the palette lists and a shortcut may run. */
export type Command = {
  title: string;
  icon?: LucideIcon;
  shortcut?: string;
  /** A second shortcut, which is not shown. */
  also?: string;
  /** Reached by its shortcut alone. */
  unlisted?: boolean;
  run: () => unknown;
};

export type CommandGroup = { title: string; commands: Command[] };

type Offer = { title: string; commands: (Command | false | undefined)[]; level: "page" | "app" };

const offers = new Set<RefObject<Offer>>();

/** Offers commands for as long as the component is on screen. A page's come first, and win a shared shortcut. */
export function useCommands(title: string, commands: Offer["commands"], level: Offer["level"] = "page") {
  const offer = useRef({ title, commands, level });
  useLayoutEffect(() => {
    offer.current = { title, commands, level };
  });
  useEffect(() => {
    offers.add(offer);
    return () => void offers.delete(offer);
  }, []);
}

export function commandGroups(): CommandGroup[] {
  return [...offers]
    .map(({ current }) => current)
    .sort((a, b) => Number(a.level === "app") - Number(b.level === "app"))
    .map(({ title, commands }) => ({ title, commands: commands.filter((command) => !!command) }));
}

/** In a text field, plain keys and the field's own shortcuts are left to it. */
const worksWhileTyping = (shortcut: string) =>
  shortcut.startsWith("mod+") && !/\+([acvxyz]|backspace|delete|arrow\w+)$/.test(shortcut);

export function runShortcut(event: KeyboardEvent) {
  const target = event.target instanceof Element ? event.target : undefined;
  if (event.defaultPrevented || isComposing(event) || isDialogOpen()) return;
  if (target?.closest("[role=menu], [role=dialog]")) return;
  if ((event.key === "Enter" || event.key === " ") && target?.closest("button, a, input")) return;
  const typing = isTyping(event.target);
  // Keys pressed while reading the panel scroll and select there; they are not meant for the page beside it.
  const groups = target?.closest("aside") && !event.ctrlKey && !event.metaKey ? [] : commandGroups();
  const fits = (shortcut?: string) => shortcut && matches(event, shortcut) && (!typing || worksWhileTyping(shortcut));
  const command = groups.flatMap((group) => group.commands).find(({ shortcut, also }) => fits(shortcut) || fits(also));
  if (!command) return;
  event.preventDefault();
  command.run();
}
