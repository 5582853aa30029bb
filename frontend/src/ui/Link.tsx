import type { MouseEvent, ReactNode } from "react";
import { openLink } from "@/api/system";

/** Opens in the system browser. Anything but a web or mail address is drawn as plain text. */
export function Link({ href, children }: { href: string; children: ReactNode }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  const open = (event: MouseEvent) => {
    event.preventDefault();
    if (event.button <= 1) void openLink(href);
  };
  return (
    <a
      href={href}
      title={href}
      draggable={false}
      onClick={open}
      onAuxClick={open}
      // The web view's own menu would offer to open it in place of the app.
      onContextMenu={(event) => event.preventDefault()}
      className="text-accent hover:underline"
    >
      {children}
    </a>
  );
}
