import type { backlog } from "@/api";
import { showDialog } from "@/ui/dialogs";
import { lazy } from "@/ui/lazy";

const NewTicket = lazy(() => import("./NewTicket"));

export const newTicket = (preset: Partial<backlog.Draft> = {}) =>
  showDialog((close) => <NewTicket preset={preset} close={close} />);
