import {
  type CollisionDetection,
  DndContext,
  DragOverlay,
  PointerSensor,
  pointerWithin,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import { type ReactNode, useRef } from "react";
import { useProject } from "@/project/current";
import { named } from "@/ticket/edits";
import { type Status, statusOf } from "@/ticket/vocabulary";
import { aim, drop, pickUp, putBack, useSelection } from "./selection";
import type { Spot } from "./spots";
import type { Column } from "./useColumns";

const activation = { activationConstraint: { distance: 5 } };

/** Read from the page, because the rectangles that dnd-kit measured go stale as a virtual list scrolls. */
function gapAt({ x, y }: { x: number; y: number }): Spot | undefined {
  const column = document.elementFromPoint(x, y)?.closest<HTMLElement>("[data-status]");
  if (!column) return undefined;
  const above = [...column.querySelectorAll<HTMLElement>("[data-index]")].findLast((item) => {
    const { top, height } = item.getBoundingClientRect();
    return top + height / 2 < y;
  });
  return { status: column.dataset.status as Status, index: above ? Number(above.dataset.index) + 1 : 0 };
}

export function Dragging({ columns, children }: { columns: Column[]; children: ReactNode }) {
  const project = useProject();
  const pointer = useRef({ x: 0, y: 0 });
  const track: CollisionDetection = (state) => {
    pointer.current = state.pointerCoordinates ?? pointer.current;
    return pointerWithin(state);
  };
  return (
    <DndContext
      sensors={useSensors(useSensor(PointerSensor, activation))}
      collisionDetection={track}
      autoScroll={{ threshold: { x: 0.06, y: 0.1 }, layoutShiftCompensation: false }}
      accessibility={{ restoreFocus: false }}
      onDragStart={({ active }) => pickUp(columns, String(active.id))}
      onDragMove={() => aim(gapAt(pointer.current))}
      onDragEnd={() => {
        aim(gapAt(pointer.current));
        void drop(project.id, columns);
      }}
      onDragCancel={putBack}
    >
      {children}
      <DragOverlay dropAnimation={null} className="pointer-events-none">
        <Carried columns={columns} />
      </DragOverlay>
      <Announcement />
    </DndContext>
  );
}

function Carried({ columns }: { columns: Column[] }) {
  const keys = useSelection((state) => state.moving?.keys);
  if (!keys) return null;
  const first = columns.flatMap(({ tickets }) => tickets).find(({ key }) => key === keys[0]);
  return (
    <div className="popup border-accent px-2.5 py-2">
      <div className="text-muted text-sm">{named(keys)}</div>
      <div className="truncate font-medium">{first?.title}</div>
    </div>
  );
}

function Announcement() {
  const moving = useSelection((state) => (state.moving?.byKeyboard ? state.moving : undefined));
  return (
    <div aria-live="assertive" className="pointer-events-none absolute inset-x-0 bottom-16 flex justify-center">
      {moving?.gap && (
        <p className="popup px-3 py-1.5">
          Moving {named(moving.keys)} to {statusOf(moving.gap.status).title}.{" "}
          <span className="text-muted">Arrows choose the place, Space drops, Esc puts back.</span>
        </p>
      )}
    </div>
  );
}
