import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./harness";
import { root } from "./harness/processes";

test.use({ agents: ["claude-code"] });

const skill = (id: string, when: string) => `---\nname: ${id}\ndescription: ${when}\n---\nSteps for ${id}.\n`;

test("rules are edited here or on disk, and neither edit is lost", async ({ app, page, world }) => {
  world.init();
  await app.launch();
  await app.press("Settings");
  await app.press("Rules");
  const editor = page.getByRole("textbox", { name: "Rules" });
  await editor.fill("Use cents.");
  await editor.press("Control+s");
  await expect(page.getByRole("button", { name: "Saved" })).toBeVisible();
  expect(world.read(".downbeat/rules.md")).toBe("Use cents.");

  world.write(".downbeat/rules.md", "Use euros.");
  await expect(editor).toHaveValue("Use euros.");

  await editor.fill("Use pounds.");
  await app.press("Playbooks");
  await app.press("Rules");
  world.write(".downbeat/rules.md", "Use yen.");
  await expect(page.getByText("changed on disk while you were editing")).toBeVisible();
  await expect(editor).toHaveValue("Use pounds.");
  await app.press("Replace it with mine");
  await expect.poll(() => world.read(".downbeat/rules.md")).toBe("Use pounds.");

  await app.press("Shop");
  await app.send("Hello");
  await expect(app.panel.getByText("Done.")).toBeVisible();
  expect(await world.lastRequest()).toContain("Use pounds.");
});

test("playbooks show their sources and faults, and a saved one is in the next turn", async ({ app, page, world }) => {
  world.init();
  await app.launch();
  await app.send("Hello");
  await expect(app.panel.getByText("Done.")).toBeVisible();
  await app.press("Settings");
  await app.press("Playbooks");

  await app.press("Open groom");
  await expect(page.getByText("Merge true duplicates.")).toBeVisible();
  await app.press("Make my own version");
  const editor = page.getByRole("textbox", { name: "Playbook" });
  await editor.fill("no front matter");
  await app.press("Save");
  await expect(page.getByRole("alert")).toContainText("line 1");
  await editor.fill(skill("groom", "Our way to tidy"));
  await app.press("Save");
  await expect(page.getByText("Shadows Built in")).toBeVisible();
  expect(world.read(".downbeat/playbooks/groom/SKILL.md")).toContain("Our way to tidy");
  await app.pick(/^Version of groom/, "Built in");
  await expect(page.getByText("Shadows This project")).toBeVisible();
  await expect(page.getByText("Our way to tidy")).toBeHidden();

  world.write(".downbeat/playbooks/ship/SKILL.md", skill("ship", "a: b: c"));
  await expect(page.getByRole("alert")).toContainText("ship/SKILL.md, line 3");
  world.write(".downbeat/playbooks/ship/SKILL.md", skill("ship", "A release is due"));
  await expect(page.getByText("A release is due")).toBeVisible();
  await expect(page.getByRole("alert")).toBeHidden();

  await world.script("version two", [{ tool: "get_playbook", args: { id: "ship" } }], [{ text: "Shipped." }]);
  await app.press("Shop");
  const composer = app.panel.getByRole("textbox", { name: "Message" });
  await composer.pressSequentially("/shi");
  await app.panel.getByRole("option", { name: /ship/ }).click();
  await composer.pressSequentially("version two");
  await composer.press("Enter");
  await expect(app.panel.getByText("Shipped.")).toBeVisible();
  const request = await world.lastRequest();
  for (const part of ["ship: A release is due", "/ship version two", "Steps for ship."])
    expect(request).toContain(part);
});

test("Files shows what people and agents write, and only as text or pictures", async ({ app, page, world }) => {
  world.init();
  await app.launch();
  await app.press("Files");
  await expect(page.getByText("No documents yet")).toBeVisible();

  await app.press("New document");
  await page.getByLabel("Name").fill("specs/check out");
  await app.press("Create");
  await page.getByRole("textbox", { name: "Document", exact: true }).fill("# Guests\n<img src=x onerror=alert(1)>");
  await app.press("Save");
  const shown = page.getByRole("article");
  await expect(shown.getByRole("heading", { name: "Guests" })).toBeVisible();
  await expect(shown.locator("img")).toHaveCount(0);

  const folder = join(world.env.DOWNBEAT_HOME as string, "library/files/SHOP");
  writeFileSync(join(folder, "specs/check out.md"), "# Members\n");
  await expect(shown.getByRole("heading", { name: "Members" })).toBeVisible();

  await world.script("Sum this up", [{ tool: "write_document", args: { path: "summary.md", text: "# In short" } }]);
  await app.send("Sum this up");
  await app.press("summary.md");
  await expect(shown.getByRole("heading", { name: "In short" })).toBeVisible();
  expect(await world.lastRequest()).toContain("document specs/check out.md");

  const picture = { name: "logo #1.png", mimeType: "image/png", buffer: readFileSync(join(root, "build/appicon.png")) };
  await page.getByLabel("Files to add").setInputFiles(picture);
  await expect
    .poll(() => shown.getByRole("img").evaluate((img: HTMLImageElement) => img.naturalWidth))
    .toBeGreaterThan(0);
  await page.getByLabel("Files to add").setInputFiles(picture);
  await expect(page.getByRole("alert")).toContainText("already in Files");

  mkdirSync(join(folder, "later"));
  writeFileSync(join(folder, "later/data.bin"), Buffer.from([0, 255]));
  await app.press("data.bin");
  await expect(page.getByText("No preview for this file")).toBeVisible();
  await app.press("Remove");
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("button", { name: "data.bin", exact: true })).toBeHidden();

  await app.panel.getByRole("textbox", { name: "Message" }).pressSequentially("@summ");
  await expect(app.panel.getByRole("option", { name: /summary\.md/ })).toBeVisible();
});
