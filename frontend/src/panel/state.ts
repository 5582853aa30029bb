import { useEffect } from "react";
import { create } from "zustand";
import type { conductor, turn } from "@/api";
import { recall, remember, usePreference } from "@/api/preferences";
import { currentPlace, go, isWide } from "@/shell/navigation";

type PanelState = {
  /** What is on screen, which goes with the next message. */
  focus: turn.Focus[];
  /** The thread of the ticket on screen, shown in place of the chosen one. */
  ticketThread: string;
  wantsKeyboard: boolean;
  /** Counts the messages sent. */
  sent: number;
};

export const usePanel = create<PanelState>(() => ({ focus: [], ticketThread: "", wantsKeyboard: false, sent: 0 }));

export const usePanelOpen = () => !usePreference("panelClosed");

const openPanel = () => remember("panelClosed", "");

export const togglePanel = () => remember("panelClosed", recall("panelClosed") ? "" : "true");

export function focusComposer() {
  openPanel();
  usePanel.setState({ wantsKeyboard: true });
}

/** An empty id shows a new thread, which is made when its first message is sent. */
export function showThread(projectId: number, threadId: string) {
  openPanel();
  remember(`thread:${projectId}`, threadId);
  usePanel.setState({ ticketThread: "" });
}

/** Goes to a thread, wherever it is. */
export function openThread({ id, projectId, ticketKey }: conductor.Thread) {
  const here = currentPlace();
  if (ticketKey) go({ page: "ticket", ticketKey }, projectId);
  else if (here.projectId !== projectId || isWide(here.route)) go({ page: "board" }, projectId);
  showThread(projectId, id);
}

export function useShownThread(projectId: number): string {
  const chosen = usePreference(`thread:${projectId}`);
  return usePanel((state) => state.ticketThread) || chosen;
}

export function showTicketThread(threadId: string) {
  openPanel();
  usePanel.setState({ ticketThread: threadId });
}

/** Shows a ticket's thread in the panel for as long as the ticket is on screen. */
export function useTicketThread(threadId = "") {
  useEffect(() => {
    usePanel.setState({ ticketThread: threadId });
    return () => usePanel.setState({ ticketThread: "" });
  }, [threadId]);
}

/** Says what a page is showing, so that "this ticket" means something to the agent. */
export function useFocus(focus: turn.Focus[]) {
  const json = JSON.stringify(focus);
  useEffect(() => {
    usePanel.setState({ focus: JSON.parse(json) });
    return () => usePanel.setState({ focus: [] });
  }, [json]);
}
