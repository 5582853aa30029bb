import { createContext, memo } from "react";
import { lazy } from "./lazy";

/** Makes the keys of a project's tickets into links. */
export const TicketLinks = createContext<{ prefix: string; open: (key: string) => void } | undefined>(undefined);

const plain = ({ text }: { text: string }) => <div className="wrap-anywhere whitespace-pre-wrap">{text}</div>;

const Rendered = lazy(() => import("./RenderedMarkdown"), plain);

/** Longer text is shown as it is, because parsing it would hold up the window. */
const longest = 100_000;

/** Safe for anyone's text: HTML stays text, images are never fetched, and links open in the system browser. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return text.length > longest ? plain({ text }) : <Rendered text={text} />;
});
