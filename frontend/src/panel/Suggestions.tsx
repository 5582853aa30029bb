import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useState } from "react";
import { api, type desktop } from "@/api";
import { useProject } from "@/project/current";
import { tokenAt } from "./draft";

type Token = NonNullable<ReturnType<typeof tokenAt>>;

/** The list that @ and / open above the composer. The caret stays in the composer, which passes its keys on. */
export function useSuggestions(
  text: string,
  caret: number,
  engine: string,
  onPick: (token: Token, picked: desktop.Suggestion) => void,
) {
  const projectId = useProject().id;
  const [dismissed, setDismissed] = useState("");
  const [marked, setMarked] = useState({ index: 0, text });
  const token = dismissed === text ? undefined : tokenAt(text, caret);
  const query = useQuery({
    queryKey: ["suggestions", projectId, engine, token?.trigger, token?.query],
    queryFn: () => (token ? api.Suggest(projectId, engine, token.trigger, token.query) : []),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const options = (token && query.data) || [];
  const index = marked.text === text ? marked.index : 0;

  /** Returns true when the key was the list's. */
  function onKeyDown(event: KeyboardEvent): boolean {
    const option = options[index];
    if (!token || !option) return false;
    const step = { ArrowDown: 1, ArrowUp: options.length - 1 }[event.key];
    if (step !== undefined) setMarked({ index: (index + step) % options.length, text });
    else if (event.key === "Escape") setDismissed(text);
    else if (event.key !== "Enter" && event.key !== "Tab") return false;
    else if (!query.isPlaceholderData) onPick(token, option);
    event.preventDefault();
    return true;
  }

  const list = token && options.length > 0 && (
    <div
      id="suggestions"
      role="listbox"
      aria-label="Suggestions"
      className="popup absolute inset-x-0 bottom-full mb-1.5 p-1"
    >
      {options.map((option, at) => (
        <div
          key={option.focus.kind + option.text}
          id={`suggestion-${at}`}
          role="option"
          tabIndex={-1}
          aria-selected={at === index}
          className="option hover:bg-raised aria-selected:bg-raised"
          onMouseDown={(event) => {
            event.preventDefault();
            onPick(token, option);
          }}
        >
          <span className="max-w-2/3 shrink-0 truncate text-muted text-sm">{option.text}</span>
          <span className="truncate">{option.focus.title}</span>
        </div>
      ))}
    </div>
  );
  const field = list ? { "aria-controls": "suggestions", "aria-activedescendant": `suggestion-${index}` } : {};
  return { list, field, onKeyDown };
}
