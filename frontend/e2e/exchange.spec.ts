import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./harness";
import { root } from "./harness/processes";

const samples = join(root, "backend/backlog/exchange/testdata");

test("an import is previewed, done, undone and not repeated", async ({ app, page, world }) => {
  world.init();
  world.write("bad.csv", "Title,Status\nFine,\n,Done\n");
  await app.launch();
  await app.press("Import tickets");
  const read = async (path: string) => {
    await page.getByLabel("Path").fill(path);
    await page.getByLabel("Path").press("Enter");
  };

  await read(join(world.repo, "bad.csv"));
  await expect(page.getByRole("alert")).toContainText("bad.csv, line 3");
  await app.press("Preview GitHub issues");
  await expect(page.getByRole("alert")).toContainText(/gh/);

  await read(join(samples, "jira.csv"));
  await expect(page.getByText("Read as Jira CSV")).toBeVisible();
  await expect(page.getByText("Coupons, for café owners")).toBeVisible();
  await expect(page.getByText('The column "Assignee" is not imported')).toBeVisible();
  expect(world.cli("ticket", "list")).toEqual([]);

  await app.press("Import 4 tickets");
  await app.press("Undo");
  await expect(page.getByText("Undone: 4 reverted")).toBeVisible();
  expect(world.cli("ticket", "list")).toEqual([]);
  await app.press("Redo");
  await expect(page.getByRole("button", { name: "Undo", exact: true })).toBeVisible();

  await app.press("Import more");
  await read(join(samples, "jira.csv"));
  await expect(page.getByText("There is nothing new to import")).toBeVisible();
  await expect(page.getByRole("button", { name: "Import 0 tickets" })).toBeDisabled();
  await app.press("Shop");
  await expect(app.card("SHOP-12")).toContainText("Coupons");
});

test("a long import shows progress and can be stopped", async ({ app, page, world }) => {
  world.init();
  world.write("many.csv", `Title\n${"A ticket\n".repeat(100_000)}`);
  await app.launch();
  await app.press("Import tickets");
  await page.getByLabel("Path").fill(join(world.repo, "many.csv"));
  await app.press("Preview A file or a folder");
  await app.press("Import 100,000 tickets");
  await expect(page.getByRole("progressbar")).not.toHaveAttribute("aria-valuenow", "0");
  await app.press("Stop");
  await expect(page.getByRole("alert")).toContainText("nothing was imported");
  expect(world.cli("ticket", "list")).toEqual([]);
});

test("a tracker in the repository is offered, and the result exports", async ({ app, page, world, display }) => {
  world.init();
  mkdirSync(join(world.repo, ".beads"));
  copyFileSync(join(samples, "beads.jsonl"), join(world.repo, ".beads/issues.jsonl"));
  await app.launch();
  await app.press("Import tickets");
  await app.press("Preview Beads");
  await app.press("Import 3 tickets");
  await app.press("Import more");

  await app.press("Export CSV");
  await display.chooseInDialog("Export tickets", join(world.repo, "out"));
  const saved = await page.getByText("Saved 3 tickets to").innerText();
  expect(world.read(saved.slice(saved.lastIndexOf("/") + 1))).toContain('"SHOP-1","Parse it","in_progress"');
});
