import { Play } from "lucide-react";
import { useState } from "react";
import { api, type flows } from "@/api";
import { EnginePicker } from "@/panel/pickers";
import { showThread } from "@/panel/state";
import { useProject } from "@/project/current";
import { Button } from "@/ui/Button";
import { Check, Field, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Select } from "@/ui/Menu";
import { inputOf, kindOf, type Schema, typedFor } from "./fields";

export function StartForm({ entry, onStarted }: { entry: flows.Entry; onStarted: () => void }) {
  const { id: projectId, boards } = useProject();
  const schema = entry.input as Schema;
  const fields = Object.entries(schema.properties ?? {});
  const defaults = Object.fromEntries(fields.map(([name, field]) => [name, typedFor(field, field.default)]));
  const [changed, setChanged] = useState<Record<string, string>>({});
  const [engine, setEngine] = useState<string>();
  const typed = { ...defaults, ...changed };

  async function start() {
    const boardId = boards.length === 1 ? boards[0]?.id : undefined;
    const input = inputOf(schema, typed);
    const run = await api.StartWorkflow({ projectId, boardId, workflow: entry.id, input, engine });
    setChanged({});
    onStarted();
    showThread(projectId, run.threadId);
  }

  return (
    <Form save={start}>
      {(busy) => (
        <>
          {fields.map(([name, field]) => (
            <Control
              key={name}
              label={(field.title ?? name) + (schema.required?.includes(name) ? "" : " (optional)")}
              schema={field}
              value={typed[name] ?? ""}
              onChange={(value) => setChanged({ ...changed, [name]: value })}
            />
          ))}
          <div className="flex gap-2">
            <Button type="submit" variant="primary" icon={Play} busy={busy}>
              Start
            </Button>
            {entry.needsAgent && <EnginePicker purpose="backlog" current={engine} onPick={setEngine} />}
          </div>
        </>
      )}
    </Form>
  );
}

type ControlProps = { label: string; schema: Schema; value: string; onChange: (value: string) => void };

function Control({ label, schema, value, onChange }: ControlProps) {
  const kind = kindOf(schema);
  if (kind === "boolean") {
    return (
      <Check checked={value === "true"} onChange={({ target }) => onChange(String(target.checked))}>
        {schema.description ?? label}
      </Check>
    );
  }
  const choices = schema.enum?.map((choice) => ({ value: typedFor(schema, choice), title: String(choice) }));
  const hints: Record<string, string> = { number: "A number", lines: "One on each line", json: "JSON" };
  return (
    <Field label={label} help={schema.description}>
      {choices ? (
        <div>
          <Select {...{ label, value, choices, onChange }} />
        </div>
      ) : (
        <Textarea
          aria-label={label}
          placeholder={hints[kind]}
          className="max-h-60"
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Field>
  );
}
