import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { backlog } from "@/api";
import { countsQuery, ticketsQuery, viewsQuery } from "@/api/backlog";
import { parsed, remember, usePreference } from "@/api/preferences";
import { queryClient } from "@/api/queries";
import { type Status, statuses } from "@/ticket/vocabulary";
import { type Scope, scopeOf } from "./scope";

const none: backlog.Summary[] = [];

const columnQuery = ({ board, filter }: Scope, status: Status) =>
  ticketsQuery(board.projectId, { ...filter, boardId: board.id, statuses: [status] });

const scopeCounts = ({ board, filter }: Scope) => countsQuery(board.projectId, { ...filter, boardId: board.id });

/** Reads what a board's first draw needs. */
export async function readBoard(project: backlog.Project, boardId?: number, viewId?: number) {
  const scope = scopeOf(project, await queryClient.fetchQuery(viewsQuery(project.id)), boardId, viewId);
  await Promise.all([
    queryClient.prefetchQuery(scopeCounts(scope)),
    ...statuses.map(({ value }) => queryClient.prefetchInfiniteQuery(columnQuery(scope, value))),
  ]);
}

function useColumn(scope: Scope, status: Status, counts: Record<string, number> | undefined) {
  const { id, filter } = scope;
  const count = counts?.[status];
  const shown = !filter.statuses?.length || filter.statuses.includes(status);
  const foldKey = `folded:${id}:${status}`;
  const quiet = !filter.statuses?.length && (status === "cancelled" || (status === "backlog" && !count));
  const folded = parsed(usePreference(foldKey), quiet);
  const query = useInfiniteQuery({
    ...columnQuery(scope, status),
    enabled: shown && !folded,
    placeholderData: keepPreviousData,
  });
  const tickets = (!folded && query.data) || none;
  return { status, count, shown, folded, tickets, query, toggle: () => remember(foldKey, String(!folded)) };
}

/** The tickets of one status: a column of the board, a group of the list. */
export type Column = ReturnType<typeof useColumn>;

export function useColumns(wanted: Scope) {
  const [filter, applyFilter] = useState(wanted.filter);
  const scope = { ...wanted, filter };
  const counts = useQuery({
    ...scopeCounts(scope),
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

  // One filter is read at a time, so that typing over a large backlog does not queue a search for every key.
  const reading = counts.isPlaceholderData || columns.some(({ query }) => query.isPlaceholderData && query.isFetching);
  if (!reading && JSON.stringify(filter) !== JSON.stringify(wanted.filter)) applyFilter(wanted.filter);
  return { columns, counts };
}
