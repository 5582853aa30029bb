import { api, type turn } from "@/api";

/** The media store's limit, checked here too so that a huge file is never read. */
const largest = 20 * 2 ** 20;

export async function attach(threadId: string, file: File): Promise<turn.Media> {
  if (file.size > largest) throw new Error(`${file.name} is larger than 20 MB, the most that can be attached.`);
  const address = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Is it a folder?`));
    reader.readAsDataURL(file);
  });
  return api.Attach(threadId, { name: file.name, data: address.split(",")[1] ?? "" });
}
