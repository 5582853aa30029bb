import { create } from "zustand";
import { api } from ".";

const usePreferences = create<Record<string, string>>(() => ({}));

export async function loadPreferences() {
  usePreferences.setState(await api.Preferences());
}

let unsent: Record<string, string> = {};
let sending = Promise.resolve();

/** Kept across launches. An empty value forgets the key. */
export function remember(key: string, value: string) {
  if (recall(key) === value) return;
  usePreferences.setState({ [key]: value });
  unsent[key] = value;
  // Calls that are not awaited may arrive in any order.
  sending = sending.then(async () => {
    const batch = unsent;
    unsent = {};
    if (Object.keys(batch).length > 0) await api.Remember(batch).catch(console.error);
  });
}

export const recall = (key: string) => usePreferences.getState()[key] ?? "";

export const usePreference = (key: string) => usePreferences((all) => all[key] ?? "");

/** For a preference that `remember` was given as JSON. */
export function parsed<T>(value: string, otherwise: T): T {
  try {
    return JSON.parse(value) as T;
  } catch {
    return otherwise;
  }
}
