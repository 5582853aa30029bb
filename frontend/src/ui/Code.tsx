import clsx from "clsx";
import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { copyText } from "@/api/system";
import { IconButton } from "./Button";
import { lazy } from "./lazy";

const Highlighted = lazy(
  () => import("./highlight"),
  ({ code }) => code,
);

export function Syntax({ code, language }: { code: string; language?: string }) {
  return language ? <Highlighted code={code} language={language} /> : code;
}

type Props = {
  code: string;
  language?: string;
  /** Wrapped, nothing can hide beyond the right edge. */
  wrap?: boolean;
  className?: string;
};

export function Code({ code, language, wrap, className }: Props) {
  const [copied, setCopied] = useState(false);
  return (
    <div className={clsx("group/code relative min-w-0 rounded-md border bg-surface", className)}>
      <pre className={clsx("max-h-96 overflow-auto px-2.5 py-2 text-sm", wrap && "wrap-anywhere whitespace-pre-wrap")}>
        <code>
          <Syntax code={code} language={language} />
        </code>
      </pre>
      <IconButton
        icon={copied ? Check : Copy}
        label={copied ? "Copied" : "Copy"}
        variant="secondary"
        className="absolute top-1 right-1 opacity-0 focus-visible:opacity-100 group-hover/code:opacity-100"
        onClick={() => copyText(code).then(() => setCopied(true))}
        onPointerLeave={() => setCopied(false)}
      />
    </div>
  );
}
