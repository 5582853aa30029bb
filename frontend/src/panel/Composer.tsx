import { useQuery } from "@tanstack/react-query";
import { ArrowUp, Paperclip, Square, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { api, type conductor, type turn } from "@/api";
import { usePreference } from "@/api/preferences";
import { useAction } from "@/api/queries";
import { readyEngineQuery, useEngine } from "@/api/threads";
import { useProject } from "@/project/current";
import { Badge } from "@/ui/Badge";
import { IconButton } from "@/ui/Button";
import { Textarea } from "@/ui/Field";
import { matches } from "@/ui/keys";
import { toastError } from "@/ui/toasts";
import { useAttaching } from "./attach";
import { emptyDraft, moveDraft, useDraft } from "./draft";
import { EnginePicker, ModePicker, OptionsPicker } from "./pickers";
import { useSuggestions } from "./Suggestions";
import { usePanel } from "./state";
import { useTranscript } from "./thread";

type Props = {
  draftId: string;
  /** Makes the thread if it is new. */
  threadId: () => Promise<string>;
  onSent: (threadId: string) => void;
};

/** An agent stays warm for longer than this, so there is no need to ask more often. */
const warmEvery = 30_000;

const nameOf = (focus: turn.Focus) => focus.key || focus.title || focus.kind;

export function Composer({ draftId, threadId, onSent }: Props) {
  const thread = useTranscript((state) => state.thread);
  const [draft, changeDraft] = useDraft(draftId);
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const [caret, setCaret] = useState(0);
  const sendKey = usePreference("sendKey") || "enter";

  const onScreen = usePanel((state) => state.focus);
  const [leftOut, setLeftOut] = useState<turn.Focus[]>([]);
  const isOwnTicket = ({ key }: turn.Focus) => !!key && key === thread?.ticketKey;
  const focus = onScreen.filter((one) => !leftOut.includes(one) && !isOwnTicket(one));

  const wantsKeyboard = usePanel((state) => state.wantsKeyboard);
  useEffect(() => {
    if (!wantsKeyboard) return;
    field.current?.focus();
    usePanel.setState({ wantsKeyboard: false });
  }, [wantsKeyboard]);

  const warmed = useRef({ draftId: "", at: 0 });
  function warm() {
    if (warmed.current.draftId === draftId && Date.now() - warmed.current.at < warmEvery) return;
    warmed.current = { draftId, at: Date.now() };
    // Sending reports whatever is wrong.
    threadId().then(api.Warm).catch(console.debug);
  }

  const attaching = useAttaching(threadId, (media) =>
    changeDraft(({ attachments }) => ({ attachments: [...attachments.filter(({ id }) => id !== media.id), media] })),
  );
  const canSend = !attaching.busy && (draft.text.trim() !== "" || draft.attachments.length > 0);

  // Sends wait for one another, so that quick messages keep their order.
  const sending = useRef<Promise<unknown>>(Promise.resolve());
  function send() {
    if (!canSend) return;
    const { text, attachments, mentions } = draft;
    const mentioned = mentions.filter((mention) => text.includes(mention.text)).map((mention) => mention.focus);
    const all = [...new Map([...focus, ...mentioned].map((one) => [nameOf(one), one])).values()];
    changeDraft(() => emptyDraft);
    warmed.current.at = 0;
    sending.current = Promise.all([threadId(), sending.current])
      .then(async ([id]) => {
        await api.Send({ threadId: id, text, attachments, focus: all });
        usePanel.setState(({ sent }) => ({ sent: sent + 1 }));
        moveDraft(draftId, id);
        onSent(id);
      })
      .catch((error) => {
        changeDraft((now) => ({ ...draft, text: [text, now.text].filter(Boolean).join("\n") }));
        toastError(error);
      });
  }

  const projectId = useProject().id;
  async function startWorkflow(workflow: string) {
    const id = await threadId();
    await api.StartWorkflow({ projectId, threadId: id, workflow });
    usePanel.setState(({ sent }) => ({ sent: sent + 1 }));
    moveDraft(draftId, id);
    onSent(id);
  }

  const suggestions = useSuggestions(draft.text, caret, thread?.engine ?? "", ({ start, end }, picked) => {
    // Inserting through the field keeps its caret and its undo history.
    field.current?.setSelectionRange(start, end);
    if (picked.focus.kind === "workflow") {
      document.execCommand("delete");
      startWorkflow(picked.focus.id ?? "").catch(toastError);
      return;
    }
    document.execCommand("insertText", false, `${picked.text} `);
    changeDraft(({ mentions }) => ({ mentions: [...mentions, picked] }));
  });

  function onKeyDown(event: KeyboardEvent) {
    if (suggestions.onKeyDown(event)) return;
    if (event.key === "Escape") field.current?.blur();
    if (!matches(event, sendKey) && !matches(event, "mod+enter")) return;
    event.preventDefault();
    send();
  }

  const placeholder = thread?.running
    ? "Steer the agent"
    : thread?.ticketKey
      ? "Ask for changes"
      : "Ask or plan. @ to mention, / for workflows";
  return (
    <div className="@container box relative mx-3.5 mb-2 shrink-0 has-[textarea:focus]:border-accent">
      {suggestions.list}
      <div className="flex flex-wrap gap-1 px-2.5 pt-2.5 empty:hidden">
        {focus.map((one) => (
          <Chip
            key={nameOf(one)}
            name={nameOf(one)}
            title={one.title}
            onRemove={() => setLeftOut(onScreen.filter((other) => other === one || leftOut.includes(other)))}
          />
        ))}
        {draft.attachments.map(({ id, name }) => (
          <Chip
            key={id}
            file
            name={name}
            onRemove={() =>
              changeDraft(({ attachments }) => ({ attachments: attachments.filter((one) => one.id !== id) }))
            }
          />
        ))}
      </div>
      <Textarea
        bare
        ref={field}
        rows={2}
        aria-label="Message"
        placeholder={placeholder}
        className="max-h-[35vh] px-3 pt-2.5"
        value={draft.text}
        {...suggestions.field}
        onKeyDown={onKeyDown}
        onSelect={(event) => setCaret(event.currentTarget.selectionStart)}
        onChange={({ target }) => {
          changeDraft(() => ({ text: target.value }));
          setCaret(target.selectionStart);
          warm();
        }}
        onPaste={attaching.onPaste}
      />
      <input
        ref={picker}
        hidden
        multiple
        type="file"
        onChange={({ target }) => {
          attaching.run([...(target.files ?? [])]);
          target.value = "";
        }}
      />
      <div className="flex items-center gap-px p-1.5 @max-sm:[&_.lucide-chevron-down]:hidden @max-xs:[&_[aria-haspopup]]:px-0.75">
        <Settings thread={thread} change={async (patch) => api.UpdateThread(await threadId(), patch)} />
        <span className="flex-1" />
        <IconButton
          icon={Paperclip}
          label="Attach a file"
          busy={attaching.busy}
          onClick={() => picker.current?.click()}
        />
        {thread?.running && <Stop threadId={thread.id} />}
        {(!thread?.running || canSend) && (
          <IconButton variant="primary" icon={ArrowUp} label="Send" disabled={!canSend} onClick={send} />
        )}
      </div>
    </div>
  );
}

function Settings({
  thread,
  change,
}: {
  thread?: conductor.Thread;
  change: (patch: conductor.ThreadPatch) => Promise<unknown>;
}) {
  const purpose = thread?.purpose ?? "backlog";
  const ready = useQuery({ ...readyEngineQuery(purpose), enabled: !thread }).data;
  const engine = useEngine(thread?.engine ?? ready)?.info.id;
  const readOnly = purpose === "backlog" || purpose === "review";
  return (
    <>
      <EnginePicker
        variant="ghost"
        purpose={purpose}
        current={engine}
        onPick={(engine) => change({ engine }).catch(toastError)}
      />
      <OptionsPicker
        variant="ghost"
        engine={engine}
        options={thread?.options ?? {}}
        onChange={(options) => change({ options })}
      />
      {thread && !readOnly && (
        <ModePicker
          variant="ghost"
          engine={engine}
          mode={thread.mode}
          onPick={(mode) => change({ mode }).catch(toastError)}
        />
      )}
    </>
  );
}

function Stop({ threadId }: { threadId: string }) {
  const stop = useAction(() => api.Stop(threadId));
  return (
    <IconButton
      variant="secondary"
      icon={Square}
      label="Stop"
      className="[&_.lucide-square]:size-2.5 [&_.lucide-square]:fill-current"
      busy={stop.busy}
      onClick={() => stop.run()}
    />
  );
}

function Chip({ name, title, file, onRemove }: { name: string; title?: string; file?: boolean; onRemove: () => void }) {
  return (
    <Badge tone={file ? "neutral" : "accent"} title={title} className="max-w-full pr-0.5">
      {file && <Paperclip className="size-3" />}
      <span className="truncate">{name}</span>
      <button type="button" aria-label={`Leave out ${name}`} className="rounded-sm p-0.5" onClick={onRemove}>
        <X className="size-3" />
      </button>
    </Badge>
  );
}
