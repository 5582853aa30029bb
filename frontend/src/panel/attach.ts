import { api, type turn } from "@/api";
import { toUpload } from "@/api/upload";

/** The media store's limit, checked here too so that a huge file is never read. */
const largest = 20 * 2 ** 20;

export async function attach(threadId: string, file: File): Promise<turn.Media> {
  if (file.size > largest) throw new Error(`${file.name} is larger than 20 MB, the most that can be attached.`);
  return api.Attach(threadId, await toUpload(file));
}
