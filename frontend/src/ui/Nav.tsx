import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

type Props = { icon: LucideIcon; title: string; current?: boolean; onClick: () => void; children?: ReactNode };

export function NavItem({ icon: Icon, title, current, onClick, children }: Props) {
  return (
    <button
      type="button"
      aria-current={current ? "page" : undefined}
      onClick={onClick}
      className="flex h-7 shrink-0 items-center gap-2 rounded-sm px-2 text-left hover:bg-text/5 aria-[current]:bg-text/9 aria-[current]:font-medium"
    >
      <Icon className="text-muted" />
      <span className="truncate">{title}</span>
      {children}
    </button>
  );
}

export const NavHeading = ({ children }: { children: ReactNode }) => (
  <h2 className="mt-4 mb-1 px-2 font-medium text-muted text-xs">{children}</h2>
);
