import { type ComponentProps, useRef, useState } from "react";
import { Textarea } from "./Field";
import { toastError } from "./toasts";

type Props = Omit<ComponentProps<typeof Textarea>, "value"> & {
  value: string;
  save: (text: string) => Promise<unknown>;
};

/** One line that is edited where it is shown. Enter or leaving it saves, Escape does not, and a failure keeps the text. */
export function Editable({ value, save, className, ...rest }: Props) {
  const [draft, setDraft] = useState<string>();
  const abandoned = useRef(false);

  async function finish() {
    const text = draft?.trim();
    try {
      if (!abandoned.current && text && text !== value) await save(text);
      setDraft((now) => (now === draft ? undefined : now));
    } catch (error) {
      toastError(error);
    }
    abandoned.current = false;
  }

  return (
    <Textarea
      bare
      value={draft ?? value}
      className={`rounded-sm px-1.5 hover:bg-text/4 focus:bg-text/4 focus:ring-1 focus:ring-accent ${className ?? ""}`}
      onChange={(event) => setDraft(event.target.value.replaceAll("\n", " "))}
      onBlur={finish}
      onKeyDown={(event) => {
        if (event.key !== "Enter" && event.key !== "Escape") return;
        event.preventDefault();
        abandoned.current = event.key === "Escape";
        event.currentTarget.blur();
      }}
      {...rest}
    />
  );
}
