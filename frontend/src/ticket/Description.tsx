import { Pencil } from "lucide-react";
import type { backlog } from "@/api";
import { parsed, remember, usePreference } from "@/api/preferences";
import { useCommands } from "@/shell/commands";
import { Button } from "@/ui/Button";
import { confirm } from "@/ui/dialogs";
import { Textarea } from "@/ui/Field";
import { Fold } from "@/ui/Fold";
import { Form } from "@/ui/Form";
import { Markdown } from "@/ui/Markdown";
import { Section } from "@/ui/Page";
import { Notice } from "@/ui/States";
import { saveTickets } from "./edits";

/** `from` is the description when editing began. */
type Draft = { from: string; text: string };

export function Description({ ticket }: { ticket: backlog.Ticket }) {
  const draftKey = `description:${ticket.key}`;
  const draft = parsed<Draft | undefined>(usePreference(draftKey), undefined);
  const setDraft = (next?: Draft) => remember(draftKey, next ? JSON.stringify(next) : "");
  const edit = () => setDraft(draft ?? { from: ticket.body, text: ticket.body });
  useCommands("Description", [{ title: "Edit description", icon: Pencil, shortcut: "e", run: edit }]);

  if (!draft) {
    return (
      <Section
        title="Description"
        actions={
          <Button variant="ghost" icon={Pencil} aria-label="Edit description" onClick={edit}>
            Edit
          </Button>
        }
      >
        {ticket.body ? (
          <Markdown text={ticket.body} />
        ) : (
          <button type="button" className="cursor-text text-left text-muted" onClick={edit}>
            Say what should change, and why. An agent reads this first.
          </button>
        )}
      </Section>
    );
  }

  const overtaken = draft.from !== ticket.body && draft.text !== ticket.body;
  const save = async () => {
    await saveTickets(ticket.projectId, [ticket.key], { body: draft.text, baseVersion: ticket.version });
    setDraft();
  };
  const cancel = async () => {
    const unchanged = draft.text === draft.from;
    if (unchanged || (await confirm({ title: "Discard your changes?", action: "Discard", danger: true }))) setDraft();
  };
  return (
    <Section title="Description">
      <Form save={save}>
        {(busy) => (
          <>
            <Textarea
              autoFocus
              rows={6}
              aria-label="Description"
              value={draft.text}
              onChange={(event) => setDraft({ ...draft, text: event.target.value })}
              onKeyDown={(event) => event.key === "Escape" && cancel()}
            />
            {overtaken && (
              <Notice tone="warn">
                Someone changed the description while you were editing.
                <Fold summary="Their version">
                  <div className="text-text">{ticket.body}</div>
                </Fold>
              </Notice>
            )}
            <div className="flex justify-end gap-2">
              <Button onClick={cancel}>Cancel</Button>
              <Button type="submit" variant="primary" busy={busy}>
                {overtaken ? "Replace theirs" : "Save"}
              </Button>
            </div>
          </>
        )}
      </Form>
    </Section>
  );
}
