export const isMac = navigator.platform.startsWith("Mac");

type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** WebKit ends a composition before it sends the confirming Enter, which then carries only the key code 229. */
export function isComposing(event: Pick<KeyboardEvent, "isComposing" | "keyCode">): boolean {
  return event.isComposing || event.keyCode === 229;
}

export function isTyping(target: EventTarget | null): boolean {
  return target instanceof HTMLElement && target.matches("textarea, input:not([type=checkbox], [type=radio])");
}

const punctuation: Record<string, string> = { Comma: ",", Period: ".", BracketLeft: "[", BracketRight: "]" };

/**
 * A Latin layout's keys mean what is printed on them, wherever they sit. Other scripts have no such letters,
 * and the number row of AZERTY has no unshifted digits, so there the key's place decides.
 */
function keyName({ key, code }: KeyPress): string {
  if (code.startsWith("Digit") && !/^[/?[\]]$/.test(key)) return code.slice(5);
  if (key.length > 1 || key <= "~") return key === " " ? "space" : key.toLowerCase();
  return code.startsWith("Key") ? code.slice(3).toLowerCase() : (punctuation[code] ?? key);
}

/** A shortcut is written like "mod+shift+z", where mod is Command on macOS and Control elsewhere. */
export function matches(event: KeyPress, shortcut: string): boolean {
  const parts = shortcut.split("+");
  const key = parts.at(-1) ?? "";
  // Whether punctuation needs Shift depends on the layout.
  const shiftMatters = /^[a-z0-9]/.test(key);
  return (
    keyName(event) === key &&
    (isMac ? event.metaKey : event.ctrlKey) === parts.includes("mod") &&
    !(isMac ? event.ctrlKey : event.metaKey) &&
    event.altKey === parts.includes("alt") &&
    (!shiftMatters || event.shiftKey === parts.includes("shift"))
  );
}

const names: Record<string, string> = {
  ...(isMac ? { mod: "⌘", alt: "⌥", shift: "⇧" } : { mod: "Ctrl" }),
  arrowleft: "←",
  arrowright: "→",
  arrowup: "↑",
  arrowdown: "↓",
  escape: "Esc",
};

export function shortcutLabel(shortcut: string): string {
  return shortcut
    .split("+")
    .map((part) => names[part] ?? part.charAt(0).toUpperCase() + part.slice(1))
    .join(" ");
}
