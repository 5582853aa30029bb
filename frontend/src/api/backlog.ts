import { infiniteQueryOptions } from "@tanstack/react-query";
import { api, type backlog } from ".";
import { live } from "./queries";

export const projectsQuery = () => live(["projects"], ["project"], api.Projects);

export const viewsQuery = (projectId: number) => live(["views", projectId], ["view"], () => api.Views(projectId));

export const labelsQuery = (projectId: number) => live(["labels", projectId], ["ticket"], () => api.Labels(projectId));

export const countsQuery = (projectId: number, filter: backlog.Filter) =>
  live(["counts", projectId, filter], ["ticket"], () => api.TicketCounts(projectId, filter));

// A ticket's page shows the tickets linked to it too, so it follows them all.
export const ticketQuery = (key: string) => live(["ticket", key], ["ticket"], () => api.Ticket(key));

export const searchQuery = (projectId: number, text: string) =>
  live(["search", projectId, text], ["ticket"], () => api.SearchTickets(projectId, text));

export const ticketsQuery = (projectId: number, filter: backlog.Filter) =>
  infiniteQueryOptions({
    queryKey: ["tickets", projectId, filter],
    meta: { follows: ["ticket"] },
    initialPageParam: "",
    // The first page fills a screen; later ones are larger, because a change reads them all again.
    queryFn: ({ pageParam: cursor }) => api.Tickets({ projectId, filter, cursor, limit: cursor ? 200 : 30 }),
    getNextPageParam: (page) => page.nextCursor || undefined,
    select: flatten,
  });

const flatten = ({ pages }: { pages: backlog.Page[] }) => pages.flatMap((page) => page.tickets);
