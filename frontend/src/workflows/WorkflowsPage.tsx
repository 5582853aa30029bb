import { useQuery } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import { api } from "@/api";
import { live } from "@/api/queries";
import { useProject } from "@/project/current";
import { replace } from "@/shell/navigation";
import { Page } from "@/ui/Page";
import { Loaded } from "@/ui/States";
import { WorkflowView } from "./WorkflowView";

export default function WorkflowsPage({ workflow }: { workflow?: string }) {
  const { id } = useProject();
  const workflows = useQuery(live(["workflows", id], ["library", "setup", "focus"], () => api.Workflows(id)));
  return (
    <Page title="Workflows">
      <Loaded query={workflows}>
        {(all) => {
          const shown = all.find((entry) => entry.id === workflow) ?? all[0];
          return (
            <div className="flex min-h-0 flex-1">
              <nav
                aria-label="Workflows of this project"
                className="flex w-1/4 max-w-56 shrink-0 flex-col gap-px overflow-y-auto border-r p-2"
              >
                {all.map((entry) => (
                  <button
                    key={entry.id}
                    type="button"
                    aria-current={entry === shown}
                    className="flex items-start gap-1.5 rounded-sm px-2 py-1 text-left hover:bg-raised aria-[current=true]:bg-raised"
                    onClick={() => replace({ page: "workflows", workflow: entry.id })}
                  >
                    <span className="wrap-anywhere min-w-0 flex-1">{entry.title}</span>
                    {entry.error && <CircleAlert aria-label="Did not load" className="mt-0.75 text-bad" />}
                  </button>
                ))}
                <p className="wrap-anywhere mt-auto px-2 pt-4 text-muted text-sm">
                  Add your own as YAML files in .downbeat/workflows.
                </p>
              </nav>
              {shown && <WorkflowView key={shown.id} entry={shown} />}
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}
