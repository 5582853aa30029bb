import { useInfiniteQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { api } from "@/api";
import { ticketsQuery } from "@/api/backlog";
import { useProject } from "@/project/current";
import { editTickets } from "@/ticket/edits";
import { TicketLine } from "@/ticket/TicketLine";
import { Button } from "@/ui/Button";
import { confirm } from "@/ui/dialogs";
import { More } from "@/ui/More";
import { Page, Rows } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { toastError } from "@/ui/toasts";

export default function TrashPage() {
  const project = useProject();
  const trash = useInfiniteQuery(ticketsQuery(project.id, { trashed: true }));

  async function purge(key: string) {
    const description = "Its description, comments and history go with it. This cannot be undone.";
    if (await confirm({ title: `Delete ${key} for good?`, description, action: "Delete", danger: true })) {
      await api.PurgeTicket(project.id, key).catch(toastError);
    }
  }

  return (
    <Page title="Trash">
      <Loaded query={trash}>
        {(tickets) =>
          tickets.length === 0 ? (
            <Empty icon={Trash2} title="The trash is empty">
              Deleted tickets wait here until you restore them or delete them for good.
            </Empty>
          ) : (
            <div className="overflow-y-auto p-3.5">
              <Rows>
                {tickets.map((ticket) => (
                  <TicketLine key={ticket.key} ticket={ticket}>
                    <Button variant="ghost" onClick={() => editTickets(project.id, [ticket.key], { trashed: false })}>
                      Restore
                    </Button>
                    <Button variant="ghost" onClick={() => purge(ticket.key)}>
                      Delete for good
                    </Button>
                  </TicketLine>
                ))}
              </Rows>
              <More query={trash} />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
