import clsx from "clsx";
import { CircleAlert, type LucideIcon } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import { type Tone, tones } from "./Badge";
import { Button } from "./Button";
import { sentence } from "./format";
import { Spinner } from "./Spinner";

type EmptyProps = { icon: LucideIcon; title: string; actions?: ReactNode; children?: ReactNode };

export function Empty({ icon: Icon, title, actions, children }: EmptyProps) {
  return (
    <div className="m-auto flex h-full max-w-100 flex-col items-center justify-center gap-1.5 p-6 text-center">
      <Icon className="mb-1 size-6 text-muted" strokeWidth={1.5} />
      <h2 className="font-semibold">{title}</h2>
      {children && <div className="wrap-anywhere whitespace-pre-wrap text-muted">{children}</div>}
      {actions && <div className="mt-2 flex flex-wrap justify-center gap-2">{actions}</div>}
    </div>
  );
}

export function Failed({ error, retry }: { error: Error; retry: () => void }) {
  return (
    <Empty icon={CircleAlert} title="This could not be shown" actions={<Button onClick={retry}>Try again</Button>}>
      {sentence(error.message)}
    </Empty>
  );
}

/** Appears only after a moment, so that quick loads do not flicker. */
export function Loading() {
  return (
    <div className="flex h-full items-center justify-center gap-2 p-6 text-muted transition-opacity delay-300 starting:opacity-0">
      <Spinner /> Loading
    </div>
  );
}

type Query<T> = { data: T | undefined; error: Error | null; refetch: () => unknown };

/** Draws a query's data, or its loading or failed state. */
export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ReactNode }) {
  const { data, error } = query;
  if (data === undefined) return error ? <Failed error={error} retry={() => query.refetch()} /> : <Loading />;
  // What was read before stays, with anything typed into it, but is not passed off as current.
  return (
    <>
      {error && (
        <Notice
          tone="bad"
          className="m-2 shrink-0"
          actions={<Button onClick={() => query.refetch()}>Try again</Button>}
        >
          {sentence(error.message)}
        </Notice>
      )}
      {children(data)}
    </>
  );
}

type NoticeProps = { tone?: Tone; actions?: ReactNode; className?: string; children: ReactNode };

export function Notice({ tone = "neutral", actions, className, children }: NoticeProps) {
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={clsx("flex flex-wrap items-center gap-2 rounded-md px-3 py-2", tones[tone], className)}
    >
      <div className="wrap-anywhere min-w-0 flex-1 basis-48 whitespace-pre-wrap">{children}</div>
      {actions && <div className="flex flex-wrap gap-2 text-text">{actions}</div>}
    </div>
  );
}

/** Waits for a part that loads on first use, and keeps a fault in it from blanking the window. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  render() {
    if (this.state.error) return <Failed error={this.state.error} retry={() => this.setState({ error: undefined })} />;
    return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
  }
}
