import { useQuery } from "@tanstack/react-query";
import { ChevronDown, Plus } from "lucide-react";
import { useState } from "react";
import { api } from "@/api";
import { live } from "@/api/queries";
import { enginesQuery } from "@/api/threads";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/dialogs";
import { Rows } from "@/ui/Page";
import { Loaded } from "@/ui/States";
import { AddAgent } from "./AddAgent";
import { AgentRow } from "./AgentRow";

/** Every engine, and whether it is ready. Each row is checked by itself, so a slow one holds up no other. */
export function AgentList({ pointedAt }: { pointedAt?: string }) {
  const [all, setAll] = useState(false);
  const added = useQuery(live(["added agents"], ["setting"], api.AddedAgents)).data;
  return (
    <Loaded query={useQuery(enginesQuery())}>
      {(engines) => (
        <Rows>
          {engines
            .filter(({ info }) => !info.literal)
            .map((engine) => {
              const { id, suggested } = engine.info;
              const command = added?.find((one) => one.id === id);
              const offered = all || suggested || !!command || id === pointedAt;
              return <AgentRow key={id} {...{ engine, command, offered }} pointedAt={id === pointedAt} />;
            })}
          <li className="px-2 py-1.5">
            <Button
              variant="ghost"
              icon={all ? Plus : ChevronDown}
              onClick={() => (all ? showDialog((close) => <AddAgent close={close} />) : setAll(true))}
            >
              {all ? "Add another agent" : "More agents"}
            </Button>
          </li>
        </Rows>
      )}
    </Loaded>
  );
}
