import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./harness";

test("a wrong path and a plain folder each say what to do, and the backlog works with no agent", async ({
  app,
  page,
  world,
}) => {
  mkdirSync(join(world.dir, "home/notes"));
  await app.launch();
  const folder = page.getByRole("textbox", { name: "Folder" });
  await folder.fill("~/nowhere");
  await app.press("Open");
  await expect(page.getByRole("alert")).toContainText("There is no folder");
  await folder.fill(' "~/notes" ');
  await app.press("Open");
  await expect(page.getByRole("status")).toContainText("git init");
  await app.press("Use it for planning only");
  await expect(page.getByRole("listitem").filter({ hasText: "Claude Code" })).toContainText("Not installed");
  await app.press("Go to the board");

  await expect(app.panel).toContainText("No agent is ready");
  await app.send("Plan my week");
  await expect(app.panel.getByRole("log")).toContainText(/Plan my week.*set up an agent.*Capture a ticket/s);

  // A thread whose own agent is missing says which, and offers to install it.
  expect(() => world.cli("ask", "Plan my month", "--project", "NOTE")).toThrow("Claude Code was not found");
  await app.panel.getByTitle("Threads").click();
  await page.getByRole("option", { name: /Plan my month/ }).click();
  await expect(app.panel.getByRole("alert")).toContainText("Claude Code");
  await app.press("Install Claude Code");
  await expect(
    page.getByRole("navigation", { name: "Settings" }).getByRole("button", { name: "Agents" }),
  ).toHaveAttribute("aria-current");
});

test("an agent that hangs on its version check does not hold up the board", async ({ app, world }) => {
  writeFileSync(join(world.dir, "bin/claude"), "#!/bin/sh\nsleep 30\n", { mode: 0o700 });
  world.init();
  world.tickets("Coupons");
  await app.launch();
  await app.card("SHOP-1").dragTo(app.column("Done"), { steps: 5 });
  await expect.poll(() => app.keysIn("Done")).toEqual(["SHOP-1"]);
  await expect(app.panel).toContainText("What should we build?");
});

test("proposed commands are edited and shared, and a change to them asks for trust again", async ({
  app,
  page,
  world,
}) => {
  world.write("package.json", '{"scripts": {"test": "node --test"}}');
  world.write("package-lock.json", "{}");
  world.commit("Add a package");
  await app.launch();
  await page.getByRole("textbox", { name: "Folder" }).fill(world.repo);
  await app.press("Open");
  const commands = page.getByRole("region", { name: "Commands" });
  await expect(commands).toContainText("npm ci");
  expect(world.git("status", "--porcelain")).toBe("");

  await app.press("Edit commands");
  await page.getByRole("textbox", { name: "Checks 2" }).fill("npm run lint");
  await page.getByRole("checkbox", { name: /config.yaml/ }).check();
  await app.press("Save");
  await expect(commands).toContainText("Trusted");
  expect(world.read(".downbeat/config.yaml")).toContain("npm run lint");

  world.write(".downbeat/config.yaml", "setup: [make other]\n");
  await app.press("Settings");
  await app.press("Review and trust");
  await expect(page.getByRole("dialog")).toContainText("make other");
  world.write(".downbeat/config.yaml", "setup: [make third]\n");
  await app.press("Trust");
  await expect(page.getByRole("alert")).toContainText("changed while you were reading");
  await expect(page.getByRole("dialog")).toContainText("make third");
  await app.press("Trust");
  await expect(commands).toContainText("Trusted");
});

test("the theme follows the system until one is chosen, and the layout is remembered", async ({ app, page, world }) => {
  world.init();
  await app.launch();
  const body = page.locator("body");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(body).toHaveCSS("background-color", "rgb(19, 19, 21)");
  await page.getByRole("separator", { name: "Panel width" }).press("ArrowLeft");
  await app.press("Settings");
  await app.press("Add a board");
  await page.getByRole("textbox", { name: "Name" }).fill("Launch plan");
  await app.press("Add");
  await app.press("Appearance");
  await app.pick(/^Theme/, "Light");
  await app.press("Launch plan");

  await app.restart();
  await expect(body).toHaveCSS("background-color", "rgb(246, 246, 244)");
  await expect(page.getByRole("heading", { name: "Launch plan" })).toBeVisible();
  await expect(app.panel).toHaveCSS("width", "392px");
  await page.keyboard.press("Control+j");
  await expect(app.panel).toBeHidden();
});
