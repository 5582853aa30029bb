import { api, type ledger } from "@/api";
import { useAction } from "@/api/queries";
import { Button } from "@/ui/Button";
import { reportUndo } from "./edits";

/** Undoes all that a run changed or, once that is done, brings it back. */
export function UndoRun({ run }: { run: ledger.Run }) {
  const verb = run.undoneBy ? "Redo" : "Undo";
  const action = useAction(async () => reportUndo(verb, await (run.undoneBy ? api.RedoRun : api.UndoRun)(run.id)));
  return (
    <Button busy={action.busy} onClick={() => action.run()}>
      {verb}
    </Button>
  );
}
