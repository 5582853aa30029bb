import { shortcutLabel } from "./keys";

export function Kbd({ shortcut }: { shortcut: string }) {
  return (
    <kbd aria-hidden className="ml-auto whitespace-nowrap pl-3 font-normal font-sans text-muted text-sm">
      {shortcutLabel(shortcut)}
    </kbd>
  );
}
