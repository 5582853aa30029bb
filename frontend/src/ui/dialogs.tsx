import { Fragment, type ReactNode } from "react";
import { create } from "zustand";
import { lazy } from "./lazy";

type Open = { id: number; content: ReactNode };

const useDialogs = create(() => ({ open: [] as Open[], opened: 0 }));

/** Shows a dialog above any others. Resolves to what it passes to `close`. */
export function showDialog<T = void>(draw: (close: (result?: T) => void) => ReactNode): Promise<T | undefined> {
  return new Promise((resolve) => {
    const id = useDialogs.getState().opened;
    const content = draw((result) => {
      useDialogs.setState(({ open }) => ({ open: open.filter((dialog) => dialog.id !== id) }));
      resolve(result);
    });
    useDialogs.setState(({ open }) => ({ open: [...open, { id, content }], opened: id + 1 }));
  });
}

export const isDialogOpen = () => useDialogs.getState().open.length > 0;

export function Dialogs() {
  return useDialogs((state) => state.open).map(({ id, content }) => <Fragment key={id}>{content}</Fragment>);
}

const Confirm = lazy(() => import("./Confirm"));
const AskText = lazy(() => import("./AskText"));

export type Confirmation = { title: string; description?: ReactNode; action: string; danger?: boolean };

export async function confirm(question: Confirmation): Promise<boolean> {
  return (await showDialog<boolean>((close) => <Confirm {...question} close={close} />)) === true;
}

export type TextQuestion = {
  title: string;
  description?: string;
  label: string;
  action: string;
  initial?: string;
  /** Several lines, which may also be left empty. */
  long?: boolean;
  /** The dialog stays open, with the text and the error, when this fails. */
  save: (text: string) => Promise<unknown>;
};

export function askText(question: TextQuestion) {
  void showDialog((close) => <AskText {...question} close={close} />);
}
