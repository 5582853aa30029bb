/** Go's errors begin in lower case. A first word that is a path or a key keeps its spelling. */
export const sentence = (text: string) => text.replace(/^[a-z](?=[a-z]*[ ,:])/, (first) => first.toUpperCase());

/** 12345 as "12,345". Intl would cost start-up 12 ms. */
export const grouped = (count?: number) => count?.toString().replace(/\B(?=(\d{3})+$)/g, ",");

export const plural = (count: number, noun: string) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

export function compact(count: number): string {
  if (count < 1000) return String(count);
  const [size, unit] = count < 999_500 ? [count / 1000, "k"] : [count / 1_000_000, "M"];
  return `${Number(size.toFixed(size < 10 ? 1 : 0))}${unit}`;
}

export function duration(ms: number): string {
  if (ms < 100) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const bytes = (size: number) => compact(size).replace(/[kM]?$/, " $&B");

export function ago(time: string, now = Date.now()): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
}

/** "14:00", with the weekday when that is not today. */
export function clockTime(time: string): string {
  const date = new Date(time);
  const weekday = date.toDateString() === new Date().toDateString() ? undefined : "short";
  return date.toLocaleTimeString(undefined, { weekday, hour: "numeric", minute: "2-digit" });
}
