import { expect, test } from "./harness";

test.beforeEach(({ world }) => {
  world.init();
});

test("an empty board leads to the first ticket, and a write from another process shows at once", async ({
  app,
  page,
  world,
}) => {
  await app.launch();
  await app.press("Write the first ticket");
  await page.getByRole("textbox", { name: "Title" }).fill("Guest checkout");
  await page.keyboard.press("Escape");
  await page.keyboard.press("c");
  await expect(page.getByRole("textbox", { name: "Title" })).toHaveValue("Guest checkout");
  await app.pick(/^Priority/, "High");
  await app.press("Create");
  await expect(app.card("SHOP-1")).toContainText("High");

  world.cli("ticket", "add", "Coupons", "--blocked-by", "SHOP-1");
  await expect(app.card("SHOP-2")).toContainText("Waits on SHOP-1");
  world.cli("ticket", "edit", "SHOP-1", "--status", "done");
  await expect.poll(() => app.keysIn("Done")).toEqual(["SHOP-1"]);
  await expect(app.card("SHOP-2")).not.toContainText("Waits on");
});

test("cards move by pointer and by keyboard, and each move undoes and redoes", async ({ app, page, world }) => {
  world.tickets("Apples", "Bread", "Cheese");
  await app.launch();
  await app.card("SHOP-3").dragTo(app.card("SHOP-1"), { targetPosition: { x: 40, y: 4 }, steps: 5 });
  await expect.poll(() => app.keysIn("To do")).toEqual(["SHOP-3", "SHOP-1", "SHOP-2"]);
  await app.card("SHOP-1").dragTo(app.column("In review"), { steps: 5 });
  await expect.poll(() => app.keysIn("In review")).toEqual(["SHOP-1"]);

  for (const key of ["ArrowLeft", "Space", "ArrowDown", "Space"]) await page.keyboard.press(key);
  await expect.poll(() => app.keysIn("To do")).toEqual(["SHOP-2", "SHOP-3"]);
  for (const key of ["Space", "ArrowRight", "Escape", "Space", "ArrowRight", "Space"]) await page.keyboard.press(key);
  await expect.poll(() => app.keysIn("In progress")).toEqual(["SHOP-3"]);
  await expect(app.card("SHOP-3")).toBeFocused();

  await page.keyboard.press("Control+z");
  await expect.poll(() => app.keysIn("To do")).toEqual(["SHOP-2", "SHOP-3"]);
  await page.keyboard.press("Control+Shift+z");
  await expect.poll(() => world.ticket("SHOP-3").status).toBe("in_progress");
});

test("a selection is edited, trashed and restored as one", async ({ app, page, world }) => {
  world.tickets("Apples", "Bread", "Cheese", "Dates");
  await app.launch();
  await app.card("SHOP-1").click({ modifiers: ["Control"] });
  await app.card("SHOP-3").click({ modifiers: ["Shift"] });
  await expect(page.getByRole("toolbar", { name: "Selection" })).toContainText("3 selected");
  await app.press("Labels");
  await page.getByRole("combobox").fill("fresh");
  await page.keyboard.press("Enter");
  await expect.poll(() => world.ticket("SHOP-2").labels).toEqual(["fresh"]);
  await page.keyboard.press("Escape");
  await page.keyboard.press("s");
  await page.getByRole("combobox").fill("done");
  await page.keyboard.press("Enter");
  await expect.poll(() => app.keysIn("Done")).toHaveLength(3);
  await page.keyboard.press("Control+z");
  await expect.poll(() => app.keysIn("To do")).toHaveLength(4);

  await page.keyboard.press("Delete");
  await expect.poll(() => app.keysIn("To do")).toEqual(["SHOP-4"]);
  await app.press("Trash");
  const row = (key: string) => page.getByRole("listitem").filter({ hasText: key });
  await row("SHOP-1").getByRole("button", { name: "Restore" }).click();
  await row("SHOP-2").getByRole("button", { name: "Delete for good" }).click();
  await app.press("Delete");
  await expect(page.getByRole("main").getByRole("listitem")).toHaveText([/SHOP-3/]);
  await page.keyboard.press("Control+1");
  await app.card("SHOP-1").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Lock against agents" }).click();
  await expect(app.card("SHOP-1").getByLabel("Locked")).toBeVisible();
});

