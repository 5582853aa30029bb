import { CircleAlert, X } from "lucide-react";
import { create } from "zustand";
import { Button, IconButton } from "./Button";
import { sentence } from "./format";

type Toast = { text: string; failed?: boolean; action?: { label: string; run: () => void } };

const useToasts = create<Toast[]>(() => []);

const dismiss = (toast: Toast) => useToasts.setState((all) => all.filter((other) => other !== toast), true);

function show(toast: Toast) {
  useToasts.setState(
    (all) => [...all.filter((other) => other.failed && other.text !== toast.text).slice(-2), toast],
    true,
  );
  setTimeout(() => dismiss(toast), toast.failed ? 20_000 : 6000);
}

export const toast = (text: string, action?: Toast["action"]) => show({ text, action });

export const toastError = (error: unknown) =>
  show({ text: sentence(error instanceof Error ? error.message : String(error)), failed: true });

export function Toasts() {
  return (
    <div aria-live="polite" className="pointer-events-none fixed bottom-5 left-52 z-50 flex flex-col items-start gap-2">
      {useToasts().map((toast) => (
        <div
          key={toast.text}
          role={toast.failed ? "alert" : "status"}
          className="popup pointer-events-auto flex max-w-110 items-start gap-2 py-1.5 pr-1.5 pl-3"
        >
          {toast.failed && <CircleAlert className="mt-1.5 text-bad" />}
          <p className="wrap-anywhere max-h-40 overflow-y-auto whitespace-pre-wrap py-[3px]">{toast.text}</p>
          {toast.action && (
            <Button
              onClick={() => {
                dismiss(toast);
                toast.action?.run();
              }}
            >
              {toast.action.label}
            </Button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(toast)} />
        </div>
      ))}
    </div>
  );
}
