import type { ComponentType } from "react";
import { BoardPage } from "@/board/BoardPage";
import { lazy } from "@/ui/lazy";
import type { Route } from "./navigation";

type Pages = { [Name in Route["page"]]: ComponentType<Extract<Route, { page: Name }>> };

/** Each page gets its route as props. All but the board load on first use. */
const pages: Pages = {
  board: BoardPage,
  ticket: lazy(() => import("@/ticket/TicketPage")),
  files: lazy(() => import("@/files/FilesPage")),
  workflows: lazy(() => import("@/workflows/WorkflowsPage")),
  trash: lazy(() => import("@/board/TrashPage")),
  activity: lazy(() => import("@/board/ActivityPage")),
  settings: lazy(() => import("@/settings/SettingsPage")),
  welcome: lazy(() => import("@/project/WelcomePage")),
  setup: lazy(() => import("@/project/SetupPage")),
};

export function CurrentPage({ route }: { route: Route }) {
  const Page = (pages[route.page] ?? BoardPage) as ComponentType<Route>;
  return <Page {...route} />;
}
