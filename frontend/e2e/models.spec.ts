import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { test as base, expect } from "./harness";
import { startKeyring } from "./harness/keyring";

const key = "sk-planted-in-a-window";

const test = base.extend<{ keyring: undefined }>({
  keyring: async ({ world }, use) => {
    const stop = await startKeyring(world);
    await use(undefined);
    await stop();
  },
});

async function fillModel(page: Page, address: string) {
  await page.getByRole("textbox", { name: "Address" }).fill(address);
  await page.getByRole("textbox", { name: "Model id" }).fill("scripted");
  await page.getByLabel("API key").fill(key);
}

test.describe(() => {
  test.use({ agents: ["claude-code"] });

  test("add a model, ask about this ticket, steer, answer, and hand the thread to Claude Code", async ({
    keyring: _,
    app,
    page,
    world,
  }) => {
    let sentToWindow = "";
    page.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => {
        sentToWindow += payload;
      }),
    );
    world.init();
    world.tickets("Coupons ignore letter case");
    await world.script("Is this ticket ready", [
      { text: "Reading it. " },
      { hold: "steer" },
      { tool: "get_ticket", args: { key: "SHOP-1" } },
    ]);
    await world.script("Think of gift cards", [
      { tool: "ask_person", args: { question: "Which cards?", options: ["Paper", "Digital"] } },
    ]);
    await world.script("Digital", [{ text: "Digital cards it is." }]);
    await world.script("Be refused", [{ status: 401, message: `Incorrect key: ${key}` }]);
    await app.launch();

    await app.press("Settings");
    await app.press("Models");
    await app.press("Add a model");
    await fillModel(page, world.modelUrl);
    await app.press("Add");
    await expect(page.getByRole("region", { name: "Models" })).toContainText("key in your keychain");
    await app.press("Try it");
    await expect(page.getByRole("region", { name: "Roles" })).toContainText("Answered in");
    expect(JSON.parse(await world.lastRequest()).key).toBe(key);

    await page.keyboard.press("Control+1");
    await app.card("SHOP-1").click();
    await expect(app.panel.getByRole("button", { name: /^Leave out SHOP-1/ })).toBeVisible();
    await app.pick(/^Agent:/, "Built-in model");
    await app.send("Is this ticket ready?");
    const transcript = app.panel.getByRole("log");
    await expect(transcript).toContainText("Reading it.");
    expect(await world.lastRequest()).toContain("Coupons ignore letter case");
    await app.send("Think of gift cards too");
    await world.release("steer");
    await app.press(/Digital/);
    await expect(transcript).toContainText("Digital cards it is.");

    await app.send("Be refused");
    await expect(app.panel.getByRole("alert")).toContainText("refused the key");
    await app.press("Model settings");
    await app.press("Edit");
    await expect(page.getByLabel("API key")).toHaveValue("");
    await app.press("Cancel");
    await page.keyboard.press("Control+1");
    await app.pick(/^Agent:/, "Claude Code");
    await world.script("Carry on", [{ text: "I know where we were." }]);
    await app.send("Carry on");
    await expect(transcript).toContainText("I know where we were.");
    expect(await world.lastRequest()).toContain("Digital cards it is.");

    await app.stop();
    expect(sentToWindow).toContain("Digital cards it is.");
    expect(sentToWindow + app.output).not.toContain(key);
    const files = readdirSync(world.dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const holders = files
      .map((file) => join(file.parentPath, file.name))
      .filter((path) => readFileSync(path).includes(key));
    expect(holders).toEqual([]);
  });
});

test("with no keychain the key is refused and a variable works; a model is edited and removed", async ({
  app,
  page,
  world,
}) => {
  world.env.MY_KEY = "from-the-environment";
  world.init();
  await app.launch();
  await app.press("Set up an agent");
  await app.press("Set up a model");
  await app.pick(/^Provider/, "OpenAI-compatible");
  await fillModel(page, world.modelUrl);
  await app.press("Add");
  await expect(page.getByRole("alert")).toContainText("keychain is missing or locked");
  await page.getByRole("checkbox", { name: /environment variable/ }).check();
  await page.getByRole("textbox", { name: "Environment variable" }).fill("MY_KEY");
  await app.press("Add");
  await expect(page.getByRole("listitem", { name: "Built-in model" })).toContainText("Ready");

  await app.press("Models");
  await app.press("Edit");
  await page.getByRole("textbox", { name: "Address" }).fill(`${world.modelUrl}/wrong`);
  await app.press("Save");
  await app.press("Try it");
  await expect(page.getByRole("region", { name: "Roles" })).toContainText("does not answer like a model API");
  await app.press("Remove");
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("main")).toContainText("No model yet");
});
