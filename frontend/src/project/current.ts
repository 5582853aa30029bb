import { createContext, use } from "react";
import type { backlog } from "@/api";

export const CurrentProject = createContext<backlog.Project | undefined>(undefined);

/** The project that the window shows. Only the welcome page is drawn without one. */
export function useProject(): backlog.Project {
  const project = use(CurrentProject);
  if (!project) throw new Error("No project is open. Open a folder first.");
  return project;
}

/** The board with this id, or else the project's first. */
export const boardOf = (project: backlog.Project, id?: number) =>
  project.boards.find((board) => board.id === id) ?? (project.boards[0] as backlog.Board);

/** The project with this id, or else the first. */
export const projectOf = (projects: backlog.Project[], id: number) =>
  projects.find((project) => project.id === id) ?? projects[0];
