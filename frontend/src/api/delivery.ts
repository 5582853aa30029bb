import { api, type delivery } from ".";
import { live } from "./queries";

/** What comes from the repository is read anew each time it is shown. */
const fromDisk = { refetchOnMount: "always" } as const;

export const setupQuery = (boardId: number) => ({
  ...live(["setup", boardId], [`setup:${boardId}`, "focus"], () => api.Setup(boardId)),
  ...fromDisk,
});

export const attemptsQuery = (key: string) => live(["attempts", key], [`attempt:${key}`], () => api.Attempts(key));

export function diffQuery(attempt?: delivery.Attempt) {
  const { id, projectId = 0, key = "", number, threadId } = attempt ?? {};
  const follows = [`attempt:${key}`, `message:${threadId}`, `done:${threadId}`, "focus"];
  return {
    ...live(["diff", id], follows, () => api.Diff({ projectId, key, attempt: number })),
    ...fromDisk,
    enabled: !!attempt,
  };
}

export const landingQuery = (boardId: number) => live(["landing", boardId], ["setting"], () => api.Landing(boardId));
