import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Spinner } from "./Spinner";

const variants = {
  primary: "border-transparent bg-accent text-on-accent enabled:hover:opacity-90 focus-visible:outline-offset-1",
  secondary: "bg-surface enabled:hover:bg-raised",
  ghost: "border-transparent text-muted enabled:hover:bg-text/6 enabled:hover:text-text",
  danger: "bg-surface text-bad enabled:hover:bg-bad-soft",
};

type ButtonProps = ComponentProps<"button"> & {
  variant?: keyof typeof variants;
  icon?: LucideIcon;
  /** Shows a spinner, and refuses a second press. */
  busy?: boolean;
};

export function Button({
  variant = "secondary",
  icon: Icon,
  busy,
  disabled,
  className,
  children,
  ...rest
}: ButtonProps) {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(
        "inline-flex h-6.5 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-sm border font-medium text-sm disabled:opacity-50",
        children === undefined ? "w-6.5" : variant === "ghost" ? "px-1.5" : "px-2.5",
        variants[variant],
        className,
      )}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: Omit<ButtonProps, "children"> & { label: string; icon: LucideIcon }) {
  return <Button variant="ghost" aria-label={label} title={label} {...rest} />;
}
