import { type ClipboardEvent, useEffect } from "react";
import { api, type turn } from "@/api";
import { onDroppedPaths } from "@/api/events";
import { useAction } from "@/api/queries";
import { toUpload } from "@/api/upload";

/** The media store's limit, checked here too so that a huge file is never read. */
const largest = 20 * 2 ** 20;

/** A file, or the path of one. */
type Source = File | string;

async function attach(threadId: string, source: Source): Promise<turn.Media> {
  if (typeof source === "string") return api.AttachDropped(threadId, source);
  if (source.size > largest) throw new Error(`${source.name} is larger than 20 MB, the most that can be attached.`);
  return api.Attach(threadId, await toUpload(source));
}

/** WebKitGTK leaves a pasted picture out of the paste event, but lets the clipboard be read during it. */
async function clipboardPictures(): Promise<File[]> {
  const items = (await navigator.clipboard.read()).filter((item) => item.types.includes("image/png"));
  return Promise.all(items.map(async (item) => new File([await item.getType("image/png")], "Pasted picture.png")));
}

const inPanel = (x: number, y: number) => document.elementFromPoint(x, y)?.closest("aside");

/** Stores the files that are picked, pasted, or dropped anywhere on the panel. */
export function useAttaching(threadId: () => Promise<string>, onStored: (media: turn.Media) => void) {
  const { run, busy } = useAction(async (sources: Source[] | Promise<Source[]>) => {
    for (const source of await sources) onStored(await attach(await threadId(), source));
  });
  useEffect(() => onDroppedPaths((x, y, paths) => inPanel(x, y) && run(paths.filter(Boolean))), [run]);
  useEffect(() => {
    const onDrop = ({ x, y, dataTransfer }: DragEvent) => inPanel(x, y) && run([...(dataTransfer?.files ?? [])]);
    addEventListener("drop", onDrop);
    return () => removeEventListener("drop", onDrop);
  }, [run]);

  function onPaste({ clipboardData: { types, files } }: ClipboardEvent) {
    if (!types.includes("text/plain")) run(files.length > 0 ? [...files] : clipboardPictures());
  }
  return { run, busy, onPaste };
}
