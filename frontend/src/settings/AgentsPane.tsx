import { Section } from "@/ui/Page";
import { AgentList } from "./AgentList";

export default function AgentsPane() {
  return (
    <Section title="Agents" description="Downbeat uses the agents and subscriptions you already have.">
      <AgentList />
    </Section>
  );
}
