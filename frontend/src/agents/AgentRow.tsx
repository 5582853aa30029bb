import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { api, type conductor, type turn } from "@/api";
import { refresh, useAction } from "@/api/queries";
import { availabilityQuery } from "@/api/threads";
import { editModel } from "@/models/ModelDialog";
import { openSettings } from "@/shell/navigation";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { plural, sentence } from "@/ui/format";
import { Link } from "@/ui/Link";
import { Spinner } from "@/ui/Spinner";
import { AgentDetails } from "./AgentDetails";
import { needs, sources } from "./needs";
import { SetupTerminal, stepsQuery } from "./SetupTerminal";
import { closeSetup, type SetupAction, startSetup, useSetups } from "./setups";
import { TrialResult, TryButton } from "./TryIt";

type Props = {
  engine: conductor.EngineInfo;
  /** Set for an agent that the person added. */
  command?: turn.AgentCommand;
  /** Whether to show it even when it is not installed. */
  offered: boolean;
  pointedAt: boolean;
};

export function AgentRow({ engine, command, offered, pointedAt }: Props) {
  const { info } = engine;
  const { data: state, error } = useQuery(availabilityQuery(info.id));
  const setup = useSetups((setups) => setups[info.id]);
  const [open, setOpen] = useState(false);
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (pointedAt) row.current?.scrollIntoView({ block: "nearest" });
  }, [pointedAt]);
  const cancel = useAction(() => closeSetup(info.id));
  if (!offered && !setup && (!state || state.need === "install")) return null;

  const need = needs[state?.need ?? ""];
  return (
    <li ref={row} aria-label={info.title}>
      <div className="flex items-center gap-2 px-3.5 py-2.5">
        <div className="wrap-anywhere min-w-0 flex-1">
          <div className="font-medium">{info.title}</div>
          <p className="text-muted text-sm">
            {error ? sentence(error.message) : summary(info, state)}
            {" · "}
            <button
              type="button"
              aria-expanded={open}
              className="rounded-sm text-accent hover:underline"
              onClick={() => setOpen(!open)}
            >
              {state?.need === "install" ? "choose a path" : "details"}
            </button>
          </p>
          {state?.ok && <TrialResult engine={info.id} />}
        </div>
        {setup && !setup.ended ? (
          <>
            <Badge tone="accent">{setup.action === "install" ? "Installing" : "Signing in"}</Badge>
            <Button onClick={() => cancel.run()}>Cancel</Button>
          </>
        ) : state ? (
          <>
            <Badge tone={state.ok ? "good" : need?.tone}>{state.ok ? "Ready" : need?.label}</Badge>
            {state.ok ? <TryButton engine={info.id} /> : <NextStep info={info} need={state.need} />}
          </>
        ) : (
          !error && <Spinner />
        )}
      </div>
      {setup && <SetupTerminal key={setup.id} info={info} setup={setup} />}
      {open && (
        <AgentDetails {...{ engine, command, state }}>
          {state?.need !== "service" && <CheckAgain id={info.id} />}
        </AgentDetails>
      )}
    </li>
  );
}

function summary(info: turn.Info, state?: turn.Availability): string {
  if (!state) return "Looking for it…";
  const { cli, need, ok, reason = "" } = state;
  if (info.usesProfiles && (ok || need === "model")) return "Plans and writes with your API key or a local model";
  if (cli?.state === "missing") return `Not found in ${plural(cli.searched.length, "folder")}`;
  if (cli?.state === "broken") return `Found, but ${cli.attempts.at(-1)?.outcome}`;
  if (cli && ok) return [cli.version, sources[cli.source]].filter(Boolean).join(" · ");
  return reason.replace(/\.$/, "");
}

/** The one button that would cure what an engine needs. */
function NextStep({ info, need }: { info: turn.Info; need: string }) {
  const steps = useQuery(stepsQuery(info.id)).data;
  const start = useAction((action: SetupAction) => startSetup(info.id, action));
  if (info.usesProfiles && need === "model") return <ModelStep />;
  if (!steps) return null;
  const action = need === "sign-in" ? "sign-in" : "install";
  const command = action === "sign-in" ? steps.signIn : steps.install[0];
  if (need === "service" || need === "model" || (!command && !info.docsUrl)) return <CheckAgain id={info.id} />;
  if (!command) {
    return (
      <span className="text-sm">
        <Link href={info.docsUrl}>How to set it up</Link>
      </span>
    );
  }
  const label = action === "sign-in" ? "Sign in" : need === "repair" ? "Reinstall" : "Install";
  return (
    <Button
      variant={action === "sign-in" ? "primary" : "secondary"}
      aria-label={action === "sign-in" ? `Sign in to ${info.title}` : `${label} ${info.title}`}
      title={command.shown}
      busy={start.busy}
      onClick={() => start.run(action)}
    >
      {label}
    </Button>
  );
}

function ModelStep() {
  const step = useAction(async () => ((await api.Models()).length > 0 ? openSettings("models") : void editModel()));
  return <Button onClick={() => step.run()}>Set up a model</Button>;
}

function CheckAgain({ id }: { id: string }) {
  const check = useAction(async () => {
    await api.CheckEngine(id, true);
    await refresh([{ kind: "engine", id }]);
  });
  return (
    <Button busy={check.busy} onClick={() => check.run()}>
      Check again
    </Button>
  );
}
