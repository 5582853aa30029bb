import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

type Props = { summary: ReactNode; initiallyOpen?: boolean; className?: string; children: ReactNode };

/** Draws its content only while open. */
export function Fold({ summary, initiallyOpen = false, className, children }: Props) {
  const [open, setOpen] = useState(initiallyOpen);
  return (
    <div className={className}>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex min-h-6 w-full items-center gap-1 rounded-sm text-left text-muted text-sm hover:text-text"
      >
        <ChevronRight className={clsx("size-3", open && "rotate-90")} />
        {summary}
      </button>
      {open && children}
    </div>
  );
}
