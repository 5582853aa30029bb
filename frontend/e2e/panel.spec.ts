import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./harness";
import { root } from "./harness/processes";

test.use({ agents: ["claude-code"] });

test.beforeEach(({ world }) => {
  world.init();
});

test("an agent plans an epic; Undo reverts it all but the ticket that the person edited", async ({
  app,
  page,
  world,
}) => {
  const plan = {
    epic: { title: "Guest checkout" },
    tickets: [
      { ref: "cart", title: "Cart without a login" },
      { ref: "lookup", title: "Order lookup by email", blockedBy: ["cart"] },
      { title: "Offer an account afterwards", blockedBy: ["lookup"] },
    ],
  };
  await world.script("Plan", [{ tool: "apply_plan", args: plan }], [{ text: "Start with SHOP-2." }]);
  await app.launch();
  await app.send("Plan guest checkout");
  await expect(app.card("SHOP-3")).toContainText("Waits on SHOP-2");
  const changes = page.getByRole("region", { name: "Changes to the backlog" });
  await expect(changes).toContainText("4 created");

  await app.panel.getByRole("button", { name: "SHOP-2", exact: true }).click();
  await page.getByRole("textbox", { name: "Title" }).fill("Cart for guests");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Control+1");
  await expect(app.card("SHOP-2")).toContainText("Cart for guests");
  await changes.getByRole("button", { name: "Undo" }).click();
  await expect(changes).toContainText("Undone: 3 reverted, 1 kept");
  await expect(app.column("To do").getByRole("option")).toHaveText([/SHOP-2.*Cart for guests/]);

  await app.press("Activity");
  await page
    .getByRole("main")
    .getByRole("listitem")
    .filter({ hasText: "Claude Code" })
    .getByRole("button", { name: "Redo" })
    .click();
  await page.keyboard.press("Control+1");
  await expect(app.card("SHOP-4")).toContainText("Waits on SHOP-3");
});

test("typing warms the agent; an input method's Enter does not send; mentions and pictures reach the model", async ({
  app,
  page,
  world,
}) => {
  world.tickets("Coupon codes");
  await app.launch();
  const composer = app.panel.getByRole("textbox", { name: "Message" });
  await composer.fill("日本語");
  await expect.poll(() => world.agentProcesses()).not.toEqual([]);
  await composer.dispatchEvent("keydown", { key: "Enter", code: "Enter", isComposing: true, bubbles: true });
  await composer.dispatchEvent("keydown", { key: "Enter", code: "Enter", keyCode: 229, bubbles: true });
  await composer.pressSequentially(" @coup");
  await expect(page.getByRole("listbox", { name: "Suggestions" })).toContainText("Coupon codes");
  await page.getByRole("listbox", { name: "Suggestions" }).getByRole("option").click();
  await expect(composer).toHaveValue("日本語 SHOP-1 ");

  const files = page.locator("input[type=file]");
  await files.setInputFiles({ name: "build.zip", mimeType: "application/zip", buffer: Buffer.from("PK\x03\x04\0\0") });
  await expect(page.getByRole("alert")).toContainText("build.zip");
  await files.setInputFiles({
    name: "icon.png",
    mimeType: "image/png",
    buffer: readFileSync(join(root, "frontend/public/icon.png")),
  });
  await expect(app.panel).toContainText("icon.png");
  await app.restart();
  await expect(composer).toHaveValue("日本語 SHOP-1 ");
  await composer.press("Enter");
  await expect(app.panel.getByRole("img", { name: "icon.png" })).toHaveJSProperty("naturalWidth", 128);
  await expect.poll(() => world.lastRequest()).toMatch(/Coupon codes.*日本語/s);
});

