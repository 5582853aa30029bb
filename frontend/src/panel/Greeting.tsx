import { useQuery } from "@tanstack/react-query";
import { Bot, Sparkles } from "lucide-react";
import { readyEngineQuery } from "@/api/threads";
import { openSettings } from "@/shell/navigation";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/States";

export function Greeting() {
  const ready = useQuery(readyEngineQuery("backlog")).data;
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      {ready === "" ? (
        <Empty
          icon={Bot}
          title="No agent is ready"
          actions={<Button onClick={() => openSettings("agents")}>Set up an agent</Button>}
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
