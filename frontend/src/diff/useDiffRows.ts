import { useQueries } from "@tanstack/react-query";
import { useCallback, useRef, useState } from "react";
import { api, type delivery, type git } from "@/api";

export type Page = { path: string; oldPath?: string; offset: number };

export type DiffRow = { id: string; file: delivery.File } & (
  | { kind: "head"; open: boolean }
  | { kind: "line"; line: git.Line }
  | { kind: "unread"; page: Page; error?: Error | null }
  | { kind: "foot"; open: boolean }
);

const idOf = ({ path, offset }: Page) => `${offset} ${path}`;

/** A whole diff as one list of rows. Lines are read a page at a time, when the row that stands for them is drawn. */
export function useDiffRows({ attempt, range }: delivery.Diff, files: delivery.File[]) {
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const [wanted, setWanted] = useState<Page[]>([]);
  // While an agent keeps editing, a page shows its last lines until the new ones arrive.
  const last = useRef(new Map<string, delivery.Lines>());
  const results = useQueries({
    queries: wanted.map((page) => ({
      queryKey: ["lines", attempt.boardId, range, page],
      queryFn: () => api.DiffLines({ boardId: attempt.boardId, range, ...page }),
    })),
  });
  const errors = new Map<string, Error | null>();
  wanted.forEach((page, index) => {
    const { data, error = null } = results[index] ?? {};
    if (data) last.current.set(idOf(page), data);
    else if (error) last.current.delete(idOf(page));
    errors.set(idOf(page), error);
  });

  const rows: DiffRow[] = [];
  for (const file of files) {
    const open = toggled[file.path] ?? !file.fold;
    rows.push({ id: `head ${file.path}`, file, kind: "head", open });
    for (let offset = 0, more = open; more; ) {
      const page = { path: file.path, oldPath: file.oldPath, offset };
      const read = last.current.get(idOf(page));
      if (!read) {
        rows.push({ id: `unread ${idOf(page)}`, file, kind: "unread", page, error: errors.get(idOf(page)) });
        break;
      }
      rows.push(
        ...read.lines.map(
          (line, index): DiffRow => ({ id: `${offset + index} ${file.path}`, file, kind: "line", line }),
        ),
      );
      offset = read.next;
      more = offset > 0;
    }
    rows.push({ id: `foot ${file.path}`, file, kind: "foot", open });
  }

  const want = useCallback(
    (page: Page) => setWanted((all) => (all.some((other) => idOf(other) === idOf(page)) ? all : [...all, page])),
    [],
  );
  return { rows, want, setOpen: (path: string, open: boolean) => setToggled({ ...toggled, [path]: open }) };
}
