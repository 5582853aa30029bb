import clsx from "clsx";
import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "./Button";
import { Kbd } from "./Kbd";

type MenuProps = {
  trigger: ReactNode;
  align?: "start" | "end";
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
  children: ReactNode;
};

export function Menu({ trigger, align = "start", children, ...state }: MenuProps) {
  return (
    <DropdownMenu.Root modal={false} {...state}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          // An item may have put the focus elsewhere, as in a dialog that it opened.
          onCloseAutoFocus={(event) => document.activeElement !== document.body && event.preventDefault()}
          className="popup max-h-(--radix-dropdown-menu-content-available-height) min-w-44 max-w-80 overflow-y-auto p-1"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

/** A menu that is open at a point, as after a right click. */
export function MenuAt({
  x,
  y,
  onClose,
  children,
}: {
  x: number;
  y: number;
  onClose: () => void;
  children: ReactNode;
}) {
  return (
    <Menu open onOpenChange={onClose} trigger={<span className="fixed" style={{ left: x, top: y }} />}>
      {children}
    </Menu>
  );
}

type ItemProps = {
  icon?: LucideIcon;
  hint?: string;
  shortcut?: string;
  /** Set for one of several choices. */
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  onSelect: (event: Event) => void;
  children: ReactNode;
};

export function MenuItem({ icon: Icon, hint, shortcut, checked, danger, children, ...rest }: ItemProps) {
  const choice = checked === undefined ? {} : { role: "menuitemradio", "aria-checked": checked };
  return (
    <DropdownMenu.Item className={clsx("option py-1", danger && "text-bad")} {...choice} {...rest}>
      {Icon && <Icon className={danger ? undefined : "text-muted"} />}
      <span className="min-w-0 flex-1">
        <span className="block truncate">{children}</span>
        {hint && <span className="block text-muted text-sm">{hint}</span>}
      </span>
      {shortcut && <Kbd shortcut={shortcut} />}
      {checked !== undefined && <Check className={clsx("text-accent", !checked && "invisible")} />}
    </DropdownMenu.Item>
  );
}

export const MenuSeparator = () => <DropdownMenu.Separator className="-mx-1 my-1 border-t" />;

export const MenuLabel = ({ children }: { children: ReactNode }) => (
  <DropdownMenu.Label className="px-2 py-1 font-medium text-muted text-xs">{children}</DropdownMenu.Label>
);

export function MenuButton({ children, className, ...rest }: ComponentProps<typeof Button>) {
  return (
    <Button className={clsx("min-w-0 shrink!", className)} {...rest}>
      <span className="truncate">{children}</span>
      <ChevronDown className="size-3 opacity-70" />
    </Button>
  );
}

export type Choice<T> = { value: T; title: string; icon?: LucideIcon; hint?: string; disabled?: boolean };

type SelectProps<T> = {
  label: string;
  value: T | undefined;
  choices: readonly Choice<T>[];
  onChange: (value: T) => void;
  variant?: "ghost" | "secondary";
  disabled?: boolean;
  /** Further items, below the choices. */
  children?: ReactNode;
};

export function Select<T extends string>({ label, value, choices, onChange, children, ...look }: SelectProps<T>) {
  const current = choices.find((choice) => choice.value === value);
  const title = current?.title ?? (value || label);
  return (
    <Menu
      trigger={
        <MenuButton aria-label={title === label ? label : `${label}: ${title}`} icon={current?.icon} {...look}>
          {title}
        </MenuButton>
      }
    >
      {choices.map(({ value: choice, title, ...item }) => (
        <MenuItem key={choice} checked={choice === value} onSelect={() => onChange(choice)} {...item}>
          {title}
        </MenuItem>
      ))}
      {children}
    </Menu>
  );
}
