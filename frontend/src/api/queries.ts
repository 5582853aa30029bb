import { type Query, QueryClient, queryOptions, useMutation } from "@tanstack/react-query";
import { toastError } from "@/ui/toasts";

export const queryClient = new QueryClient({
  defaultOptions: {
    // The change feed says when data is stale, and nothing here crosses a network.
    queries: { staleTime: Infinity, gcTime: 60_000, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** Kinds of feed entry: "ticket" for any ticket, "thread:abc" for that thread alone. */
export type Follows = string[];

/** A query that is read again whenever any process changes what it follows. */
export const live = <T>(queryKey: unknown[], follows: Follows, queryFn: () => Promise<T>) =>
  queryOptions({ queryKey, queryFn, meta: { follows } });

export type Change = { kind: string; id: string };

/** An entry without an id stands for many. */
export const concerns = (follows: Follows, { kind, id }: Change) =>
  follows.some((name) => name === kind || (id ? name === `${kind}:${id}` : name.startsWith(`${kind}:`)));

const waiting = new Set<Query>();

/** A read that is under way may have missed the change. Cancelling it would starve the view under steady writes. */
async function reread(query: Query) {
  if (waiting.has(query)) return;
  waiting.add(query);
  if (query.state.fetchStatus === "fetching") await query.promise?.catch(() => {});
  waiting.delete(query);
  await queryClient.invalidateQueries({ predicate: (other) => other === query });
}

/** Reads again what these changes concern, or everything. */
export async function refresh(changes?: Change[]) {
  const predicate = ({ meta }: Query) =>
    !changes || changes.some((change) => concerns((meta?.follows ?? []) as Follows, change));
  await Promise.all(queryClient.getQueryCache().findAll({ predicate }).map(reread));
}

/** For a button: `run` starts the work, `busy` is true meanwhile, and a failure is shown as a toast. */
export function useAction<Input = void>(work: (input: Input) => Promise<unknown>) {
  const { mutate, isPending, isError } = useMutation({ mutationFn: work, onError: toastError });
  return { run: mutate, busy: isPending, failed: isError };
}
