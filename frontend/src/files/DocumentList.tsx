import { File, FileText, Image } from "lucide-react";
import { Fragment, useState } from "react";
import type { library } from "@/api";
import { replace } from "@/shell/navigation";
import { Button } from "@/ui/Button";
import { Input } from "@/ui/Field";
import { NavHeading, NavItem } from "@/ui/Nav";

const icons = { markdown: FileText, image: Image, other: File };
const page = 200;

const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

type Props = { documents: library.Document[]; cut: boolean; current: string };

export function DocumentList({ documents, cut, current }: Props) {
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(page);
  const matching = documents
    .filter(({ path }) => path.toLowerCase().includes(filter.trim().toLowerCase()))
    .sort((a, b) => folderOf(a.path).localeCompare(folderOf(b.path)));
  return (
    <nav aria-label="Documents" className="flex w-[min(13rem,36%)] shrink-0 flex-col gap-2 border-r p-2">
      <Input
        aria-label="Filter documents"
        placeholder="Filter"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      <div className="flex min-h-0 flex-1 flex-col gap-px overflow-y-auto">
        {matching.slice(0, limit).map(({ path, kind }, at) => (
          <Fragment key={path}>
            {folderOf(path) !== folderOf(matching[at - 1]?.path ?? "") && (
              <NavHeading>
                <span className="wrap-anywhere">{folderOf(path)}</span>
              </NavHeading>
            )}
            <NavItem
              icon={icons[kind]}
              title={nameOf(path)}
              current={path === current}
              onClick={() => replace({ page: "files", path })}
            />
          </Fragment>
        ))}
        {matching.length > limit && <Button onClick={() => setLimit(limit + page)}>Show more</Button>}
        {matching.length === 0 && <p className="px-2 text-muted text-sm">No name matches.</p>}
        {cut && <p className="p-2 text-muted text-sm">The folder holds more than can be listed here.</p>}
      </div>
    </nav>
  );
}
