import { useQuery } from "@tanstack/react-query";
import { api, type conductor } from ".";
import { live } from "./queries";

/** The feed entries after which a thread's state may differ. */
const states = ["thread", "run", "pending", "done", "progress"];

export const threadsQuery = (query: conductor.ThreadQuery) =>
  live(["threads", query], states, () => api.Threads(query));

export const activeThreadsQuery = () => live(["active threads"], states, api.ActiveThreads);

export const cardThreadsQuery = (projectId: number) =>
  live(["card threads", projectId], [...states, "attempt"], async () =>
    Object.fromEntries((await api.CardThreads(projectId)).map((thread) => [thread.ticketKey, thread])),
  );

/** "engine" is raised by whatever learns that an engine was installed or signed in. */
const setUp = ["setting", "engine", "profiles"];

export const enginesQuery = () => live(["engines"], setUp, api.Engines);

export const availabilityQuery = (id: string) => ({
  ...live(["availability", id], setUp, () => api.CheckEngine(id, false)),
  refetchOnMount: "always" as const,
});

export const readyEngineQuery = (purpose: string) =>
  live(["ready engine", purpose], setUp, () => api.ReadyEngine(purpose));

export function useEngine(id: string | undefined) {
  return useQuery(enginesQuery()).data?.find(({ info }) => info.id === id || info.answersFor.includes(id ?? ""));
}
