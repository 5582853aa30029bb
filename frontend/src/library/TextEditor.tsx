import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { create } from "zustand";
import { hasCode, type library } from "@/api";
import { refresh } from "@/api/queries";
import { useCommands } from "@/shell/commands";
import { Button } from "@/ui/Button";
import { Textarea } from "@/ui/Field";
import { sentence } from "@/ui/format";
import { Notice } from "@/ui/States";

/** `base` is the digest of the version that the text was typed over. */
type Draft = { text: string; base: string };

/** Kept outside the editor, so that looking at another page loses nothing. */
const useDrafts = create<Record<string, Draft | undefined>>(() => ({}));

export const useHasDraft = (name: string) => useDrafts((drafts) => drafts[name] !== undefined);

type Props = {
  /** Tells this file's draft from any other. */
  name: string;
  label: string;
  file: Pick<library.Text, "text" | "digest">;
  placeholder?: string;
  save: (text: string, replaces: string) => Promise<unknown>;
  /** Called after saving or cancelling, for an editor that then closes. */
  onDone?: () => void;
  /** Shown beside the buttons. */
  children?: ReactNode;
};

/** Follows the file on disk until the person types. After that, a change on disk is theirs to settle. */
export function TextEditor({ name, label, file, placeholder, save, onDone, children }: Props) {
  const draft = useDrafts((drafts) => drafts[name]);
  const setDraft = (next?: Draft) => useDrafts.setState({ [name]: next });
  const saving = useMutation({
    mutationFn: async (sent: Draft) => {
      const reread = () =>
        refresh([
          { kind: "library", id: "" },
          { kind: "files", id: "" },
        ]);
      await save(sent.text, sent.base).finally(reread);
      setDraft();
      onDone?.();
    },
  });
  const text = draft?.text ?? file.text;
  const overtaken = draft !== undefined && draft.base !== file.digest && !saving.isPending;
  const canSave = !overtaken && !saving.isPending && (draft !== undefined || onDone !== undefined);
  const submit = () => canSave && saving.mutate(draft ?? { text, base: file.digest });
  useCommands("Editor", [{ title: "Save", shortcut: "mod+s", run: submit }]);

  return (
    <div className="flex flex-col gap-2">
      {overtaken && (
        <Notice
          tone="warn"
          actions={
            <>
              <Button onClick={() => setDraft()}>Use the one on disk</Button>
              <Button onClick={() => saving.mutate({ text, base: file.digest })}>Replace it with mine</Button>
            </>
          }
        >
          This file changed on disk while you were editing it.
        </Notice>
      )}
      {saving.error && !hasCode(saving.error, "stale") && <Notice tone="bad">{sentence(saving.error.message)}</Notice>}
      <Textarea
        aria-label={label}
        className="max-h-[58vh] min-h-56 font-mono text-sm leading-relaxed"
        spellCheck={false}
        readOnly={saving.isPending}
        placeholder={placeholder}
        value={text}
        onChange={({ target }) =>
          setDraft(target.value === file.text ? undefined : { text: target.value, base: draft?.base ?? file.digest })
        }
      />
      <div className="flex items-center gap-2">
        <div className="wrap-anywhere min-w-0 flex-1 text-muted text-sm">{children}</div>
        {(draft || onDone) && (
          <Button
            onClick={() => {
              setDraft();
              saving.reset();
              onDone?.();
            }}
          >
            {draft ? "Discard changes" : "Cancel"}
          </Button>
        )}
        <Button variant="primary" busy={saving.isPending} disabled={!canSave} onClick={submit}>
          {saving.isSuccess && !draft ? "Saved" : "Save"}
        </Button>
      </div>
    </div>
  );
}
