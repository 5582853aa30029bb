import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, keys, test } from "./harness";
import { built, Program, root } from "./harness/processes";

test("the native window drags cards, sends links to the system browser, and is raised by a second launch", async ({
  native,
  world,
  display,
}) => {
  const opened = join(world.dir, "opened");
  writeFileSync(join(world.dir, "bin/xdg-open"), `#!/bin/sh\nprintf %s "$1" > ${opened}\n`, { mode: 0o700 });
  world.init();
  world.tickets({ title: "Coupons", body: `See [the notes](<${world.modelUrl}/notes_(old)>).` });
  await native.launch();
  await native.drag("SHOP-1", "In progress");
  await native.sees("Coupons", "In progress");

  await native.click("SHOP-1");
  await native.click("the notes");
  await expect.poll(() => existsSync(opened) && readFileSync(opened, "utf8")).toBe(`${world.modelUrl}/notes_%28old%29`);
  await native.sees("Acceptance criteria");

  const window = display.windowNamed("Downbeat");
  display.xdotool("windowminimize", "--sync", window);
  execFileSync(built("downbeat-native"), { env: world.env });
  expect(display.windowNamed("Downbeat")).toBe(window);
});

test("a database that will not open is reported and left alone", async ({ native, world }) => {
  const database = join(world.dir, "data/downbeat.db");
  const junk = "not a database\n".repeat(100);
  mkdirSync(join(world.dir, "data"));
  writeFileSync(database, junk);
  await native.launch();
  await native.sees("downbeat.db");
  expect(readFileSync(database, "utf8")).toBe(junk);
});

test.describe("with an agent", () => {
  test.use({ agents: ["claude-code"] });

  test("quitting during a run asks first, and leaves no process behind", async ({ native, world }) => {
    world.init();
    await world.script("Think", [{ text: "Thinking hard" }, { hold: "never" }]);
    await native.launch();
    await native.type("Message", `Think${keys.enter}`);
    await native.sees("Thinking hard");
    expect(world.agentProcesses()).not.toEqual([]);

    native.askToClose();
    await native.sees("Quit with 1 run under way?");
    await native.click("Cancel");
    await native.sees("1 running");
    native.askToClose();
    await native.sees("Stop and quit");
    // The window may be gone before it can say that it took the keys.
    await native.press(keys.tab);
    await native.press(keys.enter).catch(() => {});
    await expect.poll(() => world.agentProcesses()).toEqual([]);
    await native.closed();

    await native.launch();
    await native.sees("Thinking hard", "Transcript");
    await native.sees("This run was interrupted");
  });

  test("a picture is pasted, and a file is dropped, from another program", async ({ native, world, display }) => {
    const source = join(world.dir, "offer");
    const compile = 'cc "$0" -o "$1" $(pkg-config --cflags --libs gtk+-3.0)';
    execFileSync("sh", ["-c", compile, join(import.meta.dirname, "harness/offer.c"), source]);
    world.init();
    await native.launch();
    const other = new Program(source, [join(root, "frontend/public/icon.png")], { env: world.env });
    try {
      const [offer, window] = [display.windowNamed("Offer"), display.windowNamed("Downbeat")];
      await native.click("Message");
      display.xdotool("windowactivate", "--sync", window, "key", "ctrl+v");
      await native.click("Leave out Pasted picture.png");

      // The two programs exchange messages at each move, and neither says when it has finished.
      const move = (over: string, x: number, y: number) =>
        display.xdotool("mousemove", "--window", over, `${x}`, `${y}`, "sleep", "0.15");
      await expect(async () => {
        move(offer, 20, 20);
        display.xdotool("mousedown", "1");
        move(offer, 60, 60);
        for (const x of [600, 1200, 1210]) move(window, x, 400);
        display.xdotool("mouseup", "1");
        await expect.poll(() => native.text("Agent"), { timeout: 3000 }).toContain("icon.png");
      }).toPass({ timeout: 30_000 });
      await native.click("Send");
      const shown = () =>
        native.evaluate(() => document.querySelector<HTMLImageElement>("[role=log] img")?.naturalWidth);
      await expect.poll(shown).toBe(128);
    } finally {
      await other.stop();
    }
  });
});
