import { useQuery } from "@tanstack/react-query";
import { api } from "@/api";
import { live } from "@/api/queries";
import { Select } from "@/ui/Menu";
import { Row, Rows, Section } from "@/ui/Page";
import { toastError } from "@/ui/toasts";
import { AgentList } from "./AgentList";

const afterLimit = [
  { value: "continue", title: "Continue by itself" },
  { value: "wait", title: "Ask me first" },
];

export default function AgentsPane({ engine }: { engine?: string }) {
  const waits = useQuery(live(["parks wait"], ["setting"], api.ParksWait)).data;
  return (
    <>
      <Section title="Agents" description="Downbeat uses the agents and subscriptions you already have.">
        <AgentList pointedAt={engine} />
      </Section>
      <Section title="Usage limits">
        <Rows>
          <Row
            title="When a limit lifts"
            detail="A thread that hits a usage limit waits for it, also through a restart."
          >
            <Select
              label="When a limit lifts"
              value={waits ? "wait" : "continue"}
              choices={afterLimit}
              onChange={(choice) => api.SetParksWait(choice === "wait").catch(toastError)}
            />
          </Row>
        </Rows>
      </Section>
    </>
  );
}
