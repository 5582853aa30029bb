import type { ReactNode } from "react";

/** The middle of the window: a header with the page's actions, above its content. */
export function Page({ title, actions, children }: { title: ReactNode; actions?: ReactNode; children: ReactNode }) {
  return (
    <>
      <header className="flex h-11.5 shrink-0 items-center gap-2 border-b px-3.5">
        <div className="flex min-w-0 flex-1 items-center gap-2">
          {typeof title === "string" ? <h1 className="truncate font-semibold">{title}</h1> : title}
        </div>
        {actions}
      </header>
      <div className="relative flex min-h-0 flex-1 flex-col">{children}</div>
    </>
  );
}

type SectionProps = { title: string; description?: ReactNode; actions?: ReactNode; children: ReactNode };

export function Section({ title, description, actions, children }: SectionProps) {
  return (
    <section aria-label={title} className="flex flex-col gap-2">
      <div className="flex min-h-6.5 items-center gap-2">
        <div className="min-w-0 flex-1">
          <h2 className="font-semibold">{title}</h2>
          {description && <p className="text-muted text-sm">{description}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}

export const Rows = ({ children }: { children: ReactNode }) => <ul className="box divide-y">{children}</ul>;

/** One of Rows: a name, a quieter line below it, and controls on the right. */
export function Row({ title, detail, children }: { title: ReactNode; detail?: ReactNode; children?: ReactNode }) {
  return (
    <li className="flex items-center gap-2 px-3.5 py-2.5">
      <div className="wrap-anywhere min-w-0 flex-1">
        <div className="font-medium">{title}</div>
        {detail && <div className="text-muted text-sm">{detail}</div>}
      </div>
      {children}
    </li>
  );
}
