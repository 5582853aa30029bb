import { create } from "zustand";
import { parsed, recall, remember } from "@/api/preferences";

/** What fills the middle of the window. Each page has an entry in pages.tsx. */
export type Route =
  | { page: "board"; boardId?: number; viewId?: number }
  | { page: "ticket"; ticketKey: string; tab?: string }
  | { page: "files"; path?: string }
  | { page: "workflows"; workflow?: string }
  | { page: "trash" }
  | { page: "activity" }
  | { page: "settings"; pane?: string; engine?: string }
  | { page: "welcome" }
  | { page: "setup" };

/** Pages that take the agent panel's room too. */
export const isWide = ({ page }: Route) => page === "settings" || page === "welcome" || page === "setup";

type Place = { projectId: number; route: Route };

const useNavigation = create(() => ({
  here: { projectId: 0, route: { page: "board" } } as Place,
  behind: [] as Place[],
  ahead: [] as Place[],
}));

/** Returns to where the window was when it closed. */
export function restorePlace() {
  useNavigation.setState(({ here }) => ({ here: parsed(recall("place"), here) }));
  useNavigation.subscribe(({ here }) => remember("place", JSON.stringify(here)));
}

export const currentPlace = () => useNavigation.getState().here;

export const usePlace = () => useNavigation((state) => state.here);

export const useRoute = () => useNavigation((state) => state.here.route);

export function go(route: Route, projectId?: number) {
  useNavigation.setState(({ here, behind }) => ({
    here: { route, projectId: projectId ?? here.projectId },
    behind: [...behind.slice(-49), here],
    ahead: [],
  }));
}

/** Moves without adding a step for Back, as between the tabs of a page. */
export function replace(route: Route) {
  useNavigation.setState(({ here }) => ({ here: { ...here, route } }));
}

export function back() {
  useNavigation.setState(({ here, behind, ahead }) => ({
    here: behind.at(-1) ?? { ...here, route: { page: "board" } },
    behind: behind.slice(0, -1),
    ahead: [here, ...ahead.slice(0, 49)],
  }));
}

export function forward() {
  const { here, behind, ahead } = useNavigation.getState();
  if (ahead[0]) useNavigation.setState({ here: ahead[0], behind: [...behind, here], ahead: ahead.slice(1) });
}

export const openTicket = (ticketKey: string, tab?: string) => go({ page: "ticket", ticketKey, tab });

export const openSettings = (pane?: string, engine?: string) => go({ page: "settings", pane, engine });
