import clsx from "clsx";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { isComposing } from "./keys";

type Props = {
  title: string;
  description?: ReactNode;
  onClose: () => void;
  /** Leaves padding and the visible title to the content. */
  bare?: boolean;
  wide?: boolean;
  children?: ReactNode;
};

/** Open for as long as it is mounted. */
export function Dialog({ title, description, onClose, bare, wide, children }: Props) {
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Radix.Content
          {...(description ? {} : { "aria-describedby": undefined })}
          onEscapeKeyDown={(event) => isComposing(event) && event.preventDefault()}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
          }}
          className={clsx(
            "popup fixed inset-x-0 top-[12vh] mx-auto flex max-h-[78vh] flex-col overflow-y-auto",
            wide ? "w-160" : "w-120",
            !bare && "gap-3 p-5",
          )}
        >
          <Radix.Title className={bare ? "sr-only" : "wrap-anywhere font-semibold text-lg"}>{title}</Radix.Title>
          {description && (
            <Radix.Description className="wrap-anywhere whitespace-pre-wrap text-muted">
              {description}
            </Radix.Description>
          )}
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function DialogActions({ children }: { children: ReactNode }) {
  return <div className="mt-1 flex items-center justify-end gap-2">{children}</div>;
}
