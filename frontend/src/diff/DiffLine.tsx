import clsx from "clsx";
import { memo } from "react";
import type { git } from "@/api";
import { Syntax } from "@/ui/Code";

const looks = {
  added: { sign: "+", className: "bg-good-soft" },
  deleted: { sign: "−", className: "bg-bad-soft" },
  context: { sign: "", className: "" },
  hunk: { sign: "", className: "bg-window text-muted" },
  note: { sign: "", className: "text-muted italic" },
};

type Props = { line: git.Line; language?: string; numbered?: boolean };

export const DiffLine = memo(function DiffLine({ line, language, numbered }: Props) {
  const { sign, className } = looks[line.kind];
  const isCode = line.kind !== "hunk" && line.kind !== "note";
  return (
    <div className={clsx("flex min-h-5 font-mono text-sm leading-5", className)}>
      {numbered &&
        [line.old, line.new].map((number, side) => (
          <span key={side} className="min-w-9 shrink-0 select-none pl-1 text-right text-muted text-xs leading-5">
            {number}
          </span>
        ))}
      <span className="w-6 shrink-0 select-none text-center text-muted">{sign}</span>
      <span className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap pr-2">
        <Syntax code={line.text} language={isCode ? language : undefined} />
        {line.cut && <span className="font-sans text-muted"> (the rest of this line is not shown)</span>}
      </span>
    </div>
  );
});

export const Counts = ({ added, deleted }: { added: number; deleted: number }) => (
  <span className="shrink-0 whitespace-nowrap text-sm tabular-nums">
    <span className="text-good">+{added}</span> <span className="text-bad">−{deleted}</span>
  </span>
);
