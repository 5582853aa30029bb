import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { createPortal } from "react-dom";
import { MenuParts } from "./Menu";

export type PopupProps = {
  /** What it opens beside. */
  anchor: Pick<DOMRect, "left" | "top" | "width" | "height">;
  opener?: HTMLElement;
  align?: "start" | "end";
  onClose: () => void;
  children: ReactNode;
};

/** An open menu. It is apart from Menu so that its code, and its cost for each closed menu, stay out of start-up. */
export default function MenuPopup({
  anchor: { left, top, width, height },
  opener,
  align = "start",
  onClose,
  children,
}: PopupProps) {
  return (
    <DropdownMenu.Root open modal={false} onOpenChange={onClose}>
      {createPortal(
        <DropdownMenu.Trigger asChild>
          <span aria-hidden className="pointer-events-none fixed" style={{ left, top, width, height }} />
        </DropdownMenu.Trigger>,
        document.body,
      )}
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          aria-labelledby={undefined}
          aria-label={opener?.ariaLabel ?? opener?.textContent ?? "Actions"}
          // A press on the opener closes the menu by itself.
          onInteractOutside={(event) => opener?.contains(event.target as Node) && event.preventDefault()}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            // An item may have put the focus elsewhere, as in a dialog that it opened.
            if (document.activeElement === document.body) opener?.focus();
          }}
          className="popup max-h-(--radix-dropdown-menu-content-available-height) min-w-44 max-w-80 overflow-y-auto p-1"
        >
          <MenuParts value={{ Item: DropdownMenu.Item }}>{children}</MenuParts>
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
