import { useEffect } from "react";
import { api } from "@/api";
import { onQuitRequest } from "@/api/events";
import { confirm } from "@/ui/dialogs";
import { plural } from "@/ui/format";
import { toastError } from "@/ui/toasts";

/** Asks before quitting with runs under way. */
export function useQuitQuestion() {
  useEffect(
    () =>
      onQuitRequest(async (runs) => {
        const agreed = await confirm({
          title: `Quit with ${plural(runs, "run")} under way?`,
          description:
            "The agents will be stopped. What they have said and changed is kept, and you can continue later.",
          action: "Stop and quit",
          danger: true,
        });
        await api.AnswerQuit(agreed).catch(toastError);
      }),
    [],
  );
}
