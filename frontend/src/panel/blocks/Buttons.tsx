import { type SetupAction, startSetup } from "@/agents/setups";
import { api, type turn } from "@/api";
import { useAction } from "@/api/queries";
import { openSettings } from "@/shell/navigation";
import { Button } from "@/ui/Button";
import { useFollowed } from "../thread";

type Action = (button: turn.Button, threadId: string) => unknown;

const setUp =
  (action: SetupAction): Action =>
  ({ engine = "" }) => {
    openSettings("agents", engine);
    return startSetup(engine, action);
  };

/** A button whose action is not here is not drawn. */
const actions: Partial<Record<turn.Button["action"], Action>> = {
  install: setUp("install"),
  "sign-in": setUp("sign-in"),
  settings: ({ pane, engine }) => openSettings(pane || "agents", engine),
  "retry-with": ({ engine }, threadId) => api.RetryWith(threadId, engine ?? ""),
  say: ({ message }, threadId) => api.Send({ threadId, text: message ?? "" }),
};

export function Buttons({ buttons }: { buttons: turn.Button[] }) {
  const { threadId } = useFollowed();
  const press = useAction(async (button: turn.Button) => actions[button.action]?.(button, threadId));
  return (
    <div className="flex flex-wrap gap-1.5 text-text empty:hidden">
      {buttons
        .filter(({ action }) => Object.hasOwn(actions, action))
        .map((button) => (
          <Button
            key={button.label}
            title={button.message}
            className="max-w-full"
            disabled={press.busy}
            onClick={() => press.run(button)}
          >
            <span className="truncate">{button.label}</span>
          </Button>
        ))}
    </div>
  );
}
