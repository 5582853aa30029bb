import { Button } from "./Button";
import { Dialog, DialogActions } from "./Dialog";
import type { Confirmation } from "./dialogs";

type Props = Confirmation & { close: (agreed?: boolean) => void };

export default function Confirm({ title, description, action, danger, close }: Props) {
  return (
    <Dialog title={title} description={description} onClose={() => close()}>
      <DialogActions>
        <Button onClick={() => close()}>Cancel</Button>
        <Button variant={danger ? "danger" : "primary"} onClick={() => close(true)}>
          {action}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
