export const writable = [
  { value: "project", title: "This project" },
  { value: "user", title: "All my projects" },
];

export const isWritable = (source: string) => writable.some(({ value }) => value === source);

export function sourceTitle(source: string) {
  if (source === "plugin:Downbeat") return "Built in";
  return writable.find(({ value }) => value === source)?.title ?? source.replace(/^plugin:(.*)/, "$1 plugin");
}
