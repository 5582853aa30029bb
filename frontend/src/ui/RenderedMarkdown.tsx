import type { Root } from "mdast";
import { findAndReplace } from "mdast-util-find-and-replace";
import { type ReactNode, use } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Code } from "./Code";
import { Link } from "./Link";
import { TicketLinks } from "./Markdown";
import "./markdown.css";

const ticketLink = "#ticket/";

function linkTickets(prefix: string | undefined) {
  return (tree: Root) => {
    if (!prefix) return;
    findAndReplace(
      tree,
      [
        /(?<![\w-])([\p{Lu}\d]+)-\d+\b/gu,
        (key: string, found: string) =>
          found === prefix && { type: "link", url: ticketLink + key, children: [{ type: "text", value: key }] },
      ],
      { ignore: ["link", "linkReference"] },
    );
  };
}

function Anchor({ href = "", children }: { href?: string; children?: ReactNode }) {
  const tickets = use(TicketLinks);
  if (!tickets || !href.startsWith(ticketLink)) return <Link href={href}>{children}</Link>;
  return (
    <button
      type="button"
      className="select-text text-accent hover:underline"
      onClick={() => tickets.open(decodeURI(href.slice(ticketLink.length)))}
    >
      {children}
    </button>
  );
}

const components: Components = {
  a: Anchor,
  img: ({ src, alt }) => <Link href={src ?? ""}>{alt ? `Image: ${alt}` : "Image"}</Link>,
  pre: ({ node }) => {
    const code = node?.children[0];
    if (code?.type !== "element") return null;
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    return (
      <Code code={text.replace(/\n$/, "")} language={/language-(\S+)/.exec(String(code.properties.className))?.[1]} />
    );
  },
};

export default function RenderedMarkdown({ text }: { text: string }) {
  const prefix = use(TicketLinks)?.prefix;
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm, [linkTickets, prefix]]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
