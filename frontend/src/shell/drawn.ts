import { useEffect } from "react";

/** Marks when the first render reached the screen, and how many cards it had, for the benchmark and the inspector. */
export function useDrawnMark() {
  useEffect(() => {
    requestAnimationFrame(() => {
      const cards = document.querySelectorAll("[data-key]").length;
      requestAnimationFrame(() => performance.mark("drawn", { detail: cards }));
    });
  }, []);
}
