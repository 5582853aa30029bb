import { useQuery } from "@tanstack/react-query";
import { api, type turn } from "@/api";
import { refresh, useAction } from "@/api/queries";
import { availabilityQuery, enginesQuery } from "@/api/threads";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { sentence } from "@/ui/format";
import { Link } from "@/ui/Link";
import { Row, Rows } from "@/ui/Page";
import { Loaded } from "@/ui/States";
import { needs } from "./needs";

/** Every engine, and whether it is ready. Each row is checked by itself, so a slow one holds up no other. */
export function AgentList() {
  return (
    <Loaded query={useQuery(enginesQuery())}>
      {(engines) => (
        <Rows>
          {engines.map(({ info }) => (
            <Agent key={info.id} info={info} />
          ))}
        </Rows>
      )}
    </Loaded>
  );
}

function Agent({ info }: { info: turn.Info }) {
  const { data: state, error } = useQuery(availabilityQuery(info.id));
  const check = useAction(async () => {
    await api.CheckEngine(info.id, true);
    await refresh([{ kind: "engine", id: info.id }]);
  });
  const need = needs[state?.need ?? ""];
  const found = state?.cli ? `${state.cli.version} · ${state.cli.path}` : "Ready to take a turn";
  return (
    <Row
      title={info.title}
      detail={
        <>
          {sentence(error?.message ?? (state ? (state.ok ? found : (state.reason ?? "")) : "Looking for it…"))}{" "}
          {state && !state.ok && info.docsUrl && <Link href={info.docsUrl}>How to set it up</Link>}
        </>
      }
    >
      {state && <Badge tone={state.ok ? "good" : need?.tone}>{state.ok ? "Ready" : need?.label}</Badge>}
      <Button busy={check.busy} disabled={!state && !error} onClick={() => check.run()}>
        Check again
      </Button>
    </Row>
  );
}
