import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useRef } from "react";
import { api, type delivery } from "@/api";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { sentence } from "@/ui/format";
import { More } from "@/ui/More";
import { Counts, DiffLine } from "./DiffLine";
import { type DiffRow, type Page, useDiffRows } from "./useDiffRows";

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export function DiffView({ diff }: { diff: delivery.Diff }) {
  const pages = useInfiniteQuery({
    queryKey: ["diff files", diff.attempt.boardId, diff.range],
    initialPageParam: 0,
    queryFn: ({ pageParam }) => (pageParam ? api.DiffFiles(diff.attempt.boardId, diff.range, pageParam) : diff.files),
    getNextPageParam: (_, all) => (all.flat().length < diff.fileCount ? all.flat().length : undefined),
    placeholderData: keepPreviousData,
  });
  const files = pages.data?.pages.flat() ?? diff.files;
  return <Files files={files} {...useDiffRows(diff, files)} more={<More query={pages} />} />;
}

type FilesProps = ReturnType<typeof useDiffRows> & { files: delivery.File[]; more: ReactNode };

function Files({ files, rows, want, setOpen, more }: FilesProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.id ?? index, [rows]),
    estimateSize: (index) => heightOf(rows[index]),
    paddingStart: 12,
    overscan: 12,
  });
  const current = rows[virtual.range?.startIndex ?? 0]?.file.path;
  const show = (path: string) =>
    virtual.scrollToIndex(
      rows.findIndex(({ file }) => file.path === path),
      { align: "start" },
    );

  return (
    <div className="@container flex min-h-0 flex-1">
      <FileList files={files} current={current} onPick={show} />
      <section ref={scroller} aria-label="Diff" className="min-w-0 flex-1 overflow-y-auto px-3">
        <div className="relative" style={{ height: virtual.getTotalSize() }}>
          {virtual.getVirtualItems().map(({ key, index, start }) => (
            <div
              key={key}
              ref={virtual.measureElement}
              data-index={index}
              className="absolute inset-x-0"
              style={{ top: start }}
            >
              <Row row={rows[index] as DiffRow} want={want} setOpen={setOpen} />
            </div>
          ))}
        </div>
        {more}
      </section>
    </div>
  );
}

function heightOf(row?: DiffRow): number {
  if (row?.kind === "unread") return 20 * Math.min(row.file.added + row.file.deleted + 4, 100);
  return row?.kind === "head" ? 34 : 20;
}

const folds = { binary: "A binary file.", generated: "A generated file.", huge: "A very large change." };

function Row({ row, want, setOpen }: { row: DiffRow } & Pick<FilesProps, "want" | "setOpen">) {
  const { file } = row;
  switch (row.kind) {
    case "head":
      return (
        <button
          type="button"
          aria-expanded={row.open}
          onClick={() => setOpen(file.path, !row.open)}
          className="flex min-h-8.5 w-full items-center gap-2 rounded-t-md border bg-raised px-2.5 py-1 text-left"
        >
          <ChevronRight className={clsx("size-3 text-muted", row.open && "rotate-90")} />
          <span className="wrap-anywhere min-w-0 flex-1 font-mono text-sm">
            {file.oldPath && <span className="text-muted">{file.oldPath} → </span>}
            {file.path}
          </span>
          {file.configures && <Badge tone="warn">changes what runs</Badge>}
          {file.mode && <Badge>mode {file.mode}</Badge>}
          {file.status !== "modified" && <Badge>{file.status}</Badge>}
          <Counts {...file} />
        </button>
      );
    case "line":
      return (
        <div className="border-x">
          <DiffLine numbered line={row.line} language={nameOf(file.path).split(".").at(-1)} />
        </div>
      );
    case "unread":
      return <Unread page={row.page} height={heightOf(row)} error={row.error} want={want} />;
    case "foot":
      return (
        <div className="pb-3">
          <div className="min-h-1.5 rounded-b-md border border-t-0">
            {file.fold && (!row.open || file.binary) && (
              <p className="flex h-9 items-center gap-2 px-3 text-muted">
                {folds[file.fold]}
                {!file.binary && <Button onClick={() => setOpen(file.path, true)}>Show it</Button>}
              </p>
            )}
          </div>
        </div>
      );
  }
}

function Unread({
  page,
  height,
  error,
  want,
}: {
  page: Page;
  height: number;
  error?: Error | null;
  want: (page: Page) => void;
}) {
  useEffect(() => want(page), [page, want]);
  return (
    <div className="border-x p-3 text-bad" style={{ minHeight: height }}>
      {error && sentence(error.message)}
    </div>
  );
}

function FileList({
  files,
  current,
  onPick,
}: {
  files: delivery.File[];
  current?: string;
  onPick: (path: string) => void;
}) {
  const scroller = useRef<HTMLElement>(null);
  const virtual = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 28,
  });
  return (
    <nav
      ref={scroller}
      aria-label="Changed files"
      className="@2xl:block hidden w-52 shrink-0 overflow-y-auto border-r p-2"
    >
      <div className="relative" style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, start }) => {
          const file = files[index] as delivery.File;
          return (
            <button
              type="button"
              key={file.path}
              title={file.path}
              aria-current={file.path === current || undefined}
              onClick={() => onPick(file.path)}
              style={{ top: start }}
              className="absolute inset-x-0 flex h-7 items-center gap-2 rounded-sm px-2 text-left text-sm hover:bg-raised aria-[current]:bg-raised"
            >
              <span className="flex-1 truncate">{nameOf(file.path)}</span>
              <Counts {...file} />
            </button>
          );
        })}
      </div>
    </nav>
  );
}
