import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import type { backlog } from "@/api";
import { countsQuery, ticketsQuery } from "@/api/backlog";
import { parsed, remember, usePreference } from "@/api/preferences";
import type { Status } from "@/ticket/vocabulary";
import type { Scope } from "./scope";

const none: backlog.Summary[] = [];

function useColumn({ id, board, filter }: Scope, status: Status, counts: Record<string, number> | undefined) {
  const count = counts?.[status];
  const shown = !filter.statuses?.length || filter.statuses.includes(status);
  const foldKey = `folded:${id}:${status}`;
  const quiet = !filter.statuses?.length && (status === "cancelled" || (status === "backlog" && !count));
  const folded = parsed(usePreference(foldKey), quiet);
  const query = useInfiniteQuery({
    ...ticketsQuery(board.projectId, { ...filter, boardId: board.id, statuses: [status] }),
    enabled: shown && !folded,
    placeholderData: keepPreviousData,
  });
  const tickets = (!folded && query.data) || none;
  return { status, count, shown, folded, tickets, query, toggle: () => remember(foldKey, String(!folded)) };
}

/** The tickets of one status: a column of the board, a group of the list. */
export type Column = ReturnType<typeof useColumn>;

export function useColumns(scope: Scope) {
  const counts = useQuery({
    ...countsQuery(scope.board.projectId, { ...scope.filter, boardId: scope.board.id }),
    placeholderData: keepPreviousData,
  });
  const columns = [
    useColumn(scope, "backlog", counts.data),
    useColumn(scope, "todo", counts.data),
    useColumn(scope, "in_progress", counts.data),
    useColumn(scope, "in_review", counts.data),
    useColumn(scope, "done", counts.data),
    useColumn(scope, "cancelled", counts.data),
  ].filter((column) => column.shown);
  return { columns, counts };
}
