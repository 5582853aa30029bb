import { shortcutLabel } from "./keys";

/** Unless `spoken`, it is left out of the name of the control that it sits in. */
export function Kbd({ shortcut, spoken }: { shortcut: string; spoken?: boolean }) {
  return (
    <kbd aria-hidden={!spoken} className="ml-auto whitespace-nowrap pl-3 font-normal font-sans text-muted text-sm">
      {shortcutLabel(shortcut)}
    </kbd>
  );
}
