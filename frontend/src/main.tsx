import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { projectsQuery } from "@/api/backlog";
import { followEvents } from "@/api/events";
import { loadPreferences } from "@/api/preferences";
import { queryClient } from "@/api/queries";
import { readBoard } from "@/board/useColumns";
import { projectOf } from "@/project/current";
import { App } from "@/shell/App";
import { runShortcut } from "@/shell/commands";
import { currentPlace, restorePlace } from "@/shell/navigation";
import { desktopDarkQuery } from "@/shell/theme";
import "./style.css";

addEventListener("keydown", runShortcut);
// Left to itself, the web view would replace the app with a dropped file or link.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());

async function readFirstPage() {
  const [projects] = await Promise.all([
    queryClient.fetchQuery(projectsQuery()).catch(() => []),
    loadPreferences(),
    queryClient.prefetchQuery(desktopDarkQuery()),
  ]);
  restorePlace();
  const { projectId, route } = currentPlace();
  const project = projectOf(projects, projectId);
  if (project && route.page === "board") await readBoard(project, route.boardId, route.viewId).catch(() => {});
}

followEvents();
// With the font and the board's tickets at hand, the first draw is also the last: nothing is measured twice.
void Promise.all([readFirstPage(), document.fonts.load('1em "Inter Variable"').catch(() => {})]).then(() => {
  createRoot(document.getElementById("root") as HTMLElement).render(
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>,
  );
});
