import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus, Tag } from "lucide-react";
import { useState } from "react";
import type { backlog } from "@/api";
import { labelsQuery, searchQuery } from "@/api/backlog";
import { useProject } from "@/project/current";
import { Chooser, narrowed, type Option } from "@/ui/Chooser";
import { showDialog } from "@/ui/dialogs";
import type { Choice } from "@/ui/Menu";
import { StatusIcon, TicketKey } from "./vocabulary";

export function chooseOne<T extends string>(title: string, choices: Choice<T>[]) {
  return showDialog<T>((close) => <OneOf title={title} choices={choices} close={close} />);
}

function OneOf<T extends string>(props: { title: string; choices: Choice<T>[]; close: (value?: T) => void }) {
  const [text, setText] = useState("");
  const options = narrowed(props.choices, text).map(({ value, title, icon: Icon }) => ({
    id: value,
    title,
    lead: Icon && <Icon className="text-muted" />,
    choose: () => props.close(value),
  }));
  return (
    <Chooser title={props.title} text={text} onText={setText} groups={[{ options }]} onClose={() => props.close()} />
  );
}

export const ticketOption = (ticket: backlog.Summary, choose: () => unknown): Option => ({
  id: ticket.key,
  title: ticket.title,
  lead: (
    <>
      <StatusIcon status={ticket.status} />
      <TicketKey ticket={ticket} />
    </>
  ),
  choose,
});

/** With no text, the newest tickets. */
export function useTicketSearch(text: string) {
  return useQuery({ ...searchQuery(useProject().id, text.trim()), placeholderData: keepPreviousData });
}

/** Resolves to a key, or to "" when `none` is offered and chosen. */
export function chooseTicket(title: string, except: string[], none?: string) {
  return showDialog<string>((close) => <Tickets {...{ title, except, none, close }} />);
}

type TicketsProps = { title: string; except: string[]; none?: string; close: (key?: string) => void };

function Tickets({ title, except, none, close }: TicketsProps) {
  const [text, setText] = useState("");
  const found = useTicketSearch(text);
  const options = (found.data ?? [])
    .filter((ticket) => !except.includes(ticket.key))
    .map((ticket) => ticketOption(ticket, () => close(ticket.key)));
  if (none && !text) options.unshift({ id: "none", title: none, choose: () => close("") });
  return (
    <Chooser
      {...{ title, text }}
      onText={setText}
      groups={[{ options }]}
      pending={found.isPlaceholderData}
      empty={found.error?.message}
      onClose={() => close()}
    />
  );
}

type LabelsProps = { title: string; initial: string[]; set: (label: string, on: boolean) => unknown };

/** Stays open, so that several labels can be set. */
export function chooseLabels(props: LabelsProps) {
  return showDialog((close) => <Labels {...props} close={close} />);
}

function Labels({ title, initial, set, close }: LabelsProps & { close: () => void }) {
  const [text, setText] = useState("");
  const [chosen, setChosen] = useState(initial);
  const known = [...new Set([...initial, ...(useQuery(labelsQuery(useProject().id)).data ?? []), ...chosen])];
  const toggle = (label: string) => {
    const on = !chosen.includes(label);
    setChosen(on ? [...chosen, label] : chosen.filter((other) => other !== label));
    setText("");
    set(label, on);
  };
  const typed = text.trim();
  const options: Option[] = narrowed(
    known.map((label) => ({
      id: `label ${label}`,
      title: label,
      lead: <Tag className="text-muted" />,
      checked: chosen.includes(label),
      choose: () => toggle(label),
    })),
    typed,
  ).slice(0, 100);
  if (typed && !known.includes(typed)) {
    options.push({
      id: "new",
      title: `Add “${typed}”`,
      lead: <Plus className="text-muted" />,
      choose: () => toggle(typed),
    });
  }
  return (
    <Chooser
      {...{ title, text }}
      onText={setText}
      groups={[{ options }]}
      empty="Type a name to make the first label."
      onClose={() => close()}
    />
  );
}
