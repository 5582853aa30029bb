import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import { useMemo } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import "./markdown.css";

const lowlight = createLowlight(common);

/** Longer code stays plain, because colouring it would hold up the window. */
const longest = 20_000;

export default function Highlighted({ code, language }: { code: string; language: string }) {
  return useMemo(
    () =>
      code.length <= longest && lowlight.registered(language)
        ? toJsxRuntime(lowlight.highlight(language, code), { Fragment, jsx, jsxs })
        : code,
    [code, language],
  );
}
