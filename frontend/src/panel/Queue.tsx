import { Clock, Pencil, X } from "lucide-react";
import { api } from "@/api";
import { IconButton } from "@/ui/Button";
import { askText } from "@/ui/dialogs";
import { toastError } from "@/ui/toasts";
import { useFollowed, useTranscript } from "./thread";

/** Messages sent during a run that the agent has not read yet. */
export function Queue() {
  const { threadId } = useFollowed();
  const queue = useTranscript((state) => state.queue);
  if (queue.length === 0) return null;
  const edit = (id: string, initial = "") =>
    askText({
      title: "Edit the queued message",
      label: "Message",
      action: "Save",
      long: true,
      initial,
      save: (text) => api.EditQueued(threadId, id, text),
    });
  return (
    <ul aria-label="Queued messages" className="mx-3.5 mb-1.5 flex max-h-32 shrink-0 flex-col gap-1 overflow-y-auto">
      {queue.map(({ id, block, offered }) => (
        <li key={id} className="flex h-7.5 shrink-0 items-center gap-1.5 rounded-md bg-text/6 pr-0.5 pl-2.5 text-sm">
          <Clock className="text-muted" />
          <span title={block.text} className="flex-1 truncate">
            {block.text}
          </span>
          <span className="shrink-0 pr-2 text-muted">{offered ? "Sent, not read yet" : "Next turn"}</span>
          {!offered && (
            <>
              <IconButton icon={Pencil} label="Edit queued message" onClick={() => edit(id, block.text)} />
              <IconButton
                icon={X}
                label="Remove queued message"
                onClick={() => api.EditQueued(threadId, id, "").catch(toastError)}
              />
            </>
          )}
        </li>
      ))}
    </ul>
  );
}