test("cards update in place and take the person's edits; code is highlighted; a question takes several answers", async ({
  app,
  page,
  world,
}) => {
  const card = (id: string, schema: string, data: object) => ({
    tool: "show_card",
    args: { id, schema, title: id, data },
  });
  const steps = (state: string) =>
    card("Steps", "checklist", {
      rows: [
        { label: "Design", state },
        { label: "Build", state: "pending" },
      ],
    });
  await world.script(
    "Show me",
    [
      steps("running"),
      card("Verdict", "finding", {
        tone: "warn",
        headline: "Slow query",
        body: "Add an **index**",
        confidence: "high",
      }),
    ],
    [steps("ok"), card("Odd", "checklist", { rows: [{ budget: 3 }] })],
    [
      { text: "```go\nfunc main() {}\n```" },
      { tool: "ask_person", args: { question: "Which stores?", options: ["UK", "US", "EU"], multiple: true } },
    ],
  );
  await app.launch();
  await app.send("Show me");
  await expect(page.getByRole("region", { name: "Verdict" })).toContainText(/Slow query.*index.*high confidence/);
  await expect(page.getByRole("region", { name: "Odd" }).getByRole("textbox", { name: "rows 0 budget" })).toHaveValue(
    "3",
  );
  await expect(page.getByRole("button", { name: "Design: Done" })).toHaveCount(1);
  await expect(app.panel.locator(".hljs-keyword")).toHaveText("func");
  await app.pick("Build: Pending", "Skipped");
  await expect(page.getByRole("region", { name: "Steps" })).toContainText("last changed by you");

  await page.getByRole("checkbox", { name: "UK" }).check();
  await page.getByRole("checkbox", { name: "EU" }).check();
  await app.press("Answer");
  await expect.poll(() => world.lastRequest()).toMatch(/skip.*UK, EU/s);
});

test("threads are renamed, briefed, searched, archived and restored, and each keeps its draft", async ({
  app,
  page,
  world,
}) => {
  await world.script("First", [{ text: "Pineapples are in season." }]);
  await app.launch();
  await app.send("First topic");
  await expect(app.panel).toContainText("Pineapples");
  await app.pick("More for this thread", "Rename thread");
  await page.getByRole("textbox", { name: "Title" }).fill("Fruit");
  await page.keyboard.press("Enter");
  await app.pick("More for this thread", "Edit the thread's brief");
  await page.getByRole("textbox", { name: "Brief" }).fill("Answer in haiku");
  await app.press("Save");
  const composer = app.panel.getByRole("textbox", { name: "Message" });
  await composer.fill("half a thought");
  await app.pick("More for this thread", "Archive thread");
  await expect(composer).toHaveValue("");

  await app.press("New thread");
  await expect(page.getByRole("dialog").getByRole("option")).toHaveText(["Show the archive"]);
  await page.getByRole("combobox").fill("pineapp");
  await page.getByRole("option", { name: "Fruit" }).click();
  await expect(composer).toHaveValue("half a thought");
  await app.pick("More for this thread", "Restore thread");
  await expect(app.panel).not.toContainText("Archived");
  await composer.press("Enter");
  await expect.poll(() => world.lastRequest()).toContain("Answer in haiku");
});

test("a reload mid-stream repeats nothing, and the place being read stays put", async ({ app, page, world }) => {
  const reads = Array.from({ length: 35 }, (_, index) => [
    { text: `Step ${index + 1}.` },
    { read: "README.md" },
  ]).flat();
  await world.script("Go", reads, [{ text: "Before. " }, { hold: "reload" }, { text: "After.\n\nMore.\n\nAnd more." }]);
  await app.launch();
  await app.send("Go");
  const log = app.panel.getByRole("log");
  await expect(log.getByText("Before.")).toBeInViewport();
  await page.reload();
  await expect(log.getByText("Before.")).toBeInViewport();

  const reading = log.getByRole("paragraph").filter({ hasText: "Step 30." });
  const place = await reading.evaluate((line) => {
    // At the top, the earlier page is read and added above.
    line.closest("[role=log]")?.scrollTo(0, 0);
    return line.getBoundingClientRect().y;
  });
  await expect(log).toContainText("Step 1.");
  await world.release("reload");
  await expect(log).toContainText(/\d+ out/);
  await expect.poll(async () => (await reading.boundingBox())?.y).toBe(place);
  expect((await log.innerText()).match(/Before\. After\.|Before|After/g)).toEqual(["Before. After."]);
  await app.press("Latest");
  await expect(log.getByText("And more.")).toBeInViewport();
});
