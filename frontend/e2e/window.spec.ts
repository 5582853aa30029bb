import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, keys, test } from "./harness";
import { built } from "./harness/processes";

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

test.describe("with a run under way", () => {
  test.use({ agents: ["claude-code"] });

  test("quitting asks first, and leaves no process behind", async ({ native, world }) => {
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
    await native.click("Stop and quit");
    await expect.poll(() => world.agentProcesses()).toEqual([]);
    await native.closed();

    await native.launch();
    await native.sees("Thinking hard", "Transcript");
    await native.sees("This run was interrupted");
  });
});
