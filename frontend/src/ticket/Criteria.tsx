import { useMutation } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { api, type backlog } from "@/api";
import { IconButton } from "@/ui/Button";
import { Editable } from "@/ui/Editable";
import { Input } from "@/ui/Field";
import { Section } from "@/ui/Page";
import { toastError } from "@/ui/toasts";
import { saveTickets } from "./edits";

type Change = (criteria: backlog.Criterion[]) => backlog.Criterion[];

export function Criteria({ ticket }: { ticket: backlog.Ticket }) {
  const [added, setAdded] = useState("");
  // Each change waits its turn and applies to the latest list, so neither quick clicks nor an agent's edit are lost.
  const { mutateAsync: change } = useMutation({
    scope: { id: ticket.key },
    mutationFn: async (apply: Change) => {
      const { criteria, version } = (await api.Ticket(ticket.key)).ticket;
      await saveTickets(ticket.projectId, [ticket.key], { criteria: apply(criteria), baseVersion: version });
    },
  });
  const swap = (index: number, replace: (old: backlog.Criterion) => backlog.Criterion[]) =>
    change((all) => {
      const text = ticket.criteria[index]?.text;
      const at = all[index]?.text === text ? index : all.findIndex((criterion) => criterion.text === text);
      if (at < 0) throw new Error("Someone has just changed that criterion. Check the list, then try again.");
      return all.flatMap((criterion, place) => (place === at ? replace(criterion) : criterion));
    });

  function add() {
    const text = added.trim();
    if (!text) return;
    setAdded("");
    change((all) => [...all, { text, done: false }]).catch((error) => {
      setAdded(text);
      toastError(error);
    });
  }

  return (
    <Section title="Acceptance criteria">
      <ul>
        {ticket.criteria.map(({ text, done }, index) => (
          <li key={`${index} ${text}`} className="group flex items-start gap-1">
            <input
              type="checkbox"
              aria-label={text}
              className="mt-1.5 size-3.5 shrink-0"
              checked={done}
              onChange={() => swap(index, (old) => [{ ...old, done: !done }]).catch(toastError)}
            />
            <Editable
              aria-label={`Criterion ${index + 1}`}
              className="py-[3px]"
              value={text}
              save={(text) => swap(index, (old) => [{ ...old, text }])}
            />
            <IconButton
              icon={X}
              label={`Remove criterion ${index + 1}`}
              className="opacity-0 focus-visible:opacity-100 group-hover:opacity-100"
              onClick={() => swap(index, () => []).catch(toastError)}
            />
          </li>
        ))}
        <li className="flex items-center gap-1">
          <Plus className="text-muted" />
          <Input
            bare
            aria-label="Add a criterion"
            placeholder="Add something that must be true when this is done"
            className="rounded-sm px-1.5 py-[3px] focus:ring-1 focus:ring-accent"
            value={added}
            onChange={(event) => setAdded(event.target.value)}
            onBlur={add}
            onKeyDown={(event) => event.key === "Enter" && add()}
          />
        </li>
      </ul>
    </Section>
  );
}
