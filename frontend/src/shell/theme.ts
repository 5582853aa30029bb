import { useQuery } from "@tanstack/react-query";
import { useLayoutEffect } from "react";
import { api } from "@/api";
import { remember, usePreference } from "@/api/preferences";
import { live } from "@/api/queries";

export const desktopDarkQuery = () => live(["desktop dark"], ["colour-scheme"], api.DesktopIsDark);

/** Applies the chosen theme; with none chosen, the system's. */
export function useTheme() {
  const desktopIsDark = useQuery(desktopDarkQuery()).data;
  const theme = usePreference("theme") || (desktopIsDark ? "dark" : "");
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
