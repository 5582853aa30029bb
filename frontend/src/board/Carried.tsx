import { named } from "@/ticket/edits";
import { statusOf } from "@/ticket/vocabulary";
import { useSelection } from "./selection";
import type { Column } from "./useColumns";

/** What is being moved: a card under the pointer or, by keyboard, a line that says where it would land. */
export function Carried({ columns }: { columns: Column[] }) {
  const moving = useSelection((state) => state.moving);
  return (
    <div aria-live="assertive" className="pointer-events-none absolute inset-x-0 bottom-16 flex justify-center">
      {moving?.byKeyboard && moving.gap && (
        <p className="popup px-3 py-1.5">
          Moving {named(moving.keys)} to {statusOf(moving.gap.status).title}.{" "}
          <span className="text-muted">Arrows choose the place, Space drops, Esc puts back.</span>
        </p>
      )}
      {moving && !moving.byKeyboard && (
        <div
          id="carried"
          aria-hidden
          className="popup fixed top-2 left-2 w-48 translate-x-[-100vw] border-accent px-2.5 py-2"
        >
          <div className="text-muted text-sm">{named(moving.keys)}</div>
          <div className="truncate font-medium">
            {columns.flatMap(({ tickets }) => tickets).find(({ key }) => key === moving.keys[0])?.title}
          </div>
        </div>
      )}
    </div>
  );
}
