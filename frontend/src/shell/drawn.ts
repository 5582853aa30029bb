import { useEffect } from "react";

/** Marks when the first render reached the screen, and how many cards it had, for the benchmark and the inspector. */
export function useDrawnMark() {
  useEffect(() => {
    const cards = document.querySelectorAll("[data-key]").length;
    requestAnimationFrame(() => requestAnimationFrame(() => performance.mark("drawn", { detail: cards })));
  }, []);
}
