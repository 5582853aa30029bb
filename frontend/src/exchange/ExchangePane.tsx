import { api } from "@/api";
import { useAction } from "@/api/queries";
import { useProject } from "@/project/current";
import { Button } from "@/ui/Button";
import { plural } from "@/ui/format";
import { Row, Rows, Section } from "@/ui/Page";
import { toast } from "@/ui/toasts";
import { Preview } from "./Preview";
import { Result } from "./Result";
import { Sources } from "./Sources";
import { useStep } from "./steps";

export default function ExchangePane() {
  const step = useStep(useProject().id);
  if (step?.name === "done") return <Result summary={step.summary} boardId={step.boardId} />;
  if (step) return <Preview step={step} />;
  return (
    <>
      <Sources />
      <Section title="Export">
        <Rows>
          <Export
            format="json"
            detail="Every ticket with its comments and links, the trash included. It imports back whole."
          />
          <Export format="csv" detail="One row for each ticket, without comments, for a spreadsheet." />
        </Rows>
      </Section>
    </>
  );
}

function Export({ format, detail }: { format: string; detail: string }) {
  const { id } = useProject();
  const save = useAction(async () => {
    const { path, tickets } = await api.Export(id, format);
    if (path) toast(`Saved ${plural(tickets, "ticket")} to ${path}`);
  });
  return (
    <Row title={format.toUpperCase()} detail={detail}>
      <Button busy={save.busy} onClick={() => save.run()}>
        Export {format.toUpperCase()}
      </Button>
    </Row>
  );
}
