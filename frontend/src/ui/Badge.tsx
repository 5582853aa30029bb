import clsx from "clsx";
import type { ComponentProps } from "react";

export const tones = {
  neutral: "bg-text/6 text-muted",
  accent: "bg-accent-soft text-accent",
  good: "bg-good-soft text-good",
  warn: "bg-warn-soft text-warn",
  bad: "bg-bad-soft text-bad",
};

export type Tone = keyof typeof tones;

type Props = ComponentProps<"span"> & { tone?: Tone };

export function Badge({ tone = "neutral", className, ...rest }: Props) {
  return (
    <span
      className={clsx(
        "inline-flex h-4.5 items-center gap-1 whitespace-nowrap rounded-sm px-1.5 font-normal text-xs",
        tones[tone],
        className,
      )}
      {...rest}
    />
  );
}

/** One line saying what state something is in. */
export function StateLine({ tone = "neutral", className, children, ...rest }: Props) {
  return (
    <span className={clsx("flex h-5.5 items-center gap-1.5 rounded-sm px-2 text-xs", tones[tone], className)} {...rest}>
      <span className="size-1.5 shrink-0 rounded-full bg-current" />
      <span className="truncate">{children}</span>
    </span>
  );
}
