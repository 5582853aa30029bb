import { test as base, expect, type TestInfo } from "@playwright/test";
import { BrowserApp } from "./browser";
import { Display } from "./display";
import { NativeWindow } from "./native";
import { World } from "./world";

export { keys } from "./native";
export { expect };

type Fixtures = {
  /** The engine ids whose real programs are installed. Set it with `test.use`. */
  agents: string[];
  world: World;
  /** Call `launch` once the world is as the test needs it. */
  app: BrowserApp;
  native: NativeWindow;
};

function reportOnFailure(info: TestInfo, output: string) {
  if (info.status !== info.expectedStatus) console.log(output.slice(-4000));
}

export const test = base.extend<Fixtures, { display: Display }>({
  agents: [[], { option: true }],
  display: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const display = await Display.start();
      await use(display);
      await display.stop();
    },
    { scope: "worker" },
  ],
  world: async ({ agents, display }, use) => {
    const world = await World.create(agents, display.name);
    await use(world);
    await world.destroy();
  },
  app: async ({ world, page }, use, info) => {
    const errors: string[] = [];
    // Wails' own development script throws one on every page.
    page.on("pageerror", ({ stack = "" }) => stack.includes("/wails/ipc.js") || errors.push(stack));
    const app = new BrowserApp(world, page);
    await use(app);
    await app.stop();
    reportOnFailure(info, app.output);
    expect(errors).toEqual([]);
  },
  native: async ({ world, display }, use, info) => {
    const native = new NativeWindow(world.env, display);
    await use(native);
    if (info.status !== info.expectedStatus) await native.screenshot(info.outputPath("window.png")).catch(() => {});
    await native.stop();
    reportOnFailure(info, native.output);
  },
});
