import { useQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import { api } from "@/api";
import { live } from "@/api/queries";
import { useProject } from "@/project/current";
import { Button } from "@/ui/Button";
import { ago } from "@/ui/format";
import { Row, Rows, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { toastError } from "@/ui/toasts";

const verbs: Record<string, string> = { command: "Run", edit: "Edit", read: "Read", search: "Search", fetch: "Fetch" };

export default function GrantsPane() {
  const { id: projectId, prefix } = useProject();
  const grants = useQuery(live(["grants", projectId], ["grant"], () => api.Grants(projectId)));
  const where = (scope: string) =>
    !scope ? "In this project" : scope.startsWith(`${prefix}-`) ? `For ${scope}` : "For one thread";
  return (
    <Section
      title="Permissions"
      description="What any agent may do here without asking. Revoke one, and the next request asks again."
    >
      <Loaded query={grants}>
        {(all) =>
          all.length === 0 ? (
            <div className="box">
              <Empty icon={ShieldCheck} title="Nothing is granted">
                When you answer a request with “For this ticket” or “Always in this project”, it is listed here.
              </Empty>
            </div>
          ) : (
            <Rows>
              {all.map(({ id, action, pattern, scope, createdAt }) => (
                <Row
                  key={id}
                  title={
                    <>
                      {verbs[action] ?? "Use"} <code className="font-normal text-sm">{pattern}</code>
                    </>
                  }
                  detail={`${where(scope)} · ${ago(createdAt)}`}
                >
                  <Button onClick={() => api.RevokeGrant(projectId, id).catch(toastError)}>Revoke</Button>
                </Row>
              ))}
            </Rows>
          )
        }
      </Loaded>
    </Section>
  );
}
