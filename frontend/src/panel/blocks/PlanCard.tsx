import { Editable } from "@/ui/Editable";
import { Fold } from "@/ui/Fold";
import { toastError } from "@/ui/toasts";
import type { Edit, Plan } from "./cardData";

/** An epic and its tickets, before any exists. Each can be reworded or left out. */
export function PlanCard({ epic, tickets, edit }: Plan & { edit: Edit }) {
  const titleOf = (ref: string) => tickets.find((ticket) => ticket.ref === ref)?.title ?? ref;
  const text = (label: string, path: string[], value: string, className?: string) => (
    <Editable key={label} aria-label={label} className={className} value={value} save={(to) => edit(path, to)} />
  );
  return (
    <>
      {text("Epic", ["epic", "title"], epic.title, "-ml-1.5 font-medium")}
      {epic.body && text("The epic's description", ["epic", "body"], epic.body, "-ml-1.5 text-muted text-sm")}
      <ul className="flex flex-col gap-1 pb-1">
        {tickets.map(({ title, body, criteria = [], blockedBy = [], include = true }, index) => {
          const path = ["tickets", String(index)];
          const name = `ticket ${index + 1}`;
          return (
            <li key={index} className="flex items-start gap-0.5">
              <input
                type="checkbox"
                aria-label={`Include ${name}`}
                className="mt-[3px] size-3.5 shrink-0"
                checked={include}
                onChange={() => edit([...path, "include"], !include).catch(toastError)}
              />
              <div className="min-w-0 flex-1">
                {text(`Title of ${name}`, [...path, "title"], title, include ? "" : "text-muted line-through")}
                {blockedBy.length > 0 && (
                  <p className="wrap-anywhere px-1.5 text-muted text-sm">After {blockedBy.map(titleOf).join(", ")}</p>
                )}
                {(body || criteria.length > 0) && (
                  <Fold summary="Details" className="text-sm">
                    {body && text(`Description of ${name}`, [...path, "body"], body)}
                    {criteria.map((criterion, at) =>
                      text(`Criterion ${at + 1} of ${name}`, [...path, "criteria", String(at)], criterion, "border-l"),
                    )}
                  </Fold>
                )}
              </div>
            </li>
          );
        })}
      </ul>
    </>
  );
}
