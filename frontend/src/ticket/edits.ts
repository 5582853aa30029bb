import { api, type backlog, type ledger } from "@/api";
import { refresh } from "@/api/queries";
import { plural } from "@/ui/format";
import { toast, toastError } from "@/ui/toasts";

/** Resolves once the window shows the result. */
export async function saveTickets(projectId: number, keys: string[], patch: backlog.Patch) {
  await api.UpdateTickets(projectId, keys, patch);
  await refresh([{ kind: "ticket", id: "" }]);
}

/** For edits with no typed text to keep: a failure is only reported. */
export const editTickets = (projectId: number, keys: string[], patch: backlog.Patch) =>
  saveTickets(projectId, keys, patch).catch(toastError);

export const named = (keys: string[]) => (keys.length === 1 ? (keys[0] as string) : plural(keys.length, "ticket"));

export async function trashTickets(projectId: number, keys: string[]) {
  await saveTickets(projectId, keys, { trashed: true });
  toast(`Moved ${named(keys)} to the trash`, {
    label: "Restore",
    run: () => editTickets(projectId, keys, { trashed: false }),
  });
}

export const undoCounts = ({ reverted, kept }: { reverted: number; kept: number }) =>
  `${reverted} reverted${kept ? `, ${kept} kept` : ""}`;

export function reportUndo(verb: string, undone: ledger.Undone) {
  const why = undone.kept ? `. Changed by someone since: ${undone.keptKeys.join(", ")}` : "";
  toast(`${verb}: ${undoCounts(undone)}${why}`);
}

export const undoOwnEdit = (projectId: number) =>
  api.UndoOwn(projectId).then((undone) => reportUndo("Undo", undone), toastError);

export const redoOwnEdit = (projectId: number) =>
  api.RedoOwn(projectId).then((undone) => reportUndo("Redo", undone), toastError);
