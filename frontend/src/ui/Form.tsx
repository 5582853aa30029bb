import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { sentence } from "./format";
import { isComposing, matches } from "./keys";
import { Notice } from "./States";

type Props = { save: () => Promise<unknown>; children: (busy: boolean) => ReactNode };

/** Submits once at a time, also on mod+Enter, and shows a failure above fields that keep what was typed. */
export function Form({ save, children }: Props) {
  const saving = useMutation({ mutationFn: save });
  return (
    <form
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!saving.isPending) saving.mutate();
      }}
      onKeyDown={(event) => {
        if (!matches(event, "mod+enter") || isComposing(event.nativeEvent)) return;
        event.preventDefault();
        event.currentTarget.querySelector<HTMLButtonElement>("[type=submit]")?.click();
      }}
    >
      {saving.error && <Notice tone="bad">{sentence(saving.error.message)}</Notice>}
      {children(saving.isPending)}
    </form>
  );
}
