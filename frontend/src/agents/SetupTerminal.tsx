import { useQuery } from "@tanstack/react-query";
import { api, type turn } from "@/api";
import { live, useAction } from "@/api/queries";
import { Button } from "@/ui/Button";
import { lazy } from "@/ui/lazy";
import { Boundary, Notice } from "@/ui/States";
import { closeSetup, type Setup, startSetup } from "./setups";

const Terminal = lazy(() => import("./Terminal"));

export const stepsQuery = (id: string) => live(["setup steps", id], ["setting", "engine"], () => api.SetupSteps(id));

export function SetupTerminal({ info, setup }: { info: turn.Info; setup: Setup }) {
  const { action, choice, ended, hint } = setup;
  const installers = useQuery(stepsQuery(info.id)).data?.install ?? [];
  const retry = useAction((other: number) => startSetup(info.id, action, other));
  const close = useAction(() => closeSetup(info.id));
  // An installer that could not be downloaded still exits with 0, so what counts is whether the need is gone.
  const need = ended?.availability.need;
  const failed = need === action || (action === "install" && need === "repair");
  const outcome = failed
    ? `That did not work${ended?.exitCode ? ` (exit code ${ended.exitCode})` : ""}. The output above may say why.`
    : "Finished.";
  return (
    <div className="border-t">
      <Boundary>
        <Terminal id={setup.id} command={setup.command} />
      </Boundary>
      {(ended || hint) && (
        <Notice
          tone={ended && failed ? "bad" : "neutral"}
          className="rounded-none! px-3.5! text-sm"
          actions={
            ended && (
              <>
                {failed &&
                  action === "install" &&
                  installers.map(
                    ({ shown }, other) =>
                      other !== choice && (
                        <Button key={shown} title={shown} busy={retry.busy} onClick={() => retry.run(other)}>
                          Install with {shown.split(" ")[0]}
                        </Button>
                      ),
                  )}
                <Button onClick={() => close.run()}>Close</Button>
              </>
            )
          }
        >
          {ended ? outcome : hint}
        </Notice>
      )}
    </div>
  );
}
