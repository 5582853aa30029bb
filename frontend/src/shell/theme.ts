import { useLayoutEffect } from "react";
import { remember, usePreference } from "@/api/preferences";

/** Applies the chosen theme; with none chosen, the system's. */
export function useTheme() {
  const theme = usePreference("theme");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    const system = matchMedia("(prefers-color-scheme: dark)");
    // The next launch paints the window in this colour before the page has loaded.
    const note = () => remember("dark", theme === "dark" || (!theme && system.matches) ? "true" : "");
    note();
    system.addEventListener("change", note);
    return () => system.removeEventListener("change", note);
  }, [theme]);
}
