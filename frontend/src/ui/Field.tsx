import clsx from "clsx";
import { type ComponentProps, type ReactNode, useImperativeHandle, useLayoutEffect, useRef } from "react";
import { isComposing } from "./keys";

export function Field({ label, help, children }: { label: string; help?: ReactNode; children: ReactNode }) {
  return (
    <div className="flex flex-col gap-1">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label className="flex flex-col gap-1">
        <span className="font-medium text-sm">{label}</span>
        {children}
      </label>
      {help && <p className="text-muted text-sm">{help}</p>}
    </div>
  );
}

/** `bare` leaves the frame to the surrounding element. */
type Framed = { bare?: boolean };

const frame = (bare?: boolean) => (bare ? "w-full bg-transparent outline-none" : "control");

export function Input({ bare, className, onKeyDown, ...rest }: ComponentProps<"input"> & Framed) {
  return (
    <input
      autoComplete="off"
      spellCheck={false}
      className={clsx(frame(bare), className)}
      onKeyDown={(event) => {
        if (!isComposing(event.nativeEvent)) onKeyDown?.(event);
        // WebKit would submit the form with the Enter that ends a composition.
        else if (event.key === "Enter" && !event.nativeEvent.isComposing) event.preventDefault();
      }}
      {...rest}
    />
  );
}

/** Grows with its text, up to any max-height. Keys that belong to an input method do not reach `onKeyDown`. */
export function Textarea({ bare, className, onKeyDown, ref, ...rest }: ComponentProps<"textarea"> & Framed) {
  const own = useRef<HTMLTextAreaElement>(null);
  useImperativeHandle(ref, () => own.current as HTMLTextAreaElement);
  useLayoutEffect(() => {
    const area = own.current;
    if (!area) return;
    area.style.height = "auto";
    if (area.value) area.style.height = `${area.scrollHeight + area.offsetHeight - area.clientHeight}px`;
  }, [rest.value]);
  return (
    <textarea
      ref={own}
      rows={1}
      className={clsx("block resize-none", frame(bare), className)}
      onKeyDown={(event) => isComposing(event.nativeEvent) || onKeyDown?.(event)}
      {...rest}
    />
  );
}

export function Check({ children, className, ...rest }: ComponentProps<"input">) {
  return (
    <label className={clsx("flex items-start gap-2", className)}>
      <input type="checkbox" className="mt-[3px] size-3.5 shrink-0" {...rest} />
      <span className="min-w-0">{children}</span>
    </label>
  );
}
