import * as bound from "../../wailsjs/go/desktop/API";

export type * from "../../wailsjs/go/models";

export type Code =
  | "invalid"
  | "not-found"
  | "stale"
  | "refused"
  | "busy"
  | "conflict"
  | "confirm"
  | "untrusted"
  | "not-ready"
  | "internal";

/** A failed call. The message names the cause and the next step; the view branches on the code. */
export class Fault extends Error {
  readonly code: Code;

  constructor(cause: unknown) {
    const text = cause instanceof Error ? cause.message : String(cause);
    const [, code = "internal", message = text] = /^([a-z-]+): (.*)$/s.exec(text) ?? [];
    super(message);
    this.code = code as Code;
  }
}

export const hasCode = <C extends Code>(error: unknown, code: C): error is Fault & { code: C } =>
  error instanceof Fault && error.code === code;

/** The methods of app/desktop. They reject with a Fault. */
export const api = Object.fromEntries(
  Object.entries(bound).map(([name, method]) => [
    name,
    (...args: unknown[]) =>
      (method as (...args: unknown[]) => Promise<unknown>)(...args).catch((cause) => Promise.reject(new Fault(cause))),
  ]),
) as typeof bound;
