import { api } from "@/api";
import { useAction } from "@/api/queries";
import { Button } from "@/ui/Button";
import { clockTime } from "@/ui/format";
import { Menu, MenuButton } from "@/ui/Menu";
import { Notice } from "@/ui/States";
import { EngineItems } from "./pickers";
import { useTranscript } from "./thread";

/** The way on for a thread that was stopped, interrupted or parked. */
export function Resume() {
  const thread = useTranscript((state) => state.thread);
  const resume = useAction((engine: string) => api.Continue(thread?.id ?? "", engine));
  if (!thread || thread.archived) return null;
  const button = (label: string) => (
    <Button busy={resume.busy} onClick={() => resume.run("")}>
      {label}
    </Button>
  );

  switch (thread.state) {
    case "stopped":
      return <Notice actions={button("Continue")}>You stopped this run.</Notice>;
    case "interrupted":
      return (
        <Notice tone="warn" actions={button("Continue")}>
          This run was interrupted. Its work so far is kept.
        </Notice>
      );
    case "parked":
      return (
        <Notice
          actions={
            <>
              {button("Continue now")}
              <Menu trigger={<MenuButton>With another agent</MenuButton>}>
                <EngineItems purpose={thread.purpose} except={thread.engine} onPick={resume.run} />
              </Menu>
            </>
          }
        >
          The agent reached a usage limit, which {thread.parkGuessed ? "may lift around" : "lifts at"}{" "}
          {clockTime(thread.parkedUntil ?? "")}
          {thread.parkGuessed && " (a guess)"}.
        </Notice>
      );
    default:
      return null;
  }
}
