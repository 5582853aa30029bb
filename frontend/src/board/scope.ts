import { useQuery } from "@tanstack/react-query";
import type { backlog } from "@/api";
import { viewsQuery } from "@/api/backlog";
import { parsed, recall, remember, usePreference } from "@/api/preferences";
import { boardOf, useProject } from "@/project/current";

export type Layout = backlog.View["layout"];

/** A board or a saved view, with the filter and layout that the person last left it in. */
export type Scope = {
  id: string;
  board: backlog.Board;
  view?: backlog.View;
  /** Without the board. */
  filter: backlog.Filter;
  layout: Layout;
  /** Differs from the plain board, or from the view as saved. */
  modified: boolean;
};

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : !!value);

export const setFilter = (scopeId: string, filter: backlog.Filter) =>
  remember(
    `filter:${scopeId}`,
    JSON.stringify(Object.fromEntries(Object.entries(filter).filter(([, value]) => isSet(value)))),
  );

export const resetFilter = (scopeId: string) => remember(`filter:${scopeId}`, "");

export const setLayout = (scopeId: string, layout: Layout | "") => remember(`layout:${scopeId}`, layout);

export const isFiltered = (filter: backlog.Filter) => Object.values(filter).some(isSet);

export function scopeOf(project: backlog.Project, views: backlog.View[], boardId?: number, viewId?: number): Scope {
  const view = views.find(({ id }) => id === viewId);
  const board = boardOf(project, view?.filter.boardId ?? boardId);
  const id = view ? `view:${view.id}` : `board:${board.id}`;
  const chosen = recall(`filter:${id}`);
  const layout = (recall(`layout:${id}`) || view?.layout || "board") as Layout;
  const filter = parsed<backlog.Filter>(chosen, { ...view?.filter, boardId: undefined });
  return { id, board, view, filter, layout, modified: view ? !!chosen || layout !== view.layout : isFiltered(filter) };
}

/** Undefined until a saved view has been read. */
export function useScope(boardId?: number, viewId?: number): Scope | undefined {
  const project = useProject();
  const views = useQuery(viewsQuery(project.id));
  const scope = scopeOf(project, views.data ?? [], boardId, viewId);
  usePreference(`filter:${scope.id}`);
  usePreference(`layout:${scope.id}`);
  return viewId && views.isPending ? undefined : scope;
}
