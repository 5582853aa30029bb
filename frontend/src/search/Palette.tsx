import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { threadsQuery } from "@/api/threads";
import { openThread } from "@/panel/state";
import { threadOption } from "@/panel/threadOption";
import { useProject } from "@/project/current";
import type { CommandGroup } from "@/shell/commands";
import { openTicket } from "@/shell/navigation";
import { ticketOption, useTicketSearch } from "@/ticket/choosers";
import { Chooser, narrowed } from "@/ui/Chooser";

/** Commands, tickets and threads, narrowed as the person types. */
export default function Palette({ groups, close }: { groups: CommandGroup[]; close: () => void }) {
  const projectId = useProject().id;
  const [text, setText] = useState("");
  const search = text.trim();
  const tickets = useTicketSearch(search);
  const threads = useQuery({
    ...threadsQuery({ projectId, search, limit: 5 }),
    enabled: !!search,
    placeholderData: keepPreviousData,
  });
  const closing = (run: () => unknown) => () => {
    close();
    run();
  };

  const commands = groups.map(({ title, commands }) => ({
    title,
    options: narrowed(
      commands.filter(({ unlisted }) => !unlisted),
      search,
    ).map(({ icon: Icon = ChevronRight, run, ...command }) => ({
      id: `${title} ${command.title}`,
      title: command.title,
      shortcut: command.shortcut,
      lead: <Icon className="text-muted" />,
      choose: closing(run),
    })),
  }));
  const found = [
    {
      title: "Tickets",
      options: (tickets.data ?? []).map((ticket) =>
        ticketOption(
          ticket,
          closing(() => openTicket(ticket.key)),
        ),
      ),
    },
    {
      title: "Threads",
      options: (threads.data ?? []).map((thread) =>
        threadOption(
          thread,
          closing(() => openThread(thread)),
        ),
      ),
    },
  ];
  return (
    <Chooser
      title="Search and commands"
      placeholder="Search tickets and threads, or type a command"
      text={text}
      onText={setText}
      groups={search ? [...commands, ...found] : commands}
      pending={!!search && tickets.isPlaceholderData}
      empty={tickets.error?.message}
      onClose={close}
    />
  );
}
