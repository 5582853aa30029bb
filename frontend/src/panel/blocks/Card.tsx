import { Circle, CircleCheck, CircleMinus, CircleX, LoaderCircle, TriangleAlert } from "lucide-react";
import { api, type turn } from "@/api";
import { Badge } from "@/ui/Badge";
import { Editable } from "@/ui/Editable";
import { Markdown } from "@/ui/Markdown";
import { Menu, MenuItem } from "@/ui/Menu";
import { toastError } from "@/ui/toasts";
import { useFollowed, useTranscript } from "../thread";
import { Buttons } from "./Buttons";
import {
  type Checklist,
  type Edit,
  type Finding,
  isChecklist,
  isFinding,
  isObject,
  isPlan,
  rowStates,
  withValue,
} from "./cardData";
import { PlanCard } from "./PlanCard";

/** Draws the current version of the card that was first shown here. */
export function Card({ first }: { first: turn.Card }) {
  const follower = useFollowed();
  const card = useTranscript(({ cards }) => cards.find(({ id }) => id === first.id)) ?? first;
  const { schema, title, data, version, changedBy } = card;
  const edit: Edit = (path, value) =>
    api.EditCard(follower.threadId, { ...card, data: withValue(data, path, value) }).then(() => follower.read());
  return (
    <section aria-label={title || "Card"} className="box flex flex-col gap-1 px-3 py-2">
      <header className="flex items-baseline gap-2">
        <h3 className="wrap-anywhere min-w-0 flex-1 font-semibold">{title}</h3>
        {version > 1 && changedBy !== title && (
          <span className="text-muted text-xs">last changed by {changedBy.replace(/^You$/, "you")}</span>
        )}
      </header>
      {schema === "checklist" && isChecklist(data) ? (
        <Rows {...data} edit={edit} />
      ) : schema === "plan" && isPlan(data) ? (
        <PlanCard {...data} edit={edit} />
      ) : schema === "finding" && isFinding(data) ? (
        <Found {...data} />
      ) : (
        <Tree value={data} path={[]} edit={edit} />
      )}
    </section>
  );
}

const states = {
  pending: { title: "Pending", icon: Circle, colour: "text-muted" },
  running: { title: "Running", icon: LoaderCircle, colour: "text-accent" },
  ok: { title: "Done", icon: CircleCheck, colour: "text-good" },
  warn: { title: "Warning", icon: TriangleAlert, colour: "text-warn" },
  fail: { title: "Failed", icon: CircleX, colour: "text-bad" },
  skip: { title: "Skipped", icon: CircleMinus, colour: "text-muted" },
};

function Rows({ rows, edit }: Checklist & { edit: Edit }) {
  return (
    <ul>
      {rows.map(({ label, state, line }, index) => {
        const { title, icon: Icon, colour } = states[state];
        const path = ["rows", String(index)];
        return (
          <li key={index} className="flex items-start">
            <Menu
              trigger={
                <button type="button" aria-label={`${label}: ${title}`} className={`-ml-1 rounded-sm p-1.25 ${colour}`}>
                  <Icon />
                </button>
              }
            >
              {rowStates.map((other) => (
                <MenuItem
                  key={other}
                  icon={states[other].icon}
                  checked={other === state}
                  onSelect={() => edit([...path, "state"], other).catch(toastError)}
                >
                  {states[other].title}
                </MenuItem>
              ))}
            </Menu>
            <div className="min-w-0 flex-1">
              <Editable
                aria-label={`Row ${index + 1}`}
                className="py-0.5"
                value={label}
                save={(text) => edit([...path, "label"], text)}
              />
              {line && <p className="wrap-anywhere px-1.5 text-muted text-sm">{line}</p>}
            </div>
          </li>
        );
      })}
    </ul>
  );
}

function Found({ tone, headline, body, confidence, buttons }: Finding) {
  const { icon: Icon, colour } = states[tone];
  return (
    <div className="flex flex-col items-start gap-1.5 pb-1">
      <p className={`wrap-anywhere flex gap-1.5 font-medium ${colour}`}>
        <Icon className="mt-[3px]" />
        {headline}
      </p>
      {body && <Markdown text={body} />}
      {confidence && <Badge>{confidence} confidence</Badge>}
      {buttons && <Buttons buttons={buttons} />}
    </div>
  );
}

function Tree({ value, path, edit }: { value: unknown; path: string[]; edit: Edit }) {
  if (!isObject(value)) {
    const name = path.join(" ") || "Value";
    if (typeof value === "boolean") {
      return (
        <input
          type="checkbox"
          aria-label={name}
          className="m-1"
          checked={value}
          onChange={() => edit(path, !value).catch(toastError)}
        />
      );
    }
    const typed = (text: string) => (typeof value === "number" && Number.isFinite(Number(text)) ? Number(text) : text);
    return <Editable aria-label={name} value={String(value ?? "")} save={(text) => edit(path, typed(text))} />;
  }
  return (
    <ul className={path.length > 0 ? "ml-1 basis-full border-l pl-2" : undefined}>
      {Object.entries(value).map(([key, child]) => (
        <li key={key} className={`flex items-start ${isObject(child) ? "flex-wrap" : ""}`}>
          <span className="wrap-anywhere max-w-1/2 shrink-0 text-muted">
            {Array.isArray(value) ? `${Number(key) + 1}.` : key}
          </span>
          <Tree value={child} path={[...path, key]} edit={edit} />
        </li>
      ))}
    </ul>
  );
}
