import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, keys, test } from "./harness";
import { root } from "./harness/processes";

const row = (page: Page, name: string) => page.getByRole("listitem", { name, exact: true });

const program = (path: string, script: string) => writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o700 });

const pinned = (name: string) => join(root, "build/agents/node_modules/.bin", name);

test("from an empty home, Install turns Codex ready by itself, and it delivers a ticket", async ({ native, world }) => {
  world.init();
  world.tickets("Cart without a login");
  await world.script(
    "Work on SHOP-1",
    [{ write: "cart.js", content: "export const guest = true;\n" }],
    [{ text: "Done." }],
  );
  await native.launch();
  await native.click("Set up an agent");
  await native.sees("Not installed", "Codex");

  await native.click("Install Codex");
  await native.sees("$ curl -fsSL https://chatgpt.com/codex/install.sh | sh", "Terminal");
  await native.sees("Installed codex", "Terminal");
  await native.sees("Ready", "Codex");

  await native.press(keys.control, "1");
  await native.click("SHOP-1");
  await native.click("Start");
  await native.sees("Codex asks to edit cart.js", "Permission request");
  await native.click("Allow once");
  await native.sees("Ready for your review");
  await native.click("Changes");
  await native.click("Merge");
  await native.sees("Merged into main");
  expect(world.read("cart.js")).toBe("export const guest = true;\n");
});

test("a run that needs a sign-in offers it, and the code is typed into a real terminal", async ({
  app,
  page,
  world,
}) => {
  // The real login needs an account, so this one only stores the code; everything else is the real program.
  program(
    join(world.dir, "bin/claude"),
    `if [ "$*" = "auth login" ]; then printf 'Paste the code: '; read code </dev/tty; echo "$code" > ~/code; exit; fi
     CLAUDE_CODE_OAUTH_TOKEN=$(cat ~/code 2>/dev/null) exec '${pinned("claude")}' "$@"`,
  );
  world.init();
  await app.launch();
  await app.send("Plan my week");
  await app.press("Sign in to Claude Code");
  const claude = row(page, "Claude Code");
  await expect(claude).toContainText("Signing in");
  await expect(claude).toContainText("Paste the code:");
  await page.keyboard.type("made-up-code\n");
  await expect(claude).toContainText("Ready");
  expect(readFileSync(join(world.dir, "home/code"), "utf8")).toBe("made-up-code\n");

  await app.press("Close");
  await claude.getByRole("button", { name: "Try it" }).click();
  await expect(claude.getByRole("status")).toContainText(/Answered in .*Done/);
});

test("an install can be cancelled, and one that fails offers another way", async ({ app, page, world }) => {
  program(join(world.dir, "bin/curl"), "echo 'echo Downloading; sleep 600'");
  program(join(world.dir, "bin/npm"), 'echo "no space left"; exit 7');
  world.init();
  await app.launch();
  await app.press("Set up an agent");
  const codex = row(page, "Codex");
  await app.press("Install Codex");
  await expect(codex).toContainText("Downloading");
  await app.press("Models");
  await app.press("Agents");
  await expect(codex).toContainText("Downloading");
  await app.press("Cancel");
  await expect(codex).toContainText("Not installed");

  program(join(world.dir, "bin/curl"), "echo 'could not resolve host' >&2; exit 6");
  await app.press("Install Codex");
  await expect(codex.getByRole("alert")).toContainText("That did not work");
  await app.press("Install with npm");
  await expect(codex).toContainText("no space left");
  await expect(codex.getByRole("alert")).toContainText("exit code 7");
});

test("a broken program says why, and a chosen path is checked at once", async ({ app, page, world }) => {
  program(join(world.dir, "bin/codex"), "echo 'Error: node is too old' >&2; exit 1");
  mkdirSync(join(world.dir, "home/my tools"));
  program(join(world.dir, "home/my tools/codex"), `exec '${pinned("codex")}' "$@"`);
  world.init();
  await app.launch();
  await app.press("Set up an agent");
  const codex = row(page, "Codex");
  await expect(codex).toContainText("Needs repair");
  await expect(codex).toContainText("node is too old");

  await codex.getByRole("button", { name: "details" }).click();
  const path = codex.getByRole("textbox", { name: "Program" });
  await path.fill("~/nowhere");
  await app.press("Save");
  await expect(codex.getByRole("status")).toContainText("there is no such file");
  await path.fill('"~/my tools/codex"');
  await app.press("Save");
  await expect(codex).toContainText("the path you chose");
  await app.pick("Choices for Effort", "high");
  await app.press("Save");
  await expect(page.getByRole("button", { name: "Save" })).toBeDisabled();

  await app.pick(/^When a limit lifts/, "Ask me first");
  await expect(page.getByRole("button", { name: "When a limit lifts: Ask me first" })).toBeVisible();
  await app.restart();
  await codex.getByRole("button", { name: "details" }).click();
  await expect(codex.getByRole("textbox", { name: "Effort" })).toHaveValue("high");
  await expect(page.getByRole("button", { name: "When a limit lifts: Ask me first" })).toBeVisible();
});

test("any ACP command can be added, and removed", async ({ app, page, world }) => {
  world.init();
  await app.launch();
  await app.press("Set up an agent");
  await expect(row(page, "Qwen Code")).toBeHidden();
  await app.press("More agents");
  await expect(row(page, "Qwen Code")).toContainText("Not installed");
  await app.press("Add another agent");
  await page.getByRole("textbox", { name: "Name" }).fill("Mine");
  await page.getByRole("textbox", { name: "Command" }).fill("agent | tee log");
  await app.press("Add");
  await expect(page.getByRole("alert")).toContainText("one program and its arguments");
  await page.getByRole("textbox", { name: "Command" }).fill(`'${pinned("gemini")}' --acp`);
  await app.press("Add");

  await expect(row(page, "Mine")).toContainText("Ready", { timeout: 60_000 });
  await row(page, "Mine").getByRole("button", { name: "details" }).click();
  await app.press("Remove");
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(row(page, "Mine")).toBeHidden();
});
