import clsx from "clsx";
import {
  ArrowDown,
  Bot,
  Braces,
  Columns2,
  GitFork,
  ListOrdered,
  type LucideIcon,
  MessageCircleQuestion,
  MessagesSquare,
  Repeat,
  Rows3,
  SquareTerminal,
  Workflow,
  Wrench,
} from "lucide-react";
import { Fragment } from "react";
import type { flows } from "@/api";
import { Badge, type Tone } from "@/ui/Badge";

const icons: Record<flows.Shape["kind"], LucideIcon> = {
  agent: Bot,
  command: SquareTerminal,
  tool: Wrench,
  ask: MessageCircleQuestion,
  workflow: Workflow,
  function: Braces,
  conversation: MessagesSquare,
  steps: ListOrdered,
  branch: GitFork,
  parallel: Columns2,
  loop: Repeat,
  foreach: Rows3,
};

const tones: Partial<Record<flows.StepState["state"], Tone>> = {
  running: "accent",
  waiting: "warn",
  done: "good",
  excused: "warn",
  failed: "bad",
};

type Props = { steps: flows.Shape[]; states: flows.StepState[]; sideBySide?: boolean };

/** Steps in order run down the page. Arms and parallel steps stand side by side, and a group frames its own. */
export function Diagram({ steps, states, sideBySide }: Props) {
  return (
    <div className={clsx("flex gap-1", sideBySide ? "flex-wrap items-start *:flex-1 *:basis-36" : "flex-col")}>
      {steps.map((step, index) => (
        <Fragment key={step.id}>
          {index > 0 && !sideBySide && <ArrowDown aria-hidden className="mx-auto text-muted" />}
          <Step step={step} states={states} />
        </Fragment>
      ))}
    </div>
  );
}

function Step({ step, states }: { step: flows.Shape; states: flows.StepState[] }) {
  const { id, name, kind, detail, children, optional, retries } = step;
  const Icon = icons[kind];
  const now = states.find((state) => state.id === id);
  const notes = [kind, optional && "optional", retries > 0 && `up to ${retries + 1} attempts`];
  return (
    <figure
      aria-label={`Step ${name}`}
      className={clsx("box flex min-w-0 flex-col gap-1 px-3 py-2", children.length > 0 && "border-dashed bg-window!")}
    >
      <figcaption className="flex flex-wrap items-center gap-x-1.5">
        <Icon className="text-muted" />
        <span className="wrap-anywhere font-medium">{name}</span>
        <span className="flex-1 text-muted text-sm">{notes.filter(Boolean).join(" · ")}</span>
        {now && now.state !== "pending" && <Badge tone={tones[now.state]}>{now.state}</Badge>}
      </figcaption>
      {step.if && <p className="wrap-anywhere font-mono text-accent text-xs">if {step.if}</p>}
      {detail && (
        <p title={detail} className="wrap-anywhere line-clamp-2 font-mono text-muted text-xs">
          {detail}
        </p>
      )}
      {now?.line && children.length === 0 && <p className="wrap-anywhere text-muted text-sm">{now.line}</p>}
      {children.length > 0 && (
        <Diagram steps={children} states={states} sideBySide={kind === "parallel" || kind === "branch"} />
      )}
    </figure>
  );
}
