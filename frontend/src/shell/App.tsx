import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { backlog } from "@/api";
import { projectsQuery } from "@/api/backlog";
import { usePanelOpen } from "@/panel/state";
import { CurrentProject, projectOf } from "@/project/current";
import { useFollowCardThreads } from "@/ticket/TicketState";
import { Dialogs } from "@/ui/dialogs";
import { lazy } from "@/ui/lazy";
import { TicketLinks } from "@/ui/Markdown";
import { Boundary, Loaded } from "@/ui/States";
import { Toasts } from "@/ui/toasts";
import { useAppCommands } from "./appCommands";
import { useDrawnMark } from "./drawn";
import { isWide, openTicket, type Route, usePlace } from "./navigation";
import { PanelFrame } from "./PanelFrame";
import { CurrentPage } from "./pages";
import { useQuitQuestion } from "./quit";
import { Sidebar } from "./Sidebar";
import { useTheme } from "./theme";

const Panel = lazy(() => import("@/panel/Panel"));

export function App() {
  useTheme();
  useQuitQuestion();
  useDrawnMark();
  const { projectId, route } = usePlace();
  const projects = useQuery(projectsQuery());
  const project = projectOf(projects.data ?? [], projectId);
  const prefix = project?.prefix ?? "";
  const links = useMemo(() => ({ prefix, open: openTicket }), [prefix]);
  return (
    <CurrentProject value={project}>
      <TicketLinks value={links}>
        <Boundary>
          <Loaded query={projects}>
            {(all) =>
              project ? (
                <Workspace key={project.id} project={project} projects={all} route={route} />
              ) : (
                <main className="flex h-full flex-col">
                  <CurrentPage route={{ page: "welcome" }} />
                </main>
              )
            }
          </Loaded>
          <Dialogs />
        </Boundary>
        <Toasts />
      </TicketLinks>
    </CurrentProject>
  );
}

function Workspace({
  project,
  projects,
  route,
}: {
  project: backlog.Project;
  projects: backlog.Project[];
  route: Route;
}) {
  useAppCommands(project, route);
  useFollowCardThreads(project.id);
  const panelOpen = usePanelOpen() && !isWide(route);
  return (
    <div className="flex h-full">
      <Sidebar project={project} projects={projects} route={route} panelOpen={panelOpen} />
      <main className={`box my-2 flex min-w-0 flex-1 flex-col overflow-hidden ${panelOpen ? "" : "mr-2"}`}>
        <Boundary key={route.page}>
          <CurrentPage route={route} />
        </Boundary>
      </main>
      {panelOpen && (
        <PanelFrame>
          <Boundary>
            <Panel />
          </Boundary>
        </PanelFrame>
      )}
    </div>
  );
}
