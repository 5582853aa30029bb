import { useQuery } from "@tanstack/react-query";
import { api } from "@/api";
import { live, useAction } from "@/api/queries";
import { Button } from "@/ui/Button";
import { duration } from "@/ui/format";

export function TryButton({ engine }: { engine: string }) {
  const trial = useAction(() => api.TryEngine(engine));
  return (
    <Button busy={trial.busy} title="Sends one short message to the model" onClick={() => trial.run()}>
      Try it
    </Button>
  );
}

export function TrialResult({ engine }: { engine: string }) {
  const trial = useQuery(live(["trial", engine], ["setting"], () => api.LastTrial(engine))).data;
  if (!trial) return null;
  return (
    <p role="status" className={trial.ok ? "text-good text-sm" : "text-bad text-sm"}>
      {trial.ok ? `Answered in ${duration(trial.durationMs)}: “${trial.text}”` : trial.text}
    </p>
  );
}
