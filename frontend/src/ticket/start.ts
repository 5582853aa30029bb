import { api, type backlog, type delivery, hasCode } from "@/api";
import { showTicketThread } from "@/panel/state";
import { askForTrust } from "@/project/trust";
import { confirm } from "@/ui/dialogs";
import { sentence } from "@/ui/format";

export type StartOptions = Omit<delivery.StartRequest, "projectId" | "key">;

/** Puts to the person whatever Start needs them to agree to. Resolves to false when they do not. */
export async function start(ticket: backlog.Summary, options: StartOptions = {}): Promise<boolean> {
  try {
    showTicketThread((await api.Start({ projectId: ticket.projectId, key: ticket.key, ...options })).threadId);
    return true;
  } catch (error) {
    if (hasCode(error, "confirm")) {
      const question = {
        title: `Start ${ticket.key} anyway?`,
        description: `${sentence(error.message)}.`,
        action: "Start anyway",
      };
      return (await confirm(question)) && start(ticket, { ...options, confirmed: true });
    }
    if (!hasCode(error, "untrusted")) throw error;
    const answer = await askForTrust(ticket.boardId, "Start without set-up");
    return !!answer && start(ticket, { ...options, skipSetup: answer === "without" });
  }
}
