import type { Tone } from "@/ui/Badge";

/** What to call an engine that lacks something. */
export const needs: Record<string, { label: string; tone: Tone }> = {
  install: { label: "Not installed", tone: "neutral" },
  repair: { label: "Needs repair", tone: "bad" },
  "sign-in": { label: "Not signed in", tone: "warn" },
  model: { label: "No model yet", tone: "neutral" },
  service: { label: "Unreachable", tone: "bad" },
};

/** Where a program came from. */
export const sources: Record<string, string> = {
  chosen: "the path you chose",
  path: "found on PATH",
  "login-shell": "found through your login shell",
  "known-place": "found in a usual place",
};
