import { expect } from "@playwright/test";
import type { Display } from "./display";
import { built, freePort, Program } from "./processes";

export const keys = { tab: "\uE004", enter: "\uE007", escape: "\uE00C", control: "\uE009" };

const elementKey = "element-6066-11e4-a52e-4f735466cecf";
type Handle = { [elementKey]: string };

/** Runs in the page. An open dialog hides what is behind it; an exact name beats one that only begins alike. */
function control(name: string) {
  const scope = [...document.querySelectorAll("[role=dialog], [role=menu]")].at(-1) ?? document;
  const controls = "button, a, input, textarea, [role=option], [role^=menuitem], [role=tab]";
  const usable = [...scope.querySelectorAll<HTMLInputElement>(controls)].filter((el) => el.offsetWidth && !el.disabled);
  const nameOf = (el: HTMLInputElement) =>
    (el.ariaLabel ?? (el.labels?.[0]?.querySelector("span") ?? el.labels?.[0] ?? el).innerText)
      .replace(/\s+/g, " ")
      .trim();
  return usable.findLast((el) => nameOf(el) === name) ?? usable.find((el) => nameOf(el).startsWith(name)) ?? null;
}

/** The release window, driven through WebKitWebDriver. Every step waits for what it needs. */
export class NativeWindow {
  private driver?: Program;
  private address = "";

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly display: Display,
  ) {}

  async launch() {
    const port = await freePort();
    this.driver = new Program("WebKitWebDriver", [`--port=${port}`], { env: this.env, cwd: this.env.HOME });
    this.address = `http://127.0.0.1:${port}`;
    await expect(() => this.send("GET", "/status")).toPass({ intervals: [20] });
    const { sessionId } = await this.send<{ sessionId: string }>("POST", "/session", {
      capabilities: { alwaysMatch: { "webkitgtk:browserOptions": { binary: built("downbeat-native") } } },
    });
    this.address += `/session/${sessionId}`;
    await expect(async () => expect(await this.text()).not.toBe("")).toPass({ intervals: [20] });
  }

  get output() {
    return this.driver?.output ?? "";
  }

  private async send<T>(method: string, path: string, body?: object): Promise<T> {
    const request = { method, body: body && JSON.stringify(body), signal: AbortSignal.timeout(20_000) };
    const response = await fetch(this.address + path, request).catch((cause) => {
      throw new Error(`${path} got no answer`, { cause });
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  }

  /** Runs a function in the page. It cannot see the test's variables, so pass them as arguments. */
  evaluate<Args extends unknown[], T>(run: (...args: Args) => T, ...args: Args): Promise<Awaited<T>> {
    return this.send("POST", "/execute/sync", { script: `return (${run})(...arguments)`, args });
  }

  private async withControl(name: string, act: (path: string, handle: Handle) => Promise<unknown>) {
    await expect(async () => {
      const handle = (await this.evaluate(control, name)) as Handle | null;
      if (!handle) throw new Error(`No control is named "${name}". The window shows:\n${await this.text()}`);
      await act(`/element/${handle[elementKey]}`, handle);
    }).toPass({ intervals: [50], timeout: 30_000 });
  }

  /** Clicks the button, tab, card or menu item with this label or text. */
  click(name: string) {
    return this.withControl(name, (path) => this.send("POST", `${path}/click`, {}));
  }

  type(name: string, text: string) {
    return this.withControl(name, (path) => this.send("POST", `${path}/value`, { text }));
  }

  /** Types over whatever the field holds. */
  async fill(name: string, text: string) {
    await this.click(name);
    await this.press(keys.control, "a");
    await this.type(name, text);
  }

  /** Presses keys together, as in `press(keys.control, "k")`. */
  async press(...chord: string[]) {
    const actions = [
      ...chord.map((value) => ({ type: "keyDown", value })),
      ...chord.toReversed().map((value) => ({ type: "keyUp", value })),
    ];
    await this.send("POST", "/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  /** Drags a card onto the middle of the region with this label. */
  drag(name: string, region: string) {
    return this.withControl(name, async (_, origin) => {
      const target = await this.evaluate((label) => document.querySelector(`[aria-label="${label}"]`), region);
      const actions = [
        { type: "pointerMove", origin, x: 0, y: 0 },
        { type: "pointerDown", button: 0 },
        { type: "pointerMove", origin, x: 12, y: 12 },
        { type: "pointerMove", origin: target, x: 0, y: -4, duration: 50 },
        { type: "pointerMove", origin: target, x: 0, y: 0, duration: 50 },
        { type: "pointerUp", button: 0 },
      ];
      await this.send("POST", "/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
    });
  }

  /** The visible text of the window, or of the region with this label. */
  text(region?: string): Promise<string> {
    const selector = region ? `[aria-label="${region}"]` : "body";
    return this.evaluate((query) => document.querySelector<HTMLElement>(query)?.innerText ?? "", selector);
  }

  async sees(text: string, region?: string) {
    await expect.poll(() => this.text(region), { intervals: [50], timeout: 30_000 }).toContain(text);
  }

  async resize(width: number, height: number) {
    this.display.xdotool("windowsize", this.display.windowNamed("Downbeat"), String(width), String(height));
    await expect.poll(() => this.size()).toEqual([width, height]);
  }

  position() {
    return /Position: (\S+)/.exec(this.display.xdotool("getwindowgeometry", this.display.windowNamed("Downbeat")))?.[1];
  }

  size() {
    return this.evaluate(() => [innerWidth, innerHeight]);
  }

  async screenshot(path: string) {
    await this.evaluate(async () => {
      await document.fonts.ready;
      for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
    });
    this.display.capture("Downbeat", path);
  }

  /** Presses the window's close button. */
  askToClose() {
    this.display.xdotool("windowactivate", "--sync", this.display.windowNamed("Downbeat"), "key", "alt+F4");
  }

  async closed() {
    await expect(() => expect(this.text()).rejects.toThrow()).toPass({ intervals: [50] });
    await this.stop();
  }

  async restart() {
    this.askToClose();
    await this.closed();
    await this.launch();
  }

  /** A crash. */
  async kill() {
    process.kill(Number(this.display.xdotool("getwindowpid", this.display.windowNamed("Downbeat"))), "SIGKILL");
    await this.stop();
  }

  async stop() {
    await this.driver?.stop();
  }
}
