import { useState } from "react";
import type { git } from "@/api";
import { Button } from "@/ui/Button";
import { plural } from "@/ui/format";
import { DiffLine } from "./DiffLine";

const kinds: Record<string, git.Line["kind"]> = { "+": "added", "-": "deleted", " ": "context" };

const step = 400;

/** A unified diff that came as text, such as the edit in a permission request. */
export function Patch({ text }: { text: string }) {
  const [shown, setShown] = useState(step);
  const lines = text
    .replace(/^--- .*\n\+\+\+ .*\n/, "")
    .replace(/\n$/, "")
    .split("\n");
  return (
    <div className="overflow-hidden rounded-md border">
      {lines.slice(0, shown).map((line, index) => {
        const kind = kinds[line.charAt(0)];
        return <DiffLine key={index} line={kind ? { kind, text: line.slice(1) } : { kind: "hunk", text: line }} />;
      })}
      {lines.length > shown && (
        <Button variant="ghost" className="w-full" onClick={() => setShown(shown + step)}>
          {plural(lines.length - shown, "more line")}
        </Button>
      )}
    </div>
  );
}
