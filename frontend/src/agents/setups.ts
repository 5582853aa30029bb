import { create } from "zustand";
import { api, type terminal } from "@/api";
import { refresh } from "@/api/queries";
import { toastError } from "@/ui/toasts";

export type SetupAction = terminal.Request["action"];

/** An engine's install or sign-in command, running or finished. */
export type Setup = terminal.Started & { action: SetupAction; choice: number; ended?: terminal.Ended };

/** By engine. Kept outside the page, so that a command goes on, and its row turns ready, wherever the person is. */
export const useSetups = create<Record<string, Setup | undefined>>(() => ({}));

export async function startSetup(engine: string, action: SetupAction, choice = 0) {
  const earlier = useSetups.getState()[engine];
  if (earlier && !earlier.ended) return;
  await closeSetup(engine);
  const started = await api.StartTerminal({ engine, action, choice, columns: 90, rows: 16 });
  useSetups.setState({ [engine]: { ...started, action, choice } });
  awaitEnd(engine, started.id).catch(toastError);
}

async function awaitEnd(engine: string, id: string) {
  // No output ever reaches this offset, so the answer is the end.
  const { ended } = await api.ReadTerminal(id, Number.MAX_SAFE_INTEGER);
  await refresh([{ kind: "engine", id: engine }]);
  useSetups.setState(({ [engine]: setup }) => (setup?.id === id ? { [engine]: { ...setup, ended } } : {}));
}

export async function closeSetup(engine: string) {
  const setup = useSetups.getState()[engine];
  useSetups.setState({ [engine]: undefined });
  if (setup) await api.StopTerminal(setup.id);
}
