import clsx from "clsx";
import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import type { DropdownMenu } from "radix-ui";
import {
  type ComponentProps,
  cloneElement,
  createContext,
  type ReactElement,
  type ReactNode,
  use,
  useState,
} from "react";
import { Button } from "./Button";
import { Kbd } from "./Kbd";
import { lazy } from "./lazy";

export const MenuPopup = lazy(() => import("./MenuPopup"));

export const MenuParts = createContext({} as { Item: typeof DropdownMenu.Item });

type MenuProps = { trigger: ReactElement<ComponentProps<"button">>; align?: "start" | "end"; children: ReactNode };

export function Menu({ trigger, align, children }: MenuProps) {
  const [opener, setOpener] = useState<HTMLElement>();
  return (
    <>
      {cloneElement(trigger, {
        "aria-haspopup": "menu",
        "aria-expanded": !!opener,
        onClick: ({ currentTarget }) => setOpener(opener ? undefined : currentTarget),
      })}
      {opener && (
        <MenuPopup anchor={opener.getBoundingClientRect()} {...{ opener, align }} onClose={() => setOpener(undefined)}>
          {children}
        </MenuPopup>
      )}
    </>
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
  const { Item } = use(MenuParts);
  const choice = checked === undefined ? {} : { role: "menuitemradio", "aria-checked": checked };
  return (
    <Item className={clsx("option py-1", danger && "text-bad")} {...choice} {...rest}>
      {Icon && <Icon className={danger ? undefined : "text-muted"} />}
      <span className="min-w-0 flex-1">
        <span className="block truncate">{children}</span>
        {hint && <span className="block text-muted text-sm">{hint}</span>}
      </span>
      {shortcut && <Kbd shortcut={shortcut} />}
      {checked !== undefined && <Check className={clsx("text-accent", !checked && "invisible")} />}
    </Item>
  );
}

export const MenuSeparator = () => <hr className="-mx-1 my-1 border-t" />;

export const MenuLabel = ({ children }: { children: ReactNode }) => (
  <div className="px-2 py-1 font-medium text-muted text-xs">{children}</div>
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
