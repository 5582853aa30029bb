import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";
import { Boundary } from "./States";

export type Tab<T> = { id: T; title: string; count?: number; content: ReactNode };

type Props<T> = { value: T; tabs: Tab<T>[]; onChange: (id: T) => void };

export function Tabs<T extends string>({ value, tabs, onChange }: Props<T>) {
  return (
    <Radix.Root value={value} onValueChange={(id) => onChange(id as T)} className="flex min-h-0 flex-1 flex-col">
      <Radix.List className="flex shrink-0 gap-5 border-b px-5">
        {tabs.map(({ id, title, count }) => (
          <Radix.Trigger
            key={id}
            value={id}
            className="-mb-px h-9 border-transparent border-b-2 font-medium text-muted hover:text-text aria-selected:border-accent aria-selected:text-text"
          >
            {title} {count ? <span className="font-normal text-muted">{count}</span> : null}
          </Radix.Trigger>
        ))}
      </Radix.List>
      {tabs.map(({ id, content }) => (
        <Radix.Content key={id} value={id} tabIndex={-1} className="min-h-0 flex-1 overflow-y-auto outline-none">
          <Boundary>{content}</Boundary>
        </Radix.Content>
      ))}
    </Radix.Root>
  );
}
