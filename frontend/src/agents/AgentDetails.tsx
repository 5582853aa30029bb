import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { api, type conductor, type turn } from "@/api";
import { useAction } from "@/api/queries";
import { Button } from "@/ui/Button";
import { confirm } from "@/ui/dialogs";
import { Fold } from "@/ui/Fold";
import { plural } from "@/ui/format";
import { Link } from "@/ui/Link";
import { Notice } from "@/ui/States";
import { OptionsForm } from "./OptionsForm";
import { startSetup } from "./setups";

type Props = {
  engine: conductor.EngineInfo;
  command?: turn.AgentCommand;
  state?: turn.Availability;
  /** Further buttons. */
  children: ReactNode;
};

export function AgentDetails({ engine, command, state, children }: Props) {
  const { id, title, docsUrl } = engine.info;
  const signIn = useAction(() => startSetup(id, "sign-in"));
  const remove = useAction(async () => {
    const description = "Its threads stay, and can go on with another agent.";
    if (await confirm({ title: `Remove ${title}?`, description, action: "Remove", danger: true })) {
      await api.RemoveAgent(id);
    }
  });
  return (
    <div className="flex flex-col gap-3 border-t bg-raised/50 px-3.5 py-3 text-sm">
      {command && <code className="wrap-anywhere">{[command.program, ...command.args].join(" ")}</code>}
      {state?.cli && <Detection cli={state.cli} configDir={state.configDir} />}
      <OptionsForm engine={engine}>
        {children}
        {state?.ok && state.configDir && <Button onClick={() => signIn.run()}>Sign in again</Button>}
        {command && (
          <Button variant="danger" onClick={() => remove.run()}>
            Remove
          </Button>
        )}
        {docsUrl && <Link href={docsUrl}>Documentation</Link>}
      </OptionsForm>
    </div>
  );
}

function Detection({ cli, configDir }: { cli: turn.CLI; configDir?: string }) {
  return (
    <div className="wrap-anywhere flex select-text flex-col gap-1.5">
      {cli.notes.map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
      {cli.attempts.map(({ path, ok, outcome }) => (
        <p key={path} className="flex gap-1.5">
          {ok ? (
            <Check aria-label="Works" className="mt-0.5 text-good" />
          ) : (
            <X aria-label="Fails" className="mt-0.5 text-bad" />
          )}
          <span className="min-w-0">
            <code>{path}</code> <span className="text-muted">{outcome}</span>
          </span>
        </p>
      ))}
      {configDir && (
        <p className="text-muted">
          It keeps its sign-in in <code>{configDir}</code>
        </p>
      )}
      <Fold summary={`Searched ${plural(cli.searched.length, "folder")} on ${cli.platform}`}>
        <pre className="whitespace-pre-wrap pl-4 text-muted text-xs">
          {[...cli.searched, "", `Downbeat's own PATH: ${cli.appPath}`].join("\n")}
        </pre>
      </Fold>
    </div>
  );
}
