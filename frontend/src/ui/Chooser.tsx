import { Command } from "cmdk";
import { Check, Search } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Dialog } from "./Dialog";
import { Kbd } from "./Kbd";
import { isComposing } from "./keys";

export type Option = {
  id: string;
  title: string;
  /** Drawn before the title: an icon, a key. */
  lead?: ReactNode;
  detail?: string;
  shortcut?: string;
  checked?: boolean;
  choose: () => unknown;
};

type Props = {
  title: string;
  placeholder?: string;
  text: string;
  onText: (text: string) => void;
  groups: { title?: string; options: Option[] }[];
  /** The options are still those of an earlier text. */
  pending?: boolean;
  empty?: string;
  onClose: () => void;
};

/** A list to type into and pick from. The caller narrows the options to the text. */
export function Chooser({
  title,
  placeholder,
  text,
  onText,
  groups,
  pending,
  empty = "Nothing matches.",
  onClose,
}: Props) {
  const options = groups.flatMap((group) => group.options);
  const [marked, setMarked] = useState({ id: "", text });
  const current = options.find(({ id }) => id === marked.id && text === marked.text && !pending) ?? options[0];
  // Someone who types fast presses Enter before the answer arrives, and means its first option.
  const [entered, setEntered] = useState(false);
  useEffect(() => {
    if (!entered || pending) return;
    setEntered(false);
    options[0]?.choose();
  });

  return (
    <Dialog bare wide title={title} onClose={onClose}>
      <Command
        value={current?.id ?? ""}
        onValueChange={(id) => pending || setMarked({ id, text })}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || !pending || isComposing(event.nativeEvent)) return;
          event.preventDefault();
          setEntered(true);
        }}
        label={title}
        shouldFilter={false}
        vimBindings={false}
        loop
        className="flex min-h-0 flex-col"
      >
        <div className="flex items-center gap-2 border-b px-3.5">
          <Search className="text-muted" />
          <Command.Input
            value={text}
            onValueChange={onText}
            placeholder={placeholder ?? title}
            className="h-11 flex-1 outline-none"
          />
        </div>
        <Command.List className="max-h-100 scroll-py-1.5 overflow-y-auto p-1.5">
          <Command.Empty className="p-5 text-center text-muted">{empty}</Command.Empty>
          {groups
            .filter((group) => group.options.length > 0)
            .map((group) => (
              <Command.Group
                key={group.title ?? ""}
                heading={
                  group.title && <div className="px-2 pt-1.5 pb-1 font-medium text-muted text-xs">{group.title}</div>
                }
              >
                {group.options.map((option) => (
                  <Command.Item key={option.id} value={option.id} onSelect={option.choose} className="option h-8">
                    {option.lead}
                    <span className="truncate">{option.title}</span>
                    {option.detail && <span className="flex-1 truncate text-muted text-sm">{option.detail}</span>}
                    {option.shortcut && <Kbd shortcut={option.shortcut} />}
                    {option.checked && <Check aria-label="chosen" className="ml-auto text-accent" />}
                  </Command.Item>
                ))}
              </Command.Group>
            ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}

export function narrowed<T extends { title: string }>(options: T[], text: string): T[] {
  const words = text.toLowerCase().split(/\s+/);
  return options.filter((option) => words.every((word) => option.title.toLowerCase().includes(word)));
}
