import { expect, test } from "./harness";

test.beforeEach(({ world }) => {
  world.init();
});

test("a ticket is edited in place, and one change is undone from its history", async ({ app, page, world }) => {
  world.tickets("Coupons");
  await app.launch();
  await app.card("SHOP-1").click();
  await page.getByRole("textbox", { name: "Title" }).fill("Coupons ignore letter case");
  await page.keyboard.press("Enter");
  await app.pick(/^Priority/, "High");
  for (const text of ["save10 works", "SAVE10 works"]) {
    await page.getByRole("textbox", { name: "Add a criterion" }).fill(text);
    await page.keyboard.press("Enter");
  }
  await page.getByRole("checkbox", { name: "SAVE10 works", exact: true }).click();
  await page.getByRole("textbox", { name: "New comment" }).fill("Seen in **production**");
  await app.press("Comment");
  await expect(page.getByRole("article").locator("strong")).toHaveText("production");
  await expect
    .poll(() => world.ticket("SHOP-1"))
    .toMatchObject({
      title: "Coupons ignore letter case",
      priority: "high",
      criteria: [{ done: false }, { done: true }],
    });

  await page.getByRole("tab", { name: "History" }).click();
  const entry = page.getByRole("listitem").filter({ hasText: "priority from none to high" });
  await entry.getByRole("button", { name: "Undo" }).click();
  await expect(entry).toContainText("Undone");
  expect(world.ticket("SHOP-1")).toMatchObject({ title: "Coupons ignore letter case", priority: "none" });
});

test("an unsaved description survives leaving, and says when someone else changed it", async ({ app, page, world }) => {
  world.tickets({ title: "Coupons", body: "First" });
  await app.launch();
  await app.card("SHOP-1").click();
  await app.press("Edit description");
  const editor = page.getByRole("textbox", { name: "Description" });
  await editor.fill("Mine");
  await page.keyboard.press("Control+1");
  world.cli("ticket", "edit", "SHOP-1", "--body", "Theirs");
  await app.card("SHOP-1").click();
  await expect(editor).toHaveValue("Mine");
  await app.press("Their version");
  await expect(page.getByRole("main")).toContainText("Theirs");
  await app.press("Replace theirs");
  await expect.poll(() => world.ticket("SHOP-1").body).toBe("Mine");
});

test("a claim is shown and released, and a ticket that is trashed elsewhere says so", async ({ app, page, world }) => {
  world.tickets("Coupons");
  world.tool("claim_ticket", { key: "SHOP-1" });
  await app.launch();
  await expect(app.card("SHOP-1")).toContainText("Claimed by");
  await app.card("SHOP-1").click();
  await app.pick("More for this ticket", "Release the claim");
  await expect(page.getByRole("main")).not.toContainText("Claimed by");
  world.tool("delete_ticket", { key: "SHOP-1" });
  await expect(page.getByRole("textbox", { name: "Title" })).toBeDisabled();
  await app.press("Restore");
  await expect(page.getByRole("textbox", { name: "Title" })).toBeEnabled();
});

test("dependencies refuse a loop by name, and an epic draws them", async ({ app, page, world }) => {
  world.tool("apply_plan", {
    epic: { title: "Guest checkout" },
    tickets: [
      { ref: "cart", title: "Cart" },
      { title: "Lookup", blockedBy: ["cart"] },
      { title: "Account", status: "done" },
    ],
  });
  await app.launch();
  await expect(app.card("SHOP-1")).toContainText("1 of 3");
  await app.card("SHOP-2").click();
  await app.press("Wait for a ticket");
  await page.getByRole("option", { name: "Lookup" }).click();
  await expect(page.getByRole("alert")).toContainText(/SHOP-2.*SHOP-3/);
  await app.press("Wait for a ticket");
  await page.getByRole("option", { name: "Account" }).click();
  await expect(page.getByRole("region", { name: "Waits for" })).toContainText("SHOP-4");

  await app.press("SHOP-1");
  await page.getByRole("tab", { name: "Graph" }).click();
  await expect(page.getByRole("img", { name: "Dependencies" }).locator("title")).toHaveText([
    "SHOP-2 waits for SHOP-4",
    "SHOP-3 waits for SHOP-2",
  ]);
});

test("a ticket's text stays text, and the page may load nothing from elsewhere", async ({ app, page, world }) => {
  const picture = `${world.modelUrl}/picture.png`;
  world.tickets({ title: "<b>Bold</b> & 100%", body: `<img src="${picture}">\n\n![chart](${picture}) SHOP-1` });
  const fetched: string[] = [];
  page.on("response", (response) => fetched.push(response.url()));
  await app.launch();
  await expect(app.card("SHOP-1")).toContainText("<b>Bold</b> & 100%");
  await app.card("SHOP-1").click();
  const description = page.getByRole("region", { name: "Description" });
  await expect(description.getByRole("link")).toHaveText("Image: chart");
  await expect(description).toContainText("<img src=");

  const blockedBy = await page.evaluate((source) => {
    new Image().src = source;
    return new Promise((resolve) =>
      addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective)),
    );
  }, picture);
  expect(blockedBy).toBe("img-src");
  expect(fetched).not.toContain(picture);
});
