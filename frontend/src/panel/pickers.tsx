import { useQuery } from "@tanstack/react-query";
import { Settings2 } from "lucide-react";
import { needs } from "@/agents/needs";
import { api, type turn } from "@/api";
import { live } from "@/api/queries";
import { availabilityQuery, enginesQuery, useEngine } from "@/api/threads";
import { openSettings } from "@/shell/navigation";
import { askText, confirm } from "@/ui/dialogs";
import { Menu, MenuButton, MenuItem, MenuLabel, MenuSeparator, Select } from "@/ui/Menu";
import { toastError } from "@/ui/toasts";

type Variant = "ghost" | "secondary";

type EnginesProps = { purpose: string; current?: string; except?: string; onPick: (id: string) => void };

/** The engines that can take this kind of turn. They are checked only once the menu is open. */
export function EngineItems({ purpose, current, except, onPick }: EnginesProps) {
  const engines = useQuery(enginesQuery()).data ?? [];
  return (
    <>
      {engines
        .filter(({ info }) => info.purposes.includes(purpose) && info.id !== except)
        .map(({ info }) => (
          <EngineItem key={info.id} {...{ info, purpose, current, onPick }} />
        ))}
      <MenuSeparator />
      <MenuItem icon={Settings2} onSelect={() => openSettings("agents")}>
        Set up agents
      </MenuItem>
    </>
  );
}

function EngineItem({ info, purpose, current, onPick }: EnginesProps & { info: turn.Info }) {
  const state = useQuery(availabilityQuery(info.id)).data;
  if (info.id !== current && (state?.need === "install" || (state?.purposes && !state.purposes.includes(purpose))))
    return null;
  const hint = state && !state.ok ? needs[state.need]?.label : undefined;
  return (
    <MenuItem checked={info.id === current} disabled={!!hint} hint={hint} onSelect={() => onPick(info.id)}>
      {info.title}
    </MenuItem>
  );
}

export function EnginePicker({ variant, ...props }: EnginesProps & { variant?: Variant }) {
  const title = useEngine(props.current)?.info.title ?? "Agent";
  return (
    <Menu
      trigger={
        <MenuButton variant={variant} aria-label={`Agent: ${title}`}>
          {title}
        </MenuButton>
      }
    >
      <EngineItems {...props} />
    </Menu>
  );
}

const modes = [
  { value: "ask", title: "Ask first", hint: "Edits and commands ask, or run in a sandbox" },
  { value: "accept-edits", title: "Accept edits", hint: "Edits in the working folder do not ask" },
  { value: "plan", title: "Plan first", hint: "Nothing changes until you approve a plan" },
  { value: "bypass", title: "Skip permissions", hint: "Nothing asks" },
];

type ModeProps = { engine?: string; mode: string; variant?: Variant; onPick: (mode: string) => void };

export function ModePicker({ engine, mode, variant, onPick }: ModeProps) {
  const offered = useEngine(engine)?.info.modes ?? ["ask"];
  async function pick(chosen: string) {
    const description =
      "The agent will edit files and run any command as you, anywhere on this machine, without asking.";
    if (
      chosen !== "bypass" ||
      (await confirm({ title: "Skip permissions?", description, action: "Skip permissions", danger: true }))
    ) {
      onPick(chosen);
    }
  }
  return (
    <Select
      label="Permissions"
      variant={variant}
      value={mode}
      choices={modes.filter(({ value }) => offered.includes(value))}
      onChange={pick}
    />
  );
}

type Options = Record<string, string>;

type OptionsProps = {
  engine?: string;
  options: Options;
  variant?: Variant;
  onChange: (options: Options) => Promise<unknown>;
};

/** The model, the effort and whatever else the engine lets a thread choose. */
export function OptionsPicker({ engine, variant, ...rest }: OptionsProps) {
  const known = useEngine(engine);
  if (!engine || !known?.info.options.some((option) => option.perThread)) return null;
  const title = Object.values(rest.options).join(" · ") || known.options.model || "Model";
  return (
    <Menu
      trigger={
        <MenuButton variant={variant} aria-label={`Model: ${title === "Model" ? "default" : title}`}>
          {title}
        </MenuButton>
      }
    >
      <Picks engine={engine} {...rest} />
    </Menu>
  );
}

function Picks({ engine, options, onChange }: OptionsProps & { engine: string }) {
  const picks = useQuery(live(["picks", engine, options], ["setting", "engine"], () => api.Picks(engine, options)));
  if (!picks.data) return <MenuLabel>{picks.error?.message ?? "Asking the agent…"}</MenuLabel>;
  if (picks.data.length === 0) return <MenuLabel>This agent offers no choices</MenuLabel>;
  const set = (key: string, value: string) =>
    onChange(Object.fromEntries(Object.entries({ ...options, [key]: value }).filter(([, value]) => value)));

  return picks.data.map(({ key, title, choices, freeText }, index) => (
    <div key={key}>
      {index > 0 && <MenuSeparator />}
      <MenuLabel>{title}</MenuLabel>
      {[{ value: "", title: "Default" }, ...choices.filter(({ value }) => value)].map((choice: turn.Choice) => (
        <MenuItem
          key={choice.value}
          checked={choice.value === (options[key] ?? "")}
          hint={choice.searchesWeb ? "Searches the web by itself" : undefined}
          onSelect={() => set(key, choice.value).catch(toastError)}
        >
          {choice.title}
        </MenuItem>
      ))}
      {freeText && (
        <MenuItem
          onSelect={() =>
            askText({
              title,
              label: title,
              action: "Use it",
              initial: options[key],
              save: (value) => set(key, value.trim()),
            })
          }
        >
          Another…
        </MenuItem>
      )}
    </div>
  ));
}
