import { expect, test } from "./harness";

test.use({ agents: ["claude-code"] });

test.beforeEach(({ world }) => {
  world.init();
});

test("permission requests are denied with a reason, granted, listed and revoked", async ({ app, page, world }) => {
  world.tickets("Release");
  const runs = ["touch a", "touch b", "touch b", "git tag v1"].map((run) => [{ run }]);
  await world.script("Work on SHOP-1", ...runs, [{ text: "Released." }]);
  await app.launch();
  await app.card("SHOP-1").click();
  await app.press("Start");
  const request = page.getByRole("region", { name: "Permission request" });
  await expect(request).toContainText("touch a");
  await page.keyboard.press("Control+1");
  await expect(app.card("SHOP-1")).toContainText("Needs your permission");
  await app.pick("1 needs you", "Release");

  await app.press("Deny");
  await page.getByRole("textbox", { name: "Reason" }).fill("Use b instead");
  await page.keyboard.press("Enter");
  await expect(request).toContainText("touch b");
  expect(await world.lastRequest()).toContain("Use b instead");
  await app.press("For this ticket");
  await expect(request).toContainText("git tag v1");
  await app.press("Always in this project");
  await expect(app.panel).toContainText("Released.");
  await expect(app.panel.getByRole("button", { name: /touch a.*declined/ })).toBeVisible();
  await expect(app.panel).toContainText(/\d+ out/);

  await app.press("Settings");
  await app.press("Permissions");
  const grants = page.getByRole("region", { name: "Permissions" }).getByRole("listitem");
  await expect(grants).toHaveText([/git tag.*In this project/, /touch.*For SHOP-1/]);
  await grants.first().getByRole("button", { name: "Revoke" }).click();
  await expect(grants).toHaveCount(1);
});

test("a waiting ticket asks first; a conflict changes nothing; starting over keeps the old attempt", async ({
  app,
  page,
  world,
}) => {
  world.tickets({ ref: "first", title: "First" }, { title: "Notes", blockedBy: ["first"] });
  const long = Array.from({ length: 2500 }, (_, index) => `line ${index + 1}\n`).join("");
  await world.script("Work on SHOP-2", [
    { write: "a.md", content: "the agent's\n" },
    { write: "long.txt", content: long },
  ]);
  await app.launch();
  await app.card("SHOP-2").click();
  await app.pick("Other ways to start", "Start with options");
  await app.pick(/^Permissions/, "Accept edits");
  await page.getByRole("dialog").getByRole("button", { name: "Start", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("still waits on SHOP-1");
  await app.press("Start anyway");
  await expect(page.getByRole("main")).toContainText("Ready for your review");

  await page.getByRole("tab", { name: "Changes" }).click();
  const diff = page.getByRole("region", { name: "Diff" });
  await expect(diff).toContainText("the agent's");
  await app.press("Show it");
  await expect(async () => {
    await diff.evaluate((element) => element.scrollBy(0, 100_000));
    await expect(diff).toContainText("line 2500", { timeout: 200 });
  }).toPass({ intervals: [0] });
  await expect(diff).not.toContainText("line 1200");

  world.write("a.md", "mine\n");
  world.commit("Write my own");
  await app.press("Merge");
  await expect(page.getByRole("alert")).toContainText("a.md");
  expect(world.read("a.md")).toBe("mine\n");
  await app.press("Ask the agent to resolve");
  await expect.poll(() => world.lastRequest()).toContain("This branch conflicts with main");

  await world.script("Work on SHOP-2", [{ text: "A second look." }]);
  await app.pick("Other ways to merge", "Start over");
  await page.getByRole("dialog").getByRole("button", { name: "Start", exact: true }).click();
  await app.press("Start anyway");
  await expect(app.panel).toContainText("A second look.");
  await app.pick(/^Attempt:/, "Attempt 1");
  await expect(diff).toContainText("the agent's");
});

test("after a crash the run reads as interrupted, keeps its text, and continues", async ({ app, world }) => {
  world.tickets("Coupons");
  await world.script("Work on SHOP-1", [{ text: "Reading first. " }, { read: "README.md" }], [{ hold: "never" }]);
  await world.script("Continue where", [{ text: "Picked up." }]);
  await app.launch();
  await app.card("SHOP-1").click();
  await app.press("Start");
  await expect(app.panel).toContainText("Read 1 file");
  await app.restart("SIGKILL");
  // The window's place is saved a second late, so a kill may lose it.
  await app.openBoard("Shop");
  await app.card("SHOP-1").click();
  await expect(app.panel).toContainText("Reading first.");
  await app.press("Continue");
  await expect(app.panel).toContainText("Picked up.");
});

test("an agent that dies mid-turn says so, and nothing is lost", async ({ app, world }) => {
  await world.script("Think", [{ text: "Half a thought" }, { hold: "never" }]);
  await world.script("Continue where", [{ text: "The other half." }]);
  await app.launch();
  await app.send("Think");
  await expect(app.panel).toContainText("Half a thought");
  for (const { pid, name } of world.agentProcesses()) if (name.startsWith("claude")) process.kill(pid, "SIGKILL");
  await expect(app.panel.getByRole("alert")).toContainText("Claude Code");
  await app.press("Try again");
  await expect(app.panel.getByRole("log")).toContainText(/Half a thought.*The other half\./s);
});
