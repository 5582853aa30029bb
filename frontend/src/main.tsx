import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { projectsQuery } from "@/api/backlog";
import { followEvents } from "@/api/events";
import { loadPreferences } from "@/api/preferences";
import { queryClient } from "@/api/queries";
import { App } from "@/shell/App";
import { runShortcut } from "@/shell/commands";
import { restorePlace } from "@/shell/navigation";
import "./style.css";

addEventListener("keydown", runShortcut);
// Left to itself, the web view would replace the app with a dropped file or link.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());

followEvents();
void Promise.all([loadPreferences(), queryClient.prefetchQuery(projectsQuery())]).then(() => {
  restorePlace();
  createRoot(document.getElementById("root") as HTMLElement).render(
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>,
  );
});
