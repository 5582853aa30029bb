import { FitAddon } from "@xterm/addon-fit";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal as XTerm } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { useEffect, useRef } from "react";
import { api, hasCode } from "@/api";
import { openLink } from "@/api/system";
import { toastError } from "@/ui/toasts";

/** Installers assume a dark terminal, so it is dark in both themes. */
const theme = { background: "#131315", foreground: "#ececee" };

const unlessClosed = (error: unknown) => hasCode(error, "not-found") || toastError(error);

export default function Terminal({ id, command }: { id: string; command: string }) {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    const leaving = new AbortController();
    const { fontFamily } = getComputedStyle(element);
    // xterm measures its cells once, so the font has to be there first.
    document.fonts
      .load(`12px ${fontFamily}`)
      .then(() => (leaving.signal.aborted ? undefined : show(id, command, element, fontFamily, leaving.signal)))
      .catch(unlessClosed);
    return () => leaving.abort();
  }, [id, command]);
  return (
    <section aria-label="Terminal" className="py-2.5 pl-3.5" style={{ background: theme.background }}>
      <div ref={frame} className="h-60 font-mono" />
    </section>
  );
}

async function show(id: string, command: string, element: HTMLElement, fontFamily: string, leaving: AbortSignal) {
  const activate = (_: MouseEvent, link: string) => void openLink(link);
  const screen = new XTerm({ theme, fontFamily, fontSize: 12, lineHeight: 1.25, linkHandler: { activate } });
  const fit = new FitAddon();
  screen.loadAddon(fit);
  screen.loadAddon(new WebLinksAddon(activate));
  screen.open(element);

  let sent: Promise<unknown> = Promise.resolve();
  const inOrder = (call: () => Promise<unknown>) => {
    sent = sent.then(call).catch(unlessClosed);
  };
  screen.onData((keys) => inOrder(() => api.WriteTerminal(id, keys)));
  screen.onResize(({ cols, rows }) => inOrder(() => api.ResizeTerminal(id, cols, rows)));
  let ended = false;
  screen.attachCustomKeyEventHandler(({ key, ctrlKey, shiftKey }) => {
    // These are left to the window: pasting a code, copying a selection, and a way out for the keyboard.
    const clipboard = ctrlKey && (key === "v" || (key === "c" && screen.hasSelection()));
    return !(clipboard || ended || (key === "Tab" && shiftKey));
  });
  const sizes = new ResizeObserver(() => fit.fit());
  sizes.observe(element);
  leaving.addEventListener("abort", () => {
    sizes.disconnect();
    screen.dispose();
  });

  fit.fit();
  screen.focus();
  screen.writeln(`$ ${command}`);
  for (let offset = 0; !ended; ) {
    const output = await api.ReadTerminal(id, offset);
    if (leaving.aborted) return;
    const bytes = Uint8Array.from(atob(output.data), (byte) => byte.charCodeAt(0));
    await new Promise<void>((drawn) => screen.write(bytes, drawn));
    offset = output.next;
    ended = !!output.ended;
  }
}
