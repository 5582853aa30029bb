import { useQuery } from "@tanstack/react-query";
import { ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, type conductor, type turn } from "@/api";
import { live, refresh, useAction } from "@/api/queries";
import { Button } from "@/ui/Button";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Menu, MenuItem, MenuLabel } from "@/ui/Menu";

/** Drawn from the options that the engine declares. `children` follow the Save button. */
export function OptionsForm({ engine, children }: { engine: conductor.EngineInfo; children: ReactNode }) {
  const { id, options } = engine.info;
  const [edits, setEdits] = useState<Record<string, string>>({});
  const values = { ...engine.options, ...edits };
  const save = async (more = {}) => {
    await api.SetEngineOptions(id, { ...values, ...more });
    await refresh([{ kind: "engine", id }]);
    setEdits({});
  };
  const browse = useAction(async () => {
    const path = await api.ChooseProgram();
    if (path) await save({ path });
  });
  return (
    <Form save={save}>
      {(busy) => (
        <>
          {options.map((option) => {
            const set = (value: string) => setEdits({ ...edits, [option.key]: value });
            return (
              <Field key={option.key} label={option.title} help={option.help}>
                <span className="flex items-center gap-2">
                  <Input
                    aria-label={option.title}
                    value={values[option.key] ?? ""}
                    onChange={({ target }) => set(target.value)}
                  />
                  {option.key === "path" ? (
                    <Button busy={browse.busy} onClick={() => browse.run()}>
                      Browse
                    </Button>
                  ) : (
                    <Menu
                      align="end"
                      trigger={<Button aria-label={`Choices for ${option.title}`} icon={ChevronDown} />}
                    >
                      <MenuItem onSelect={() => set("")}>Default</MenuItem>
                      <Choices engine={id} option={option} onPick={set} />
                    </Menu>
                  )}
                </span>
              </Field>
            );
          })}
          <div className="flex flex-wrap items-center gap-2">
            <Button type="submit" variant="primary" busy={busy} disabled={Object.keys(edits).length === 0}>
              Save
            </Button>
            {children}
          </div>
        </>
      )}
    </Form>
  );
}

/** The agent is asked for its live list only once the menu is open. */
function Choices({ engine, option, onPick }: { engine: string; option: turn.Option; onPick: (value: string) => void }) {
  const fixed = option.choices?.map((value) => ({ value, title: value })) ?? [];
  const picks = useQuery({
    ...live(["settings picks", engine], ["setting", "engine", "profiles"], () => api.Picks(engine, {})),
    enabled: fixed.length === 0,
  });
  if (picks.isLoading) return <MenuLabel>Asking the agent…</MenuLabel>;
  if (picks.error) return <MenuLabel>{picks.error.message}</MenuLabel>;
  const choices = fixed.length > 0 ? fixed : picks.data?.find(({ key }) => key === option.key)?.choices;
  return choices?.map(({ value, title }) => (
    <MenuItem key={value} onSelect={() => onPick(value)}>
      {title}
    </MenuItem>
  ));
}
