import { useEffect, useRef } from "react";
import { Button } from "./Button";

type Paged = { hasNextPage: boolean; isFetching: boolean; isError: boolean; fetchNextPage: () => unknown };

/** The end of a paged list: reads the next page when it comes into view. */
export function More({ query, upward }: { query: Paged; upward?: boolean }) {
  const { hasNextPage, isFetching, isError, fetchNextPage } = query;
  const end = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!end.current || !hasNextPage || isFetching || isError) return;
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && fetchNextPage());
    observer.observe(end.current);
    return () => observer.disconnect();
  }, [hasNextPage, isFetching, isError, fetchNextPage]);
  if (!hasNextPage) return null;
  return (
    <div className="relative flex h-9 shrink-0 items-center justify-center">
      <div ref={end} className={`pointer-events-none absolute h-150 w-px ${upward ? "top-0" : "bottom-0"}`} />
      <Button variant="ghost" onClick={() => fetchNextPage()}>
        {upward ? "Show earlier" : "Show more"}
      </Button>
    </div>
  );
}
