import { create } from "zustand";
import { api, type exchange } from "@/api";
import { onImportProgress } from "@/api/events";
import { toastError } from "@/ui/toasts";

/** `reading` tells one source from the next. `progress` is set while the import runs. */
export type Previewing = { name: "preview"; reading: number; progress?: { done: number; total: number } };

type Step = Previewing | { name: "done"; summary: exchange.Summary; boardId: number };

/** Outside any page, so that an import goes on while the person looks elsewhere. There is one at a time. */
const useImport = create<{ projectId?: number; step?: Step }>(() => ({}));

export const useStep = (projectId: number) =>
  useImport((state) => (state.projectId === projectId ? state.step : undefined));

export const startAgain = () => useImport.setState({ step: undefined });

export const showPreview = (projectId: number) =>
  useImport.setState({ projectId, step: { name: "preview", reading: Date.now() } });

export async function runImport(from: Previewing, target: exchange.Target, total: number) {
  const show = (step: Step) => useImport.setState({ projectId: target.projectId, step });
  const advance = (done: number) => show({ ...from, progress: { done, total } });
  const unsubscribe = onImportProgress(advance);
  advance(0);
  try {
    const summary = await api.Import(target).finally(unsubscribe);
    show({ name: "done", summary, boardId: target.boardId });
  } catch (error) {
    show(from);
    toastError(error);
  }
}
