import type { exchange } from "@/api";
import { plural } from "@/ui/format";
import { Row, Rows, Section } from "@/ui/Page";

export function Counts({ summary }: { summary: exchange.Summary }) {
  const counts = {
    "New tickets": summary.created,
    "Already here": summary.skipped,
    Dependencies: summary.dependencies,
    Comments: summary.comments,
  };
  return (
    <dl className="box grid grid-cols-4 divide-x">
      {Object.entries(counts).map(([title, count]) => (
        <div key={title} className="px-3.5 py-2.5">
          <dt className="text-muted text-sm">{title}</dt>
          <dd className="font-semibold text-lg tabular-nums">{count.toLocaleString("en")}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Notes({ notes }: { notes: exchange.Note[] }) {
  if (notes.length === 0) return null;
  return (
    <Section title="What does not carry over as it is">
      <Rows>
        {notes.map(({ text, count, examples }) => (
          <Row key={text} title={<span className="font-normal">{text}</span>} detail={examples.join("; ")}>
            <span className="shrink-0 text-muted text-sm">{plural(count, "time")}</span>
          </Row>
        ))}
      </Rows>
    </Section>
  );
}
