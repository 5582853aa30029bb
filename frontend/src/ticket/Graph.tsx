import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { api, type backlog } from "@/api";
import { live } from "@/api/queries";
import { openTicket } from "@/shell/navigation";
import { Loaded, Notice } from "@/ui/States";
import { isClosed, StatusIcon, TicketKey } from "./vocabulary";

const node = { width: 184, height: 76 };
const step = { x: node.width + 56, y: node.height + 16 };

/** An epic's tickets from left to right, each after those that it waits for. */
export default function Graph({ epic }: { epic: backlog.Summary }) {
  const graph = useQuery(live(["graph", epic.key], ["ticket"], () => api.EpicGraph(epic.key)));
  return <Loaded query={graph}>{(data) => <Drawing epic={epic.key} {...data} />}</Loaded>;
}

function Drawing({ epic, layers, cut }: backlog.Graph & { epic: string }) {
  const placed = new Map(
    layers.flatMap((layer, x) => layer.map((ticket, y) => [ticket.key, { ticket, x, y }] as const)),
  );
  const width = layers.length * step.x - 56;
  const height = Math.max(0, ...layers.map((layer) => layer.length)) * step.y;
  const edges = [...placed.values()].flatMap((to) =>
    to.ticket.blockedBy.flatMap((key) => {
      const from = placed.get(key);
      return from ? { from, to } : [];
    }),
  );
  return (
    <div className="h-full overflow-auto p-5">
      {cut && <Notice className="mb-3">This epic is too large to draw whole. Its first tickets are shown.</Notice>}
      <p className="mb-3 text-muted text-sm">
        A ticket waits for those that point to it. Dashed ones lie outside this epic.
      </p>
      <div className="relative" style={{ width, height }}>
        <svg width={width} height={height} role="img" aria-label="Dependencies" className="absolute fill-none">
          {edges.map(({ from, to }) => (
            <path
              key={`${from.ticket.key} ${to.ticket.key}`}
              d={arrow(from, to)}
              strokeWidth={1.5}
              strokeLinejoin="round"
              className={isClosed(from.ticket) ? "stroke-line-strong" : "stroke-muted"}
            >
              <title>{`${to.ticket.key} waits for ${from.ticket.key}`}</title>
            </path>
          ))}
        </svg>
        {[...placed.values()].map(({ ticket, x, y }) => (
          <button
            type="button"
            key={ticket.key}
            onClick={() => openTicket(ticket.key)}
            style={{ ...node, left: x * step.x, top: y * step.y }}
            className={clsx(
              "box absolute flex flex-col px-2.5 py-2 text-left hover:border-line-strong",
              ticket.parent !== epic && "border-line-strong border-dashed",
            )}
          >
            <span className="flex items-center gap-1.5">
              <StatusIcon status={ticket.status} />
              <TicketKey ticket={ticket} />
            </span>
            <span className="wrap-anywhere line-clamp-2 font-medium">{ticket.title}</span>
          </button>
        ))}
      </div>
    </div>
  );
}

type Cell = { x: number; y: number };

/** An arrow that skips layers runs through the gap between rows, so that it never seems to come from another ticket. */
function arrow(from: Cell, to: Cell): string {
  const middle = (cell: Cell) => cell.y * step.y + node.height / 2;
  const curve = (x: number, y0: number, y1: number) => `C${x - 28},${y0} ${x - 28},${y1} ${x},${y1}`;
  const [start, end] = [from.x * step.x + node.width, to.x * step.x - 2];
  const gap = (from.y + 1) * step.y - 8;
  const body =
    to.x - from.x > 1
      ? `${curve(start + 54, middle(from), gap)} H${end - 54} ${curve(end, gap, middle(to))}`
      : curve(end, middle(from), middle(to));
  return `M${start},${middle(from)} ${body} m-5,-4 l5,4 l-5,4`;
}
