import { type ReactNode, useState } from "react";
import { remember, usePreference } from "@/api/preferences";

const narrowest = 300;
const widest = 720;

/** The agent panel's column, with the edge that resizes it. */
export function PanelFrame({ children }: { children: ReactNode }) {
  const saved = Number(usePreference("panelWidth")) || 368;
  const [dragged, setDragged] = useState<number>();
  const width = dragged ?? saved;
  const limited = (wanted: number) => Math.round(Math.min(widest, Math.max(narrowest, wanted)));

  return (
    <aside
      aria-label="Agent"
      style={{ width }}
      className="relative flex max-w-[max(300px,100vw-700px)] shrink-0 flex-col"
    >
      {/* biome-ignore lint/a11y/useSemanticElements: a separator that takes focus has no element of its own */}
      <div
        role="separator"
        aria-label="Panel width"
        aria-orientation="vertical"
        aria-valuenow={width}
        aria-valuemin={narrowest}
        aria-valuemax={widest}
        tabIndex={0}
        className="absolute inset-y-4 -left-0.5 z-10 w-1.5 cursor-col-resize rounded-full hover:bg-line-strong"
        onPointerDown={(event) => {
          event.preventDefault();
          event.currentTarget.setPointerCapture(event.pointerId);
          setDragged(width);
        }}
        onPointerMove={(event) => dragged !== undefined && setDragged(limited(innerWidth - event.clientX))}
        onLostPointerCapture={() => {
          remember("panelWidth", String(width));
          setDragged(undefined);
        }}
        onKeyDown={(event) => {
          const step = { ArrowLeft: 24, ArrowRight: -24 }[event.key];
          if (!step) return;
          event.preventDefault();
          remember("panelWidth", String(limited(width + step)));
        }}
      />
      {children}
    </aside>
  );
}
