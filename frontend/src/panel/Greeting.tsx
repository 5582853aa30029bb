import { useQuery } from "@tanstack/react-query";
import { Bot, Sparkles } from "lucide-react";
import { api } from "@/api";
import { useAction } from "@/api/queries";
import { readyEngineQuery } from "@/api/threads";
import { useProject } from "@/project/current";
import { openSettings } from "@/shell/navigation";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/States";
import { showThread } from "./state";

export function Greeting() {
  const ready = useQuery(readyEngineQuery("backlog")).data;
  const projectId = useProject().id;
  const menu = useAction(async () => {
    const { id } = await api.CreateThread({ projectId, engine: "menu" });
    await api.Send({ threadId: id, text: "What works without an agent?" });
    showThread(projectId, id);
  });
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      {ready === "" ? (
        <Empty
          icon={Bot}
          title="No agent is ready"
          actions={
            <>
              <Button onClick={() => openSettings("agents")}>Set up an agent</Button>
              <Button busy={menu.busy} onClick={() => menu.run()}>
                Show what works without one
              </Button>
            </>
          }
        >
          The backlog works without one. To plan and deliver with an agent, install one or sign in.
        </Empty>
      ) : (
        <Empty icon={Sparkles} title="What should we build?">
          Describe a feature or a bug. The agent reads your code and turns it into tickets, and changes no files until
          you start one.
        </Empty>
      )}
    </div>
  );
}
