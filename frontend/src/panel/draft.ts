import type { turn } from "@/api";
import { parsed, recall, remember, usePreference } from "@/api/preferences";

/** An unsent message. `mentions` are what was picked with @ or /. */
export type Draft = { text: string; attachments: turn.Media[]; mentions: Mention[] };

/** It goes with the message for as long as its text is still in it. */
export type Mention = { text: string; focus: turn.Focus };

export const emptyDraft: Draft = { text: "", attachments: [], mentions: [] };

/** Each thread's draft is kept, also across launches. */
export function useDraft(id: string) {
  const key = `draft:${id}`;
  const draft = parsed(usePreference(key), emptyDraft);
  function change(edit: (now: Draft) => Partial<Draft>) {
    const now = parsed(recall(key), emptyDraft);
    const next = { ...now, ...edit(now) };
    remember(key, next.text || next.attachments.length > 0 ? JSON.stringify(next) : "");
  }
  return [draft, change] as const;
}

/** What was typed while a new thread's first message was on its way belongs to that thread. */
export function moveDraft(from: string, to: string) {
  const draft = recall(`draft:${from}`);
  remember(`draft:${from}`, "");
  remember(`draft:${to}`, draft);
}

/** The @word, or the /word that begins the message, which ends at the caret. */
export function tokenAt(text: string, caret: number) {
  const found = /(?:^(\/)|(?<!\S)(@))(\S*)$/.exec(text.slice(0, caret));
  return found ? { trigger: found[1] ?? "@", query: found[3] ?? "", start: found.index, end: caret } : undefined;
}
