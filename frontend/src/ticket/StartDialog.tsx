import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { backlog } from "@/api";
import { readyEngineQuery } from "@/api/threads";
import { EnginePicker, ModePicker, OptionsPicker } from "@/panel/pickers";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Check, Field, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { type StartOptions, start } from "./start";

type Props = { ticket: backlog.Summary; startOver: boolean; close: () => void };

export function StartDialog({ ticket, startOver, close }: Props) {
  const coding = ticket.workType === "coding";
  const purpose = coding ? "code" : "general";
  const ready = useQuery(readyEngineQuery(purpose)).data;
  const [chosen, setChosen] = useState<StartOptions>({ startOver });
  const choose = (part: StartOptions) => setChosen((now) => ({ ...now, ...part }));
  const engine = chosen.engine ?? ready;

  return (
    <Dialog
      title={startOver ? `Start ${ticket.key} over` : `Start ${ticket.key}`}
      description={startOver ? "The earlier attempt keeps its thread, its branch and its changes." : ticket.title}
      onClose={close}
    >
      <Form save={async () => (await start(ticket, { ...chosen, engine })) && close()}>
        {(busy) => (
          <>
            <Field label="Anything to add">
              <Textarea
                rows={3}
                placeholder="The agent is given the whole ticket"
                value={chosen.text ?? ""}
                onChange={(event) => choose({ text: event.target.value })}
              />
            </Field>
            <div className="flex gap-1.5">
              <EnginePicker
                purpose={purpose}
                current={engine}
                onPick={(engine) => choose({ engine, options: {}, mode: "ask" })}
              />
              <OptionsPicker
                engine={engine}
                options={chosen.options ?? {}}
                onChange={async (options) => choose({ options })}
              />
              <ModePicker
                engine={engine}
                mode={chosen.mode ?? "ask"}
                onPick={(mode) => choose({ mode, planFirst: mode === "plan" })}
              />
            </div>
            {coding && (
              <Check checked={!!chosen.inCheckout} onChange={() => choose({ inCheckout: !chosen.inCheckout })}>
                Work in my checkout
                <span className="block text-muted text-sm">
                  No branch and no worktree: the agent edits the files you have open.
                </span>
              </Check>
            )}
            <DialogActions>
              <Button onClick={() => close()}>Cancel</Button>
              <Button type="submit" variant="primary" busy={busy}>
                Start
              </Button>
            </DialogActions>
          </>
        )}
      </Form>
    </Dialog>
  );
}
