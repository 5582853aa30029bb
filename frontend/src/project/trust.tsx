import { showDialog } from "@/ui/dialogs";
import { lazy } from "@/ui/lazy";

const TrustDialog = lazy(() => import("./TrustDialog"));

export type TrustAnswer = "trusted" | "without";

/** `without` labels a way to go on without trusting. */
export const askForTrust = (boardId: number, without?: string) =>
  showDialog<TrustAnswer>((close) => <TrustDialog boardId={boardId} without={without} close={close} />);
