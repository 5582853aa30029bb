import { api, type flows } from "@/api";
import { useAction } from "@/api/queries";
import { showThread } from "@/panel/state";
import { Badge, type Tone } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { confirm } from "@/ui/dialogs";
import { ago, sentence } from "@/ui/format";

const statuses: Record<flows.Run["status"], [title: string, tone: Tone]> = {
  running: ["Running", "accent"],
  suspended: ["Needs you", "warn"],
  parked: ["At a usage limit", "neutral"],
  stopped: ["Stopped", "neutral"],
  interrupted: ["Interrupted", "warn"],
  failed: ["Failed", "bad"],
  completed: ["Completed", "good"],
  cancelled: ["Cancelled", "neutral"],
};

type Props = { run: flows.Run; drawn: boolean; onShow: () => void };

export function RunRow({ run, drawn, onShow }: Props) {
  const [title, tone] = statuses[run.status];
  function show() {
    onShow();
    showThread(run.projectId, run.threadId);
  }
  const resume = useAction(() => api.ResumeWorkflow(run.id).then(show));
  const cancel = useAction(async () => {
    const description = "It cannot be resumed afterwards. What its steps have done stays.";
    if (await confirm({ title: "End this run?", description, action: "End the run", danger: true })) {
      await api.CancelWorkflow(run.id);
    }
  });
  const given = Object.values(run.input ?? {}).filter((value) => typeof value === "string");
  return (
    <li className="flex flex-wrap items-center gap-2 px-3 py-2">
      <button
        type="button"
        aria-current={drawn}
        title="Show its steps and its thread"
        className="flex min-w-0 flex-1 basis-40 items-center gap-2 rounded-sm text-left aria-[current=true]:font-medium"
        onClick={show}
      >
        <Badge tone={tone}>{title}</Badge>
        <span className="shrink-0">{ago(run.startedAt)}</span>
        <span className="truncate font-normal text-muted">{given.join(" · ")}</span>
      </button>
      {run.resumable && run.status !== "suspended" && (
        <Button busy={resume.busy} onClick={() => resume.run()}>
          Resume
        </Button>
      )}
      {(run.resumable || run.status === "running") && (
        <Button variant="ghost" busy={cancel.busy} onClick={() => cancel.run()}>
          End
        </Button>
      )}
      {run.status === "failed" && <p className="wrap-anywhere basis-full text-bad text-sm">{sentence(run.error)}</p>}
    </li>
  );
}
