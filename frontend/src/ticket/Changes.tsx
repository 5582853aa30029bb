import type { UseQueryResult } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import type { delivery } from "@/api";
import { DiffView } from "@/diff/DiffView";
import { Empty, Failed, Loading, Notice } from "@/ui/States";

export default function Changes({ diff: { data, error, refetch } }: { diff: UseQueryResult<delivery.Diff> }) {
  if (error) return <Failed error={error} retry={refetch} />;
  if (!data) return <Loading />;
  return (
    <div className="flex h-full flex-col">
      {data.skipped.length > 0 && (
        <Notice tone="warn" className="mx-3 mt-3 max-h-32 overflow-y-auto">
          These cannot be shown, and hold up a merge:
          {data.skipped.map(({ path, reason }) => `\n${path}: ${reason}`)}
        </Notice>
      )}
      {data.fileCount === 0 ? (
        <Empty icon={FileDiff} title="No changes yet">
          The agent's edits appear here as it makes them, committed or not.
        </Empty>
      ) : (
        <DiffView key={data.attempt.id} diff={data} />
      )}
    </div>
  );
}