test("a filter and a layout are saved as a view", async ({ app, page, world }) => {
  world.tickets(
    { title: "Café menu", labels: ["bug"] },
    { title: "Cart total", labels: ["bug"], priority: "high" },
    "Search",
  );
  await app.launch();
  await app.press("Filter");
  await page.getByRole("textbox", { name: "Filter by text" }).fill("cafe");
  await expect.poll(() => app.keysIn("To do")).toEqual(["SHOP-1"]);
  await page.getByRole("textbox", { name: "Filter by text" }).fill("zebra");
  await app.press("Clear the filter");
  await app.pick("Labels", "bug");
  await page.keyboard.press("Escape");
  await app.pick(/^Layout/, "List");
  await app.press("Save as view");
  await page.getByRole("textbox", { name: "Name" }).fill("Open bugs");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Open bugs" })).toBeVisible();

  await app.restart();
  await expect(page.getByRole("button", { name: "Layout: List" })).toBeVisible();
  await expect.poll(() => app.keysIn("To do")).toEqual(["SHOP-1", "SHOP-2"]);
  await app.pick("Priority", "High");
  await page.keyboard.press("Escape");
  await app.press("Update view");
  await expect(page.getByRole("button", { name: "Update view" })).toBeHidden();
  await expect.poll(() => app.keysIn("To do")).toEqual(["SHOP-2"]);
  await app.pick("More for this view", "Delete view");
  await app.press("Delete");
  await expect.poll(() => app.keysIn("To do")).toHaveLength(3);
});

test("a long column draws only what is in view, and pages to its end in both layouts", async ({ app, page, world }) => {
  world.tickets(...Array.from({ length: 500 }, (_, index) => `Item ${index + 1}`));
  await app.launch();
  for (const layout of ["Board", "List"]) {
    await app.pick(/^Layout/, layout);
    await expect(app.column("To do")).toContainText("500");
    await app.card("SHOP-2").hover();
    await expect(async () => {
      await page.mouse.wheel(0, 50_000);
      await expect(app.card("SHOP-500")).toBeVisible({ timeout: 200 });
    }).toPass({ intervals: [0] });
    expect((await app.keysIn("To do")).length).toBeLessThan(40);
  }
  await page.keyboard.press("Control+a");
  await expect(page.getByRole("toolbar", { name: "Selection" })).toContainText("500 selected");
});

test("the palette finds tickets and commands, on a Cyrillic layout too", async ({ app, page, world }) => {
  world.tickets("Résumé upload", "注文の履歴を表示する");
  await app.launch();
  await page.locator("body").dispatchEvent("keydown", { key: "л", code: "KeyK", ctrlKey: true, bubbles: true });
  const input = page.getByRole("combobox");
  const options = page.getByRole("dialog").getByRole("option");
  for (const [text, found] of [
    ["resum", "SHOP-1"],
    ["履歴", "SHOP-2"],
    ["shop-1", "SHOP-1"],
  ] as const) {
    await input.fill(text);
    await expect(options).toHaveText([new RegExp(found)]);
  }
  await input.press("Enter");
  await expect(page.getByRole("textbox", { name: "Title" })).toHaveValue("Résumé upload");
  await page.keyboard.press("Control+k");
  await input.fill("set prio");
  await input.press("Enter");
  await page.getByRole("option", { name: "Urgent" }).click();
  await expect.poll(() => world.ticket("SHOP-1").priority).toBe("urgent");
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Set status");
});
