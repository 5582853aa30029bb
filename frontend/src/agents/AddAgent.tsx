import { useState } from "react";
import { api } from "@/api";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";

export function AddAgent({ close }: { close: () => void }) {
  const [title, setTitle] = useState("");
  const [command, setCommand] = useState("");
  return (
    <Dialog
      title="Add an agent"
      description="Any program that speaks the Agent Client Protocol. Whether it asks before it acts is up to its own settings, so it takes coding turns only."
      onClose={() => close()}
    >
      <Form save={() => api.AddAgent(title, command).then(() => close())}>
        {(busy) => (
          <>
            <Field label="Name">
              <Input value={title} onChange={({ target }) => setTitle(target.value)} />
            </Field>
            <Field label="Command" help="Downbeat runs it once now, to see whether it is ready.">
              <Input
                className="font-mono"
                placeholder="my-agent --acp"
                value={command}
                onChange={({ target }) => setCommand(target.value)}
              />
            </Field>
            <DialogActions>
              <Button onClick={() => close()}>Cancel</Button>
              <Button type="submit" variant="primary" busy={busy}>
                Add
              </Button>
            </DialogActions>
          </>
        )}
      </Form>
    </Dialog>
  );
}
