import { useQuery } from "@tanstack/react-query";
import { CircleStop, Code, ExternalLink, Play, SquareTerminal, X } from "lucide-react";
import { api, type delivery, hasCode } from "@/api";
import { live, useAction } from "@/api/queries";
import { openLink } from "@/api/system";
import { askForTrust } from "@/project/trust";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";

type Props = { attempt: delivery.Attempt };

export const targetOf = ({ projectId, key, number }: delivery.Attempt) => ({ projectId, key, attempt: number });

function useDevState({ id }: delivery.Attempt) {
  return useQuery({
    ...live(["dev server", id], [], () => api.DevState(id)),
    refetchOnMount: "always",
    refetchInterval: ({ state }) => (state.data?.running ? 500 : false),
  });
}

/** Ways to try a worktree: its dev server, the person's editor and their terminal. */
export function TryOutButtons({ attempt }: Props) {
  const target = targetOf(attempt);
  const dev = useDevState(attempt);
  const run = useAction(async () => {
    await api.RunDev(target).catch(async (error) => {
      if (!hasCode(error, "untrusted")) throw error;
      if (await askForTrust(attempt.boardId)) await api.RunDev(target);
    });
    await dev.refetch();
  });
  const open = useAction((how: typeof api.OpenEditor) => how(target));
  return (
    <span className="ml-auto flex items-center">
      {!dev.data?.running && (
        <Button variant="ghost" icon={Play} busy={run.busy} title="Run the dev command here" onClick={() => run.run()}>
          Run
        </Button>
      )}
      <IconButton icon={Code} label="Open in editor" onClick={() => open.run(api.OpenEditor)} />
      <IconButton icon={SquareTerminal} label="Open a terminal here" onClick={() => open.run(api.OpenTerminal)} />
    </span>
  );
}

export function DevServer({ attempt }: Props) {
  const { data, refetch } = useDevState(attempt);
  const stop = useAction(() => api.StopDev(attempt.id).then(() => refetch()));
  if (!data?.running && !data?.log) return null;
  return (
    <section aria-label="Dev server" className="box mx-5 mb-2 shrink-0">
      <div className="flex items-center gap-2 px-3 py-1.5">
        <Badge tone={data.running ? "good" : "neutral"}>{data.running ? "Running" : "Ended"}</Badge>
        <span className="min-w-0 flex-1 truncate font-mono text-muted text-sm">{data.running && data.url}</span>
        {data.running ? (
          <>
            <Button icon={ExternalLink} onClick={() => openLink(data.url)}>
              Open in browser
            </Button>
            <IconButton icon={CircleStop} label="Stop the dev server" busy={stop.busy} onClick={() => stop.run()} />
          </>
        ) : (
          <IconButton icon={X} label="Dismiss the log" onClick={() => stop.run()} />
        )}
      </div>
      {/* Reversed, the box stays at its end unless the person scrolls. */}
      <div className="flex max-h-24 flex-col-reverse overflow-y-auto border-t px-3 py-1.5">
        <pre className="wrap-anywhere select-text whitespace-pre-wrap text-muted text-xs">
          {data.log.trim() || "It has printed nothing yet."}
        </pre>
      </div>
    </section>
  );
}
