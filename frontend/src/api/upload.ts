import type { desktop } from ".";

/** Reads a file into the form in which it crosses the bridge. */
export async function toUpload(file: File): Promise<desktop.Upload> {
  const address = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Is it a folder?`));
    reader.readAsDataURL(file);
  });
  return { name: file.name, data: address.split(",")[1] ?? "" };
}
